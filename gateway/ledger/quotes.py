"""Keeps the words of requests out of the ledger's rows, because any of them may be a secret.

Stubs, outlines and lines of folded history quote the client's turns, which the client sends again with every request.
So each quotation is stored as a reference to its place in a turn, and is read from there when the entry is loaded.
"""

import re
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

from msgspec.structs import replace as replace_in

from gateway.cache import SizedLRU
from gateway.digest import digest
from gateway.ledger.records import Entry, StoredReply
from gateway.resources import load_data
from gateway.wire.edits import Fold, Omit, Preface, TurnEdit
from gateway.wire.rawjson import unescaped
from gateway.wire.request import Turn

EXCERPTS_TAG = "folded_history"
_EXCERPTS = re.compile(rf"(?<=<{EXCERPTS_TAG}>).*(?=</{EXCERPTS_TAG}>)", re.DOTALL)
# The gateway's own marks are passed over, so that they outlast a result that the client prunes.
_INTRO = re.escape(load_data("fold")["excerpts_intro"])
_MARKS = _INTRO + r"|\[folded [\w-]+:|</?(?:user|client|tools|you)>|&lt;"
# Two characters make a word in Chinese.
_WORD = re.compile(_MARKS + r"|(?P<word>[^\s\[\]<>…]{3,}|[^\W\x00-\xff]{2})")
_PHRASE = re.compile(r"[^\n\]<…]{0,30}")
# A turn's position, the digest of one of its texts, and where in that text the quotation starts and ends.
_REFERENCE = re.compile(r"\0(\d+) ([0-9a-f]{8}) (\d+) (\d+)\0")
_GONE = "…"

_Source = tuple[int, str]
"""A turn's position, and one of its texts."""

_endings: SizedLRU[str, tuple[str, ...]] = SizedLRU()


def with_references(entry: Entry, turns: Sequence[Turn]) -> Entry:
    """Returns an entry as it is stored."""
    return _changed(entry, lambda text, positions: _referring(text, _sources(turns, positions)))


def with_quotations(entry: Entry, turns: Sequence[Turn]) -> Entry:
    """Returns a stored entry as it was made. What the client has since pruned from its turns is left out."""

    @cache
    def texts_at(position: int) -> dict[str, str]:
        return {_name(text): text for _, text in _sources(turns, [position])}

    def quotation(reference: re.Match[str]) -> str:
        position, name, start, end = reference.groups()
        return texts_at(int(position)).get(name, "")[int(start) : int(end)] or _GONE

    return _changed(entry, lambda text, _: _REFERENCE.sub(quotation, text))


def _changed(entry: Entry, change: Callable[[str, range], str]) -> Entry:
    """Applies `change` to each text that quotes turns, with the positions of those turns."""
    entry = replace(entry, edits=tuple(_changed_edit(edit, change) for edit in entry.edits))
    if entry.revision:
        prefaces = tuple(_changed_preface(preface, change) for preface in entry.revision.prefaces)
        entry = replace(entry, revision=replace(entry.revision, prefaces=prefaces))
    return entry


def _changed_edit(edit: TurnEdit, change: Callable[[str, range], str]) -> TurnEdit:
    match edit:
        case Fold():
            turn = range(edit.at, edit.at + 1)
            return replace_in(edit, stubs=tuple(replace_in(stub, text=change(stub.text, turn)) for stub in edit.stubs))
        case Omit() if not edit.is_idle:
            return replace_in(edit, text=change(edit.text, range(edit.at, edit.end)))
        case Preface():
            return _changed_preface(edit, change)
    return edit


def _changed_preface(preface: Preface, change: Callable[[str, range], str]) -> Preface:
    # The rest is memory, which a purge must be able to find here.
    return replace_in(preface, text=_EXCERPTS.sub(lambda lines: change(lines[0], range(preface.at)), preface.text))


def _sources(turns: Sequence[Turn], positions: Iterable[int]) -> list[_Source]:
    """Returns the texts of some turns. Those that a client may prune come last.

    A stub quotes JSON as it reads, so each of those is also given with its escapes decoded.
    """
    lasting: list[_Source] = []
    prunable: list[_Source] = []
    for position in positions:
        if position < len(turns):
            turn = turns[position]
            lasting += [(position, text) for text in turn.texts]
            others = (*(piece.text for piece in turn.pieces), *turn.results, *(call.arguments for call in turn.calls))
            for text in dict.fromkeys(others):
                prunable += [(position, text), (position, unescaped(text))]
    return list(dict.fromkeys([*lasting, *prunable]))


def _referring(text: str, sources: list[_Source]) -> str:
    """Replaces each word that is in a source, and all that follows it in both, with a reference."""
    find, name = cache(partial(_find, sources)), cache(_name)
    parts, done = [], 0
    while word := _WORD.search(text, done):
        # A whole phrase is likelier than its first word to be found where it was quoted from.
        phrase = _PHRASE.match(text, word.end())
        found = word["word"] and phrase and (find(word[0] + phrase[0]) or find(word[0]))
        if not found:
            parts.append(text[done : word.end()])
            done = word.end()
            continue
        position, source, start = found
        length = _common_length(text[word.start() :], source[start : start + len(text)])
        parts += [text[done : word.start()], f"\0{position} {name(source)} {start} {start + length}\0"]
        done = word.start() + length
    return "".join([*parts, text[done:]])


def _common_length(first: str, second: str) -> int:
    differing = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differing, min(len(first), len(second)))


def _find(sources: list[_Source], word: str) -> tuple[int, str, int] | None:
    for position, source in sources:
        if (start := source.find(word)) >= 0:
            return position, source, start
    return None


def _name(text: str) -> str:
    return digest(text)[:8]


def hold_ending(ending: tuple[str, ...]) -> str:
    """Holds in RAM the last words of an exchange that the client will not send again, and returns their key."""
    key = secrets.token_hex(8)
    _endings.put(key, ending, 2 * sum(map(len, ending)))
    return key


def ending_of(reply: StoredReply) -> tuple[str, ...]:
    """Returns the last words of the human and the assistant, if the ledger or this process has them."""
    return reply.ending or _endings.get(reply.held_ending) or ()
