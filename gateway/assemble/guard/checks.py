"""Decides whether a tool call would destroy text that the model was not sent."""

import html
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from gateway.assemble.context import RequestContext
from gateway.assemble.fold.stubs import ID_LENGTH, STUB_ID
from gateway.assemble.guard.writes import WORDS, decoded, strings_in, writes_of
from gateway.cache import cached
from gateway.ledger.records import Bootstrap, Conversation
from gateway.memory.store.changes import WithheldLine
from gateway.wire.edits import Fold, Omit
from gateway.wire.embedded import MEMORY
from gateway.wire.rawjson import objects_of
from gateway.wire.request import Request, ToolCall

# A model that sees its earlier arguments as stubs may go on in that style, with an id of its own making.
_IMITATION = re.compile(r"\[folded [\w-]{1,20}: (?:\d+ lines, )?\d+ tokens")

# The notice names the file too. Any letter of the name may be a JSON escape.
_MAY_NAME_MEMORY = re.compile(r"(?i)memory|\\u00[4-7]")
_NOT_LETTERS = re.compile(r"[^\w\n]+|_+")
# A client that cuts a long file says so in a line that the real file does not have.
_TRUNCATION_NOTE = re.compile(r"(?im)^[\[(.… ]+truncated\b.*")
_LINE_NUMBER = re.compile(r"(?m)^\d+")
_UNKNOWN_FOLDER = re.compile(r"\.{0,2}|~.*|.*[$%`*].*")


@dataclass(frozen=True, slots=True)
class StubCheck:
    conversation: Conversation
    request: Request

    def finds_stub(self, arguments: str) -> bool:
        if "[folded " not in arguments:
            return False
        ids = set(self._ids())
        return any(found[1] in ids or self._is_imitation(found) for found in STUB_ID.finditer(arguments))

    def _is_imitation(self, found: re.Match[str]) -> bool:
        """Tests for a stub that the model made up. Stub-like text from the user or a tool may be written."""
        return bool(_IMITATION.match(found.string, found.start())) and found[0].encode() not in self.request.raw

    def _ids(self) -> Iterator[str]:
        for fold in self.conversation.edits_of(Fold):
            yield from (stub.digest[:ID_LENGTH] for stub in fold.stubs)
        for omit in self.conversation.edits_of(Omit):
            yield from STUB_ID.findall(omit.text)[:1]


@dataclass(frozen=True, slots=True)
class Guard:
    unsent: tuple[str, ...]
    """The lines of MEMORY.md that the forwarded system prompt lacks, as letters and digits only."""
    folders: frozenset[str] = frozenset()
    """The names by which the file's folder is known, in lower case. Empty if it is not known."""
    notices: tuple[str, ...] = ()
    """What marks a text as the file's stand-in. Empty if the real file already has that text."""
    stubs: StubCheck | None = None
    forgotten: tuple[WithheldLine, ...] = ()
    """The lines of any file that the user asked to have forgotten, and that only the user may delete."""
    entries: tuple[str, ...] = ()
    """The entries of MEMORY.md, if the client's own tool replaces or removes them whole."""

    def check(self, call: ToolCall, forwarded: Callable[[], Request]) -> str:
        """Returns the key in data/guard.yaml of the reason to block a call, or an empty string.

        Any text that the model must see before it calls again follows the key, on further lines.
        `forwarded` gives the request as the model got it. It is read only for a write that would lose lines.
        """
        if self.stubs and self.stubs.finds_stub(call.arguments):
            return "stub"
        if (entries := self._entries_changed_by(call)) and not _has_seen(forwarded(), entries):
            return "\n\n".join(["entry", *entries])
        return self._check_memory(call, forwarded) or ("forgotten" if self._drops_forgotten(call) else "")

    def _drops_forgotten(self, call: ToolCall) -> bool:
        """Returns whether a call replaces a whole file, and leaves out one of its forgotten lines."""
        if not self.forgotten or ".md" not in call.arguments.lower():
            return False
        for write in writes_of(call):
            path = posixpath.normpath(write.path.lower()) if write.path and write.is_whole else ""
            own = [line.chunk for line in self.forgotten if self._is_file(path, line.chunk.path.lower())]
            written = _SearchedText([write.text] if own else [])
            if not all(written.has(_letters(chunk.text).replace("\n", "")) for chunk in own):
                return True
        return False

    def _is_file(self, path: str, relative: str) -> bool:
        """Returns whether a path names the file at `relative` in the workspace."""
        is_named = f"/{path}".endswith(f"/{relative}")
        return is_named and ("/" in relative or self._is_memory(path.removesuffix(relative) + MEMORY.lower()))

    def _check_memory(self, call: ToolCall, forwarded: Callable[[], Request]) -> str:
        if not self.unsent or not _MAY_NAME_MEMORY.search(call.arguments):
            return ""
        text_of = cache(lambda text: _SearchedText([text]))
        seen = cache(lambda: _SearchedText(_tool_texts(forwarded())))
        for write in writes_of(call):
            path = posixpath.normpath(write.path.lower()) if write.path else ""
            if path and posixpath.basename(path) != MEMORY.lower():
                continue
            written = text_of(write.text)
            if any(map(written.has, self.notices)):
                return "notice"
            if write.is_whole and path and self._is_memory(path):
                lost = (line for line in self.unsent if line not in written.lines)
                if not all(seen().has(line) or written.has(line) for line in lost):
                    return "unread"
        return ""

    def _entries_changed_by(self, call: ToolCall) -> list[str]:
        """Returns the entries that a call of the client's memory tool would replace or remove."""
        tool = WORDS["entry_tool"]
        arguments = decoded(call.arguments) if self.entries and call.name == tool["name"] else None
        if not isinstance(arguments, dict) or arguments.get("target") == tool["other_target"]:
            return []
        changed: list[str] = []
        for change in (arguments, *objects_of(arguments.get(tool["batch"]))):
            if isinstance(text := change.get(tool["finds_by"]), str):
                found = {entry for entry in self.entries if text.strip() in entry}
                if len(found) == 1:  # the client itself refuses a text that is in several entries
                    changed += found
        return list(dict.fromkeys(changed))

    def _is_memory(self, path: str) -> bool:
        """Only the last folder is compared, since a sandbox or a link gives one file several paths."""
        folder = posixpath.basename(posixpath.dirname(path))
        if _UNKNOWN_FOLDER.fullmatch(folder) or folder in self.folders or path == "/workspace/memory.md":
            return True
        return not self.folders and bool(re.match(r"[/~$%]|\.\./|[a-z]:/", path))


def guard_for(context: RequestContext, conversation: Conversation, folder: str = "") -> Guard | None:
    """Returns None if the client has no tool, or the model was sent everything. `folder` names the workspace."""
    request, guard = context.profiled.request, _memory_guard(context, conversation.bootstrap, folder)
    if context.workspace and request.tool_names and (forgotten := context.workspace.withheld_lines()):
        guard = replace(guard or Guard((), _folders(context, folder)), forgotten=tuple(forgotten))
    if conversation.has_folds and request.tool_names:
        return replace(guard or Guard(()), stubs=StubCheck(conversation, request))
    return guard


def _memory_guard(context: RequestContext, bootstrap: Bootstrap, folder: str) -> Guard | None:
    request = context.profiled.request
    given = context.whole_texts.get(MEMORY) or bootstrap.frozen
    has_no_tools = request.takes_tools and not (request.tool_names or request.inherits_prefix)
    if not given or has_no_tools:
        return None
    shown = bootstrap.instructions or request.instructions
    if not _missing((given,), shown):
        return None
    # The workspace has the part of a long file that the client cut, and lines added since the client read it.
    on_disk = context.workspace.bootstrap_files().get(MEMORY, "") if context.workspace else ""
    notices = () if WORDS["notice"] in given else (_letters(WORDS["notice"]),)
    layout = context.profiled.client.profile.files
    entries = tuple(map(str.strip, layout.separator.split(on_disk or given))) if layout and layout.separator else ()
    return Guard(_missing((given, on_disk), shown), _folders(context, folder), notices, entries=entries)


def advice(reason: str) -> str:
    """Returns what the model is told in place of a blocked call's result."""
    key, line_end, quoted = reason.partition("\n")
    return f"{WORDS['reasons'][key]['advice']}{line_end}{quoted}"


def summary(reason: str) -> str:
    return str(WORDS["reasons"][reason.partition("\n")[0]]["summary"])


def apology() -> str:
    """Returns what the user is told when a reply ends on a blocked call."""
    return str(WORDS["apology"])


def _folders(context: RequestContext, own: str) -> frozenset[str]:
    embedded = context.profiled.client.embedded
    paths = [file.path.replace("\\", "/") for file in embedded.files if file.name == MEMORY] if embedded else []
    names = [posixpath.basename(posixpath.dirname(path)) for path in paths]
    return frozenset(name.lower() for name in (*names, own) if name)


def _letters(text: str) -> str:
    """Keeps letters, digits and line breaks, so that quoting, list markers and spacing do not matter."""
    return _NOT_LETTERS.sub("", html.unescape(text).replace("\r", "\n").casefold())


class _SearchedText:
    """Finds the lines of a file in texts that may number, quote or rewrap them."""

    def __init__(self, texts: Iterable[str]) -> None:
        letters = "\n".join(map(_letters, texts))
        self.lines = {*letters.split("\n"), *_LINE_NUMBER.sub("", letters).split("\n")}
        self._joined = letters.replace("\n", "")

    def has(self, line: str) -> bool:
        return line in self.lines or line in self._joined


@cached
def _missing(files: tuple[str, ...], shown: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the lines of the files that the system prompt lacks, as letters and digits only."""
    lines = dict.fromkeys(_letters(_TRUNCATION_NOTE.sub("", "\n".join(files))).split("\n"))
    prompt = _SearchedText(shown)
    return tuple(line for line in lines if not prompt.has(line))


def _has_seen(request: Request, entries: Iterable[str]) -> bool:
    """Returns whether every line of the entries is somewhere in the request, which includes its snippets."""
    texts = (text for turn in request.turns for text in turn.texts)
    seen = _SearchedText([*request.instructions, *texts, *_tool_texts(request)])
    return all(seen.has(line) for entry in entries for line in _letters(entry).split("\n"))


def _tool_texts(request: Request) -> Iterator[str]:
    """Yields what tools have shown the model, and what it has itself written with them."""
    for turn in request.turns:
        for text in (*turn.results, *(call.arguments for call in turn.calls)):
            yield text
            if text.lstrip().startswith("{"):
                yield from strings_in(decoded(text))
