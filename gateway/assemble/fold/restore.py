"""Gives folded text back: through the tool `context_restore`, and unasked where it matches a new human turn.

Clients resend every turn, so nothing is stored.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import msgspec
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gateway import tokens
from gateway.assemble.fold.history import History
from gateway.assemble.fold.outline import range_id, range_of, transcript
from gateway.assemble.fold.stubs import PASTE_TOKENS, id_of, is_secret, start_of
from gateway.assemble.on_demand import block
from gateway.cache import SizedLRU
from gateway.digest import digest
from gateway.language.secrets import redact
from gateway.language.terms import fold, is_unspaced, terms
from gateway.ledger.quotes import EXCERPTS_TAG
from gateway.resources import load_data
from gateway.wire import ADAPTERS
from gateway.wire.content import IMAGE_TOKENS, Piece, value_at
from gateway.wire.edits import Splice, TurnEdit
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.rawjson import as_object, dump, members, unescaped
from gateway.wire.request import HiddenToolTurns, Tool

MAX_LINE_LENGTH = 1000
"""A longer line counts as several, so that minified or binary text can be read in ranges too."""
MAX_QUERY_TERMS = 24

_lowered: SizedLRU[str, str] = SizedLRU()

RESTORE = Tool(**load_data("fold")["tool"])
MAX_CALL_TOKENS = 12_000
MAX_MATCH_TOKENS = 3000

_results: SizedLRU[tuple[str, str], "Restored"] = SizedLRU()

MAX_REPLY_TOKENS = 40_000
"""The most that all the calls of one reply bring back."""

MIN_SHARE = 0.4
"""A line and its neighbours must hold this share of the prompt's keywords, by weight."""
ENOUGH_WORDS = 3
"""So many rare keywords together are a match, however long the prompt is."""
RARE_LINES = 5
"""A keyword is rare if it is on this many lines at most."""
LINE_TOKENS = 80
MAX_SEARCHED_LENGTH = 1_000_000
"""Only the newest folded text, up to this many characters, is searched unasked. More would overflow the cache."""

_INTRO = load_data("fold")["excerpts_intro"]
_ESCAPES = re.compile(r"(?i)(?:\\u(?!00[0-9a]|202[89]|d[89a-f])[0-9a-f]{4})+")
_SOURCES = {"result": "tool output", "argument": "your tool call", "text": "pasted text"}


def lines_of(text: str) -> list[str]:
    """Returns the lines with their endings. Joined, they are the text again."""
    lines = [f"{line}\n" for line in text.split("\n")]
    lines[-1] = lines[-1][:-1]
    return [line[at : at + MAX_LINE_LENGTH] for line in lines for at in range(0, len(line), MAX_LINE_LENGTH)]


def keywords(query: str) -> list[str]:
    """Returns the stems and character pairs to look for. A stem's last `i` may stand for a `y`, so it goes."""
    found = (term for term in terms(query) if len(term) > (1 if is_unspaced(term) else 2))
    return list(dict.fromkeys(term.removesuffix("i") if len(term) > 3 else term for term in found))[:MAX_QUERY_TERMS]


def searchable(text: str) -> str:
    """Returns the text in one letter case and one Chinese script, with a line break after each of its `lines_of`."""
    return _lowered.fetch(text, 4 * len(text), lambda: "\n".join(fold(line.rstrip("\n")) for line in lines_of(text)))


def weights(words: Sequence[str], texts: Sequence[str]) -> dict[str, float]:
    """Returns each word's inverse document frequency in the lines of `searchable` texts. An absent one weighs most."""
    plain = "\n".join(texts)
    lines = plain.count("\n") + 1
    return {word: math.log(1 + lines / max(1, plain.count(word))) for word in words}


def matches(plain: str, weighted: dict[str, float]) -> dict[int, list[str]]:
    """Returns the words that each line of a `searchable` text holds, by the line's index, where it holds any."""
    present = [word for word in weighted if word in plain]
    found: dict[int, list[str]] = {}
    for index, line in enumerate(plain.split("\n") if present else ()):
        if words := [word for word in present if word in line]:
            found[index] = words
    return found


@dataclass(frozen=True, slots=True)
class Restored:
    text: str
    is_error: bool = False
    image: bytes = b""
    """The image's content block. Not every API allows one in a tool result, so it follows in a user turn."""
    fold_id: str = ""


class _RestoreArguments(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    id: str = Field(max_length=100)
    query: str | None = Field(None, max_length=2000)
    start_line: int | None = Field(None, ge=0)
    end_line: int | None = Field(None, ge=0)


def restore(profiled: ProfiledRequest, arguments: str) -> Restored:
    """Runs one call. The same request and arguments always give the same result, so it can be replayed."""
    try:
        given = _RestoreArguments.model_validate_json(arguments.encode("utf-8", "replace"))
    except ValidationError as error:
        problem = error.errors()[0]
        return Restored(f"Bad arguments: {'.'.join(map(str, problem['loc']))} {problem['msg']}.", is_error=True)
    fold_id = given.id.removeprefix("[").removeprefix("folded").strip(" :]").lower()
    original = _original(profiled, fold_id)
    if original is None:
        return Restored('Nothing in this conversation has that id. Give the ID of a "[folded ID:" stub.', is_error=True)
    if isinstance(original, bytes):
        return Restored("The image follows.", image=original, fold_id=fold_id)
    return _results.fetch((original, arguments), 3 * len(original), lambda: _part_of(original, fold_id, given))


def _original(profiled: ProfiledRequest, fold_id: str) -> str | bytes | None:
    """Returns the text that an id stands for, or the block of an image."""
    if positions := range_of(fold_id):
        is_known = positions.stop < len(profiled.chain)
        return transcript([profiled.turn(at) for at in positions]) if is_known else None
    for turn in profiled.request.turns:
        for piece in turn.pieces:
            if id_of(piece) == fold_id:
                return _without_marker(value_at(turn.raw, piece.path)) if piece.kind == "image" else piece.text
    return None


def _without_marker(image: bytes) -> bytes:
    """Removes a cache marker, because a second copy could exceed the provider's limit of four."""
    return as_object({key: value for key, value in members(image).items() if key != "cache_control"})


def _part_of(text: str, fold_id: str, given: _RestoreArguments) -> Restored:
    lines = lines_of(text)
    start, end = (given.start_line or 1) - 1, min(given.end_line or len(lines), len(lines))
    if start >= end:
        message = f"There are no such lines: {fold_id} has lines 1 to {len(lines)}."
        return Restored(message, is_error=True)
    if given.query:
        return Restored(_matching(lines, range(start, end), given.query), fold_id=fold_id)
    stop, room = start, MAX_CALL_TOKENS
    while stop < end and (room := room - tokens.count(lines[stop])) >= 0:
        stop += 1
    if (start, stop) == (0, len(lines)):
        return Restored(text, fold_id=fold_id)
    more = f" Go on with start_line {stop + 1}, or give a query." if stop < end else ""
    return Restored(
        f"[Lines {start + 1}-{stop} of {len(lines)}.{more}]\n" + "".join(lines[start:stop]), fold_id=fold_id
    )


def _letters(escapes: re.Match[str]) -> str:
    return unescaped(escapes[0].lower())


def _matching(lines: list[str], within: range, query: str) -> str:
    """Returns the lines that match best, each with its neighbours and its number, in their own order."""
    # Many tools escape Chinese in their JSON. Spaces make up each decoded line's length, so that none is renumbered.
    text = "".join(_ESCAPES.sub(_letters, line).rjust(len(line)) for line in lines)
    plain = searchable(text)
    weighted = weights([searchable(query), *keywords(query)], [plain])
    found = {index: sum(map(weighted.__getitem__, words)) for index, words in matches(plain, weighted).items()}
    shown, room = set[int](), MAX_MATCH_TOKENS
    for index in sorted((index for index in found if index in within), key=lambda index: -found[index]):
        new = {each for each in (index - 1, index, index + 1) if each in within} - shown
        room -= sum(tokens.count(lines[each]) + 2 for each in new)
        if room < 0 and shown:
            break
        shown |= new
    if not shown:
        return f"No line has those words. Leave the query out to read the text, which has {len(lines)} lines."
    numbered = (f"{index + 1}: {_ESCAPES.sub(_letters, lines[index]).rstrip()}" for index in sorted(shown))
    return "\n".join([f"[The lines that match best, of {len(lines)}.]", *numbered])


def _placeholder(number: int, kind: str) -> str:
    return dump(f"\0restored {kind} {number}").decode()


def _swapped(turns: HiddenToolTurns, pairs: Sequence[tuple[str, str]]) -> HiddenToolTurns:
    def swap(turn: str) -> str:
        for old, new in pairs:
            turn = turn.replace(old, new)
        return turn

    return replace(turns, said=tuple(map(swap, turns.said)), owed=tuple(map(swap, turns.owed)))


def _value(number: int, result: Restored) -> tuple[str, str]:
    """Returns a result's placeholder, and the JSON that it stands for."""
    if result.image:
        return _placeholder(number, "image"), result.image.decode()
    return _placeholder(number, "text"), dump(result.text).decode()


def with_placeholders(turns: HiddenToolTurns, calls: Sequence[tuple[str, Restored]]) -> HiddenToolTurns:
    """Returns hidden turns as they are stored. `calls` holds each successful call's arguments and result."""
    pairs = [_value(number, result)[::-1] for number, (_, result) in enumerate(calls)]
    return replace(_swapped(turns, pairs), restored=tuple(arguments for arguments, _ in calls))


def _filled(splice: Splice, profiled: ProfiledRequest, shown: Callable[[Restored], Restored]) -> Splice:
    text_block, pairs = ADAPTERS[profiled.request.api].text_block, []
    for number, arguments in enumerate(splice.turns.restored):
        result = shown(restore(profiled, arguments))
        # The client may have dropped an image since, and then a text takes its place.
        image = result.image or text_block(result.text)
        pairs += [(_placeholder(number, "image"), image.decode()), _value(number, replace(result, image=b""))]
    return msgspec.structs.replace(splice, turns=replace(_swapped(splice.turns, pairs), restored=()))


def with_restored_text(edits: Sequence[TurnEdit], profiled: ProfiledRequest) -> list[TurnEdit]:
    """Returns the edits with the restored text back in each hidden round."""
    return [
        _filled(edit, profiled, lambda result: result) if isinstance(edit, Splice) and edit.turns.restored else edit
        for edit in edits
    ]


def refolded(splice: Splice, profiled: ProfiledRequest) -> Splice:
    """Returns the hidden round with stubs in place of the text that it restored."""
    return _filled(splice, profiled, lambda result: Restored(f"[folded {result.fold_id}: restored here earlier]"))


def restored_tokens(splice: Splice, profiled: ProfiledRequest) -> int:
    results = (restore(profiled, arguments) for arguments in splice.turns.restored)
    return sum(IMAGE_TOKENS if result.image else tokens.count(result.text) for result in results)


class Restorer:
    def __init__(self, profiled: ProfiledRequest) -> None:
        self._profiled = profiled
        self._room = MAX_REPLY_TOKENS
        self._answered: list[tuple[str, Restored]] = []
        self._images: list[bytes] = []

    def answer(self, arguments: str, *, can_show_image: bool) -> Restored:
        """Runs one call. An image needs a user turn of its own, which cannot come before the client's results."""
        result = restore(self._profiled, arguments)
        if result.is_error:
            return result
        if result.image and not can_show_image:
            return Restored("To see an image, call context_restore with no other tool beside it.", is_error=True)
        size = IMAGE_TOKENS if result.image else tokens.count(result.text)
        if size > self._room:
            return Restored("Too much has been restored for one reply. Give a query, or fewer lines.", is_error=True)
        self._room -= size
        self._answered.append((arguments, result))
        if result.image:
            self._images.append(result.image)
        return result

    def take_images(self) -> list[bytes]:
        """Returns the images that were restored since the last time, as content blocks."""
        images, self._images = self._images, []
        return images

    def for_ledger(self, turns: HiddenToolTurns) -> HiddenToolTurns:
        """Returns the reply's hidden turns without the restored text, which the client resends anyway."""
        return with_placeholders(turns, self._answered)


@dataclass(frozen=True, slots=True)
class Excerpts:
    block: str = ""
    keys: tuple[str, ...] = ()


class _FoldedText(NamedTuple):
    text: str
    at: int
    piece: Piece | None = None
    """None stands for a whole reply."""

    @property
    def source(self) -> str:
        return _SOURCES[self.piece.kind] if self.piece else "your reply"

    def is_secret(self, history: History) -> bool:
        if self.piece is None or self.piece.kind == "text":
            return False
        return is_secret(history.call_of(self.at, self.piece), self.piece)


def find_excerpts(history: History, prompt: str, in_view: frozenset[str], budget: int) -> Excerpts:
    """Returns the folded lines that best match a new human turn, so that the model rarely has to ask for them."""
    if not budget or history.profiled.is_automated:  # a job's prompt would find the stale results of its earlier runs
        return Excerpts()
    texts, room = dict[str, _FoldedText](), MAX_SEARCHED_LENGTH
    for fold_id, folded in _folded_texts(history):
        if len(folded.text) <= room:
            room -= len(folded.text)
            texts[fold_id] = folded
    words = keywords(prompt)
    if not (texts and words):
        return Excerpts()
    outlines = "\n".join(omit.text for omit in history.omits())
    room, chosen = budget - tokens.count(_INTRO) - 10, dict[str, str]()
    hits = sorted(_hits(texts, words), key=lambda hit: -hit[0])
    quotable = (hit for hit in hits if not texts[hit[1]].is_secret(history))
    for _, fold_id, index in islice(quotable, 20):
        lines = lines_of(texts[fold_id].text)
        if lines[index].removeprefix("Assistant: ").strip() in outlines:
            continue
        line = _quoted(lines[max(0, index - 1) : index + 2], min(index, 1), words)
        key, shown = digest("excerpt", line)[:16], f"{fold_id}:{index + 1} ({texts[fold_id].source}) {line}"
        if key not in in_view and key not in chosen and tokens.count(shown) < room:
            chosen[key] = shown
            room -= tokens.count(shown) + 1
    return Excerpts(block(EXCERPTS_TAG, [_INTRO, *chosen.values()]), tuple(chosen)) if chosen else Excerpts()


def _folded_texts(history: History) -> Iterator[tuple[str, _FoldedText]]:
    """Yields all that is folded with its id, the newest first."""
    idle = {at for omit in history.omits() if omit.is_idle for at in range(omit.at, omit.end)}
    for at in sorted(history.omitted.union(history.stubs) - idle, reverse=True):
        turn = history.turns[at]
        if at in history.omitted and turn.role == "assistant":
            yield range_id(range(at, at + 1)), _FoldedText(transcript([turn]), at)
            continue
        for piece in turn.pieces:
            is_outlined = piece.kind == "text" and piece.tokens <= PASTE_TOKENS
            if piece.text and not is_outlined and history.is_hidden(at, piece):
                yield id_of(piece), _FoldedText(piece.text, at, piece)


def _hits(texts: dict[str, _FoldedText], words: list[str]) -> Iterator[tuple[float, str, int]]:
    plain = {fold_id: searchable(folded.text) for fold_id, folded in texts.items()}
    weighted = weights(words, list(plain.values()))
    found = {fold_id: matches(text, weighted) for fold_id, text in plain.items()}
    lines = Counter(word for by_line in found.values() for own in by_line.values() for word in own)
    rare, total = {word for word in words if lines[word] <= RARE_LINES}, sum(weighted.values())
    for fold_id, by_line in found.items():
        for index, own in by_line.items():
            if len(own) == 1 and own[0] not in rare:
                continue
            near = {*own, *by_line.get(index - 1, ()), *by_line.get(index + 1, ())}
            share = sum(weighted[word] for word in near) / total
            if share >= MIN_SHARE or len(rare & near) >= ENOUGH_WORDS:
                yield share + sum(weighted[word] for word in own) / total, fold_id, index


def _quoted(lines: list[str], middle: int, words: list[str]) -> str:
    """Returns a matching line with its neighbours or, if they are long, the part of it around the first keyword."""
    if tokens.count(whole := "".join(lines)) <= LINE_TOKENS:
        return start_of(whole, LINE_TOKENS)
    line = lines[middle]
    first = min((at for word in words if (at := line.lower().find(word)) >= 0), default=0)
    return start_of(line, LINE_TOKENS) if first < LINE_TOKENS else start_of(redact(line)[first - 40 :], LINE_TOKENS)
