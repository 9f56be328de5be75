"""Writes what stands in for whole exchanges: an outline of each, or one line for a run of idle heartbeats.

Every quotation stands in a tag that says whose it is, and no quoted text can open or close such a tag.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import msgspec

from gateway import tokens
from gateway.assemble.erased import Erased
from gateway.assemble.fold.history import PATTERNS, History, Message, Step, files_of, writes
from gateway.assemble.fold.stubs import (
    MAX_NAMES,
    NO_MESSAGE,
    STUB_ID,
    TITLE_TOKENS,
    Extract,
    error_of,
    hints_at_secret,
    id_of,
    is_paste,
    names_acted_on,
    paste_extract,
    plain_text,
    start_of,
    stub_of,
    telling,
    words_in,
)
from gateway.cache import cached
from gateway.language.secrets import REDACTED
from gateway.language.sentences import counted
from gateway.resources import load_data
from gateway.settings.clients import Profile
from gateway.state.trace import FoldTrace
from gateway.wire.edits import Fold, Omit, Preface, Splice, TurnEdit
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.request import Turn
from gateway.wire.senders import begins

OUTCOME_TOKENS, OPENING_TOKENS, HEADING_TOKENS = 60, 20, 30
"""What an outline keeps of a reply's end, where the outcome usually is, of its start, and of its headings."""
JOB_TOKENS = 40
"""What it keeps of a turn that no person wrote, and of a call that started or sent something."""
MAX_FAILURES, MAX_JOBS = 2, 4

_READ_ONLY_TOOLS = frozenset(load_data("fold")["read_only_tools"])
_TIME = re.compile(r"(?:\[[^\]\n]{0,120}?\b|Current [Tt]ime: )(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d)")
_TAG = re.compile(r"(?i)<(?=\s*/?\s*(?:user|client|tools|you)\s*>)")
_OWN_TAG = re.compile(r"(</?(?:user|client|tools|you)>)")
_ELAPSED = re.compile(r" \+\d+[smhd]\b.*")
_RANGE_ID = re.compile(r"t(\d{1,6})-(\d{1,6})")
_ENVELOPE_LENGTH = 400


def range_id(positions: range) -> str:
    """Returns the id of some turns. It holds their positions, so it stays valid when folds are merged."""
    return f"t{positions.start}-{positions.stop}"


def range_of(fold_id: str) -> range | None:
    match = _RANGE_ID.fullmatch(fold_id)
    return range(int(match[1]), int(match[2])) if match else None


def can_shorten(turn: Turn, profile: Profile) -> bool:
    """Tells whether a turn may lose text. The client's own summary may not, nor instructions that it loaded."""
    if any(summary.search(text) for summary in profile.summaries for text in turn.texts):
        return False
    return turn.role != "user" or not any(map(PATTERNS["instruction_turns"].search, turn.texts))


def can_outline(turn: Turn, profile: Profile) -> bool:
    """Tells whether an outline could be true to a turn, and `context_restore` could give all of it back."""
    if len(turn.attachments) > sum(piece.kind == "image" and not piece.call for piece in turn.pieces):
        return False
    if turn.role != "assistant" and _is_forwarded(turn, profile):
        return False
    # Words in a result stay where they are: in an outline, a page that copied their mark would pass for the user.
    return can_shorten(turn, profile) and not any(map(words_in, turn.pieces))


def _is_forwarded(turn: Turn, profile: Profile) -> bool:
    return any(sign.search(text) for sign in profile.forwarded for text in turn.texts)


def annotated(history: History) -> Iterator[int]:
    """Yields the positions on both sides of a system message, or of a carrier that says a message was forwarded."""
    profile, turns = history.profiled.client.profile, history.profiled.request.turns
    for at, (index, following) in enumerate(pairwise((-1, *history.profiled.chain))):
        for turn in turns[index + 1 : following]:
            is_note = turn.role == "system" and not "".join(turn.texts).startswith(profile.carriers)
            if is_note or _is_forwarded(turn, profile):
                yield from (at - 1, at)


def is_automated(history: History, exchange: range) -> bool:
    """Tells whether the client began every message of an exchange."""
    messages = list(history.messages(exchange))
    return bool(messages) and all(message.is_clients for message in messages)


def is_idle(history: History, exchange: range) -> bool:
    """Tells whether an exchange is a heartbeat that said nothing new, and did nothing."""
    turns, profile = history.turns[exchange.start : exchange.stop], history.profiled.client.profile
    last = turns[-1]
    if last.role != "assistant" or last.calls or not _says_nothing("".join(last.texts), profile):
        return False
    if any(call.name not in _READ_ONLY_TOOLS for turn in turns for call in turn.calls):
        return False
    paragraphs = (paragraph for message in history.messages(exchange) for paragraph in message.paragraphs)
    is_routine = is_automated(history, exchange) and all(map(history.is_routine, paragraphs))
    return is_routine and all(can_outline(turn, profile) for turn in turns)


def _says_nothing(reply: str, profile: Profile) -> bool:
    return any(idle.fullmatch(reply) for idle in profile.idle)


def idle_line(run: range, count: int) -> Omit:
    text = f"[folded {range_id(run)}: {counted(count, 'scheduled check')} with nothing to report]"
    return Omit(run.start, run.stop, text, is_idle=True)


def outline(history: History, exchange: range) -> Omit:
    """Returns the outline of an exchange or of some rounds: the person's words, what the tools did, and the outcome."""
    turns, profile = history.turns[exchange.start : exchange.stop], history.profiled.client.profile
    time = _TIME.search("".join(turns[0].texts)[:_ENVELOPE_LENGTH])
    about = f"outline, {time[1]} {time[2]}" if time else "outline"
    if turns[0].role == "assistant":
        about = "outline of steps left out of an exchange above"
    elif turns[-1].role != "assistant":
        about += ", interrupted"
    quotations = [quotation for at in exchange for quotation in _said(history, at)]
    quotations += [("tools", " ".join(_done(history.steps_in(exchange)))), ("you", _outcome(turns, profile))]
    lines = (f"<{tag}>{_TAG.sub('&lt;', text)}</{tag}>" for tag, text in quotations if text)
    return Omit(exchange.start, exchange.stop, "\n".join([f"[folded {range_id(exchange)}: {about}]", *lines]))


def without_erased(omit: Omit, erased: Erased) -> Omit:
    """Returns an outline without the lines and wordings that the user had withheld or purged."""
    return msgspec.structs.replace(omit, text="".join(erased.to_store(_OWN_TAG.split(omit.text))))


def _said(history: History, at: int) -> Iterator[tuple[str, str]]:
    """Yields what a turn says in the user's role, with the tag of whoever said it."""
    turn, profile = history.turns[at], history.profiled.client.profile
    texts = [piece for piece in turn.pieces if piece.kind == "text"]
    usual = [_speaker(message, profile) for message in history.messages(history.humans[-1:])]
    for message in history.messages([at]):
        yield "client", "\n".join(telling(message))
        words = _prompt_extract(history, message) if message.is_clients else message.words
        if texts and is_paste(words, turn.texts, profile):
            longest = max(texts, key=lambda piece: piece.tokens)
            words = f"{stub_of(longest, '. Extracts follow').text}\n{paste_extract(words, profile)}"
        speaker = _speaker(message, profile)
        if speaker and (history.profiled.is_shared or {speaker} != set(usual)):
            words = f"(From {speaker}) {words}"
        yield "client" if message.is_clients else "user", words
    yield "user", " ".join(stub_of(piece).text for piece in turn.pieces if piece.kind == "image" and not piece.call)


def _prompt_extract(history: History, message: Message) -> str:
    """Returns the start of a client's prompt, its reports, and all that follows its last routine paragraph.

    Clients join messages that are sent in a row, so that is where a person's words would be.
    """
    paragraphs = message.paragraphs
    if not begins(history.profiled.client.profile.automated, paragraphs[0]):
        return message.words  # the prompt follows someone's words
    routine = {number for number, paragraph in enumerate(paragraphs) if history.is_routine(paragraph)}
    end, kept = max(routine, default=0), []
    for number, paragraph in enumerate(paragraphs):
        if number > end or (number not in routine and PATTERNS["reports"].match(paragraph)):
            kept.append(paragraph)
        elif number == 0:
            kept.append(start_of(paragraph, TITLE_TOKENS if number in routine else JOB_TOKENS))
    return "\n".join(kept)


def _speaker(message: Message, profile: Profile) -> str:
    """Returns the names that the client's envelope gives the sender of a message."""
    envelope = [each for each in message.wrappers if not PATTERNS["telling_wrappers"].match(each)]
    envelope += filter(PATTERNS["reports"].match, message.wrappers)
    found = (name for pattern in profile.speaker_names for each in envelope for name in pattern.finditer(each))
    names = (_ELAPSED.sub("", name["name"]) for name in found)
    return start_of(", ".join(dict.fromkeys(names)), TITLE_TOKENS)


def _outcome(turns: Sequence[Turn], profile: Profile) -> str:
    """Returns an extract of the last reply, and of the longest if an answer came before a last tool call."""
    replies = [text.strip() for turn in turns if turn.role == "assistant" for text in turn.texts]
    answers = [text for text in replies if not _says_nothing(text, profile)] or replies
    if not answers:
        return ""
    return _gist("\n".join(dict.fromkeys((max(answers, key=len), answers[-1]))))


@cached
def _gist(reply: str) -> str:
    extract = Extract(reply)
    extract.take(reversed(extract.every), OUTCOME_TOKENS)
    extract.take(extract.every, OPENING_TOKENS)
    extract.take(extract.headings(), HEADING_TOKENS)
    extract.take((index for index in extract.every if extract.sentence(index).endswith(("?", "？"))), OPENING_TOKENS)
    return extract.written()


def _done(steps: Sequence[Step]) -> Iterator[str]:
    """Yields the files and jobs that some calls made, what else they acted on, and the failures that still stood."""
    written, used, jobs, failures = dict[str, None](), dict[str, None](), list[str](), dict[object, str]()
    for call, _, result in steps:
        names, arguments = names_acted_on(call), plain_text(call.arguments)
        attempt = (call.name, files_of(call.arguments) or tuple(arguments.split()[:4]))
        failures.pop(attempt, None)
        if error := error_of(result, call):
            if error != NO_MESSAGE:  # a search that finds nothing fails like that
                failures[attempt] = f"Failed: {call.name} {start_of(arguments, TITLE_TOKENS)} → {error}."
        elif writes(call) and names:
            written |= dict.fromkeys(names)
        elif PATTERNS["acting_tools"].search(call.name):
            answer = REDACTED if hints_at_secret(call.name) else start_of(plain_text(result.text), TITLE_TOKENS)
            jobs.append(f"{call.name}: {start_of(arguments, JOB_TOKENS)} → {answer}.")
        else:
            used |= dict.fromkeys(names)
    if steps:
        yield f"{counted(len({(step.at, step.call.id) for step in steps}), 'call')}."
    if written:
        yield f"Wrote {_listed([*written])}."
    others = [name for name in used if not any(file.endswith(name) for file in written)]
    if others and len(written) < MAX_NAMES:
        yield f"Used {_listed(others[: MAX_NAMES - len(written)])}."
    yield from jobs[-MAX_JOBS:]
    yield from [*failures.values()][-MAX_FAILURES:]


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - 2 * MAX_NAMES} more" if len(names) > 2 * MAX_NAMES else ""
    return ", ".join(names[: 2 * MAX_NAMES]) + more


def transcript(turns: Sequence[Turn]) -> str:
    """Returns turns as text. A result ends with its own digest, so that nothing in it can pass for a later turn."""
    lines = []
    for turn in turns:
        for piece in turn.pieces:
            if piece.kind == "result":
                lines += [f"Tool result {id_of(piece)}:", piece.text, f"End of tool result {id_of(piece)}"]
            elif piece.kind == "image":
                lines.append(stub_of(piece).text)
        speaker = "Assistant" if turn.role == "assistant" else "User"
        lines += [f"{speaker}: {text}" for text in turn.texts]
        lines += [f"Tool call: {call.name} {call.arguments}" for call in turn.calls]
    return "\n".join(lines)


def fold_traces(profiled: ProfiledRequest, edits: Sequence[TurnEdit]) -> Iterator[FoldTrace]:
    for edit in sorted(edits, key=lambda edit: edit.at):
        if isinstance(edit, Fold):
            pieces = {piece.digest: piece for piece in profiled.turn(edit.at).pieces}
            for stub in edit.stubs:
                piece = pieces[stub.digest]
                yield FoldTrace(id_of(piece), piece.kind, edit.at, piece.tokens, tokens.count(stub.text))
        elif isinstance(edit, Omit):
            run, kind = range(edit.at, edit.end), "heartbeats" if edit.is_idle else "turns"
            size = sum(profiled.turn(at).tokens for at in run)
            yield FoldTrace(range_id(run), kind, edit.at, size, tokens.count(edit.text))
        elif isinstance(edit, Preface):
            yield FoldTrace("", "snippets", edit.at, 0, 0)
        elif isinstance(edit, Splice):
            ids = dict.fromkeys(STUB_ID.findall("".join((*edit.turns.said, *edit.turns.owed))))
            yield from (FoldTrace(fold_id, "restored", edit.at, 0, 0) for fold_id in ids)
