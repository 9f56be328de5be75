"""Searches folded text for a new human turn, so that the model rarely has to ask for it back."""

from collections.abc import Iterator
from dataclasses import dataclass

from gateway import tokens
from gateway.assemble.fold.history import History
from gateway.assemble.fold.restore import keywords, lines_of, matches, weights
from gateway.assemble.fold.stubs import id_of, range_id, start_of, transcript
from gateway.assemble.lean import block
from gateway.digest import digest
from gateway.language.secrets import redact
from gateway.ledger.quotes import EXCERPTS_TAG
from gateway.resources import load_data

MIN_SHARE = 0.4
"""A line and its neighbours must hold this share of the prompt's keywords, by weight."""
ENOUGH_WORDS = 3
"""So many rare keywords together are a match, however long the prompt is."""
RARE_LINES = 5
"""A keyword is rare if it is on this many lines at most."""
LINE_TOKENS = 80
MAX_SEARCHED_LENGTH = 4_000_000
"""Only the newest folded text, up to this many characters, is searched unasked."""

_INTRO = load_data("fold")["excerpts_intro"]


@dataclass(frozen=True, slots=True)
class Excerpts:
    block: str = ""
    keys: tuple[str, ...] = ()


def find_excerpts(history: History, prompt: str, in_view: frozenset[str], budget: int) -> Excerpts:
    """Returns the folded lines that best match the prompt, within `budget` tokens."""
    texts, words = dict(_newest(history)) if budget else {}, keywords(prompt)
    if not (texts and words):
        return Excerpts()
    room, chosen = budget - tokens.count(_INTRO) - 10, dict[str, str]()
    for _, fold_id, index in sorted(_hits(texts, words), key=lambda hit: -hit[0])[:20]:
        around = lines_of(texts[fold_id])[max(0, index - 1) : index + 2]
        line = _quoted(around, min(index, 1), words)
        key, shown = digest("excerpt", line)[:16], f"{fold_id}:{index + 1} {line}"
        if key not in in_view and key not in chosen and tokens.count(shown) < room:
            chosen[key] = shown
            room -= tokens.count(shown) + 1
    return Excerpts(block(EXCERPTS_TAG, [_INTRO, *chosen.values()]), tuple(chosen)) if chosen else Excerpts()


def _newest(history: History) -> Iterator[tuple[str, str]]:
    pieces = [(id_of(piece), piece.text) for piece in history.folded_pieces() if piece.text]
    runs = [range(omit.at, omit.end) for omit in history.omits() if not omit.is_idle]
    room = MAX_SEARCHED_LENGTH
    for fold_id, text in reversed(
        [*((range_id(r), transcript(history.turns[r.start : r.stop])) for r in runs), *pieces]
    ):
        if len(text) <= room:
            room -= len(text)
            yield fold_id, text


def _hits(texts: dict[str, str], words: list[str]) -> Iterator[tuple[float, str, int]]:
    weighted = weights(words, list(texts.values()))
    found = {fold_id: matches(text, weighted) for fold_id, text in texts.items()}
    lines = {word: sum(word in held for each in found.values() for held in each.values()) for word in words}
    rare, total = {word for word in words if lines[word] <= RARE_LINES}, sum(weighted.values())
    for fold_id, by_line in found.items():
        for index, own in by_line.items():
            near = {*own, *by_line.get(index - 1, ()), *by_line.get(index + 1, ())}
            share = sum(weighted[word] for word in near) / total
            is_telling = len(own) > 1 or not rare.isdisjoint(own)
            if is_telling and (share >= MIN_SHARE or len(rare & near) >= ENOUGH_WORDS):
                yield share + sum(weighted[word] for word in own) / total, fold_id, index


def _quoted(lines: list[str], middle: int, words: list[str]) -> str:
    """Returns a matching line with its neighbours or, if they are long, the part of it around the first keyword."""
    if tokens.count(whole := "".join(lines)) <= LINE_TOKENS:
        return start_of(whole, LINE_TOKENS)
    line = lines[middle]
    first = min((at for word in words if (at := line.lower().find(word)) >= 0), default=0)
    return start_of(line, LINE_TOKENS) if first < LINE_TOKENS else start_of(redact(line)[first - 40 :], LINE_TOKENS)
