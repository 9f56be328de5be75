"""Imports an export in two steps. All of it is read first, so that a broken export changes nothing."""

import datetime as dt
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import IO

from gateway.errors import WorkspaceError
from gateway.language.secrets import REDACTED, names_a_secret, redact, secrets_in
from gateway.memory.imports.archive import ExportError, ExportFile, items_of, open_export, reading
from gateway.memory.imports.formats import ASSISTANT, ID_LENGTH, USER, ExportedChat, Message, read_conversation
from gateway.memory.store.fields import escape
from gateway.state.files import IMPORTED_FOLDER, Files

USUAL_LENGTHS = {USER: 2000, ASSISTANT: 500}
"""Gives the characters kept of each speaker's message. The rest is mostly pasted material and general knowledge."""
WHOLE_LENGTHS = dict.fromkeys(USUAL_LENGTHS, 100_000)
_TITLE_LENGTH = 80
# A secret that begins before the cut is read to its end, or it might not be recognised.
_READ_AHEAD = 300
_MESSAGES_IN_A_SECTION = 20
_ONE_WORD = re.compile(r"[!-~]{4,100}")
_IDS = re.compile(rf"<!-- imported((?: [0-9a-f]{{{ID_LENGTH}}})+) -->")

KNOWN_IDS = f"{IMPORTED_FOLDER}/ids.txt"
"""Lists every message ever imported, so that a note which the user has deleted does not come back."""
_FILE_BYTES = 256 * 1024

Progress = Callable[[str, int, int], None]
"""Takes the name of the current step, how much of it is done, and its size."""


@dataclass(frozen=True, slots=True)
class Section:
    """Holds the Markdown for some messages of one conversation and one day."""

    day: dt.date | None
    text: str
    ids: tuple[str, ...]
    shortened: int
    redacted: int


def ids_in(text: str) -> set[str]:
    """Returns the ids of the messages that a note was written from."""
    return {id for found in _IDS.finditer(text) for id in found[1].split()}


def sections_of(conversation: ExportedChat, known: Collection[str], *, whole: bool) -> Iterator[Section]:
    """Yields the messages whose ids are not `known`, without their secrets."""
    if all(message.id in known or not message.text.strip() for message in conversation.messages):
        return
    lengths = WHOLE_LENGTHS if whole else USUAL_LENGTHS
    messages = [
        replace(each, text=text[: lengths[each.speaker] + _READ_AHEAD])
        for each in conversation.messages
        if (text := each.text.strip())
    ]
    secrets = _users_secrets(messages)
    title = _clipped(_one_line(redact(conversation.title[:_READ_AHEAD], secrets)), _TITLE_LENGTH)
    heading = f"## {conversation.source}: {escape(title or 'untitled')}"
    for run in _runs([message for message in messages if message.id not in known]):
        lines, shortened, redacted = [], 0, 0
        for message in run:
            length, text = lengths[message.speaker], redact(message.text, secrets)
            redacted += text != message.text
            text = _one_line(text[:length])
            if len(message.text) > length:
                shortened += 1
                text += " …"
            lines.append(f"- {message.speaker}: {escape(text)}\n")
        ids = tuple(message.id for message in run)
        text = f"{heading}\n\n{''.join(lines)}\n<!-- imported {' '.join(ids)} -->\n\n"
        yield Section(run[0].day, text, ids, shortened, redacted)


def _users_secrets(messages: Sequence[Message]) -> list[str]:
    """Returns the secrets that the user typed, which a reply or the title may repeat without a label."""
    found, asked = set[str](), ""
    for message in messages:
        if message.speaker == USER:
            found.update(secrets_in(message.text))
            is_answer = _ONE_WORD.fullmatch(message.text) and names_a_secret(asked)
            if is_answer and not message.text.rstrip(".!?").isalpha():
                found.add(message.text)
        asked = message.text if message.speaker == ASSISTANT else ""
    return sorted((secret for secret in found if secret not in REDACTED), key=lambda secret: (-len(secret), secret))


def _runs(messages: Sequence[Message]) -> Iterator[list[Message]]:
    run: list[Message] = []
    for message in messages:
        if run and (message.day != run[0].day or len(run) == _MESSAGES_IN_A_SECTION):
            yield run
            run = []
        run.append(message)
    if run:
        yield run


def _one_line(text: str) -> str:
    """Joins the lines, so that nothing in a message can start a heading, a list or a recorded entry."""
    return " ".join(text.split())


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]} …"


@dataclass
class ImportReport:
    found: int = 0
    """Counts the conversations in the export."""
    conversations: int = 0
    """Counts those with new messages."""
    messages: int = 0
    shortened: int = 0
    redacted: int = 0
    private: int = 0
    """Counts the conversations that the user had told the service not to remember."""
    unreadable: list[str] = field(default_factory=list)
    """Says for each skipped conversation where it is and what is wrong."""


def import_export(
    path: Path, files: Files, *, whole: bool = False, dry_run: bool = False, progress: Progress = lambda *_: None
) -> ImportReport:
    """Adds the export's new messages to the workspace. After an interruption, running it again adds the rest."""
    with open_export(path) as sources, tempfile.TemporaryFile() as scratch:
        with _writing():
            job = _Import(files, scratch, progress, whole=whole)
        job.read(sources)
        if not job.report.found:
            cause = next(iter(job.report.unreadable), "it holds no conversation of ChatGPT or Claude")
            raise ExportError(f"{path} cannot be imported: {cause}.")
        if not dry_run:
            with _writing():
                job.write()
        return job.report


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkspaceError(
            f"The notes cannot be written: {error.strerror or error}. Fix that, and import again to add the rest."
        ) from error


class _Import:
    """Keeps new sections in a scratch file until they are written, so that only their ids take memory."""

    def __init__(self, files: Files, scratch: IO[bytes], progress: Progress, *, whole: bool) -> None:
        self.report = ImportReport()
        self._files, self._scratch, self._progress, self._whole = files, scratch, progress, whole
        self._places: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        """Maps each note's path, without its suffix, to the offset and size of its sections in the scratch file."""
        self._known = self._listed_ids()
        for path in files.stamps(IMPORTED_FOLDER):
            if path.lower().endswith(".md"):
                self._known |= ids_in(self._text(path) or "")

    def read(self, sources: Sequence[ExportFile]) -> None:
        done, total = 0, sum(source.size for source in sources)
        for source in sources:
            with reading(source.name), source.open() as stream:
                for number, item in enumerate(items_of(source.name, stream), 1):
                    self._add(item, f"conversation {number:,} of {source.name}")
                    self._progress("Reading", done + stream.tell(), total)
            done += source.size

    def _add(self, item: object, place: str) -> None:
        report = self.report
        try:
            conversation = read_conversation(item)
        except ValueError as error:
            report.unreadable.append(f"{place}: {error}")
            return
        if conversation is None:
            return
        report.found += 1
        if conversation.is_private:
            report.private += 1
            return
        sections = list(sections_of(conversation, self._known, whole=self._whole))
        report.conversations += bool(sections)
        for section in sections:
            stem = f"{IMPORTED_FOLDER}/{conversation.source.lower()}/{section.day or 'undated'}"
            with _writing():
                self._places[stem].append((self._scratch.tell(), self._scratch.write(section.text.encode())))
            self._known.update(section.ids)
            report.messages += len(section.ids)
            report.shortened += section.shortened
            report.redacted += section.redacted

    def write(self) -> None:
        for done, (stem, places) in enumerate(sorted(self._places.items()), 1):
            sections, size = list[str](), 0
            for offset, length in places:
                if size > _FILE_BYTES:
                    self._write_note(stem, sections)
                    sections, size = [], 0
                self._scratch.seek(offset)
                sections.append(self._scratch.read(length).decode())
                size += length
            self._write_note(stem, sections)
            self._progress("Writing", done, len(self._places))
        if self._known:
            with self._files.lock():
                if not self._known <= (listed := self._listed_ids()):
                    self._files.write(KNOWN_IDS, "\n".join([*sorted(self._known | listed), ""]).encode())

    def _write_note(self, stem: str, sections: list[str]) -> None:
        """Writes a new file under the day's first free name, so that a note which the user edited is never touched."""
        with self._files.lock():
            for number in count(1):
                path = f"{stem}{f'_{number}' if number > 1 else ''}.md"
                if (text := self._text(path)) is None:
                    break
                written = ids_in(text)  # by another import that is running now
                sections = [section for section in sections if not ids_in(section) <= written]
            if sections:
                self._files.write(path, "".join(sections).removesuffix("\n").encode())

    def _listed_ids(self) -> set[str]:
        return set((self._text(KNOWN_IDS) or "").split())

    def _text(self, path: str) -> str | None:
        with suppress(FileNotFoundError):
            return self._files.read(path).decode("utf-8-sig", "replace")
        return None
