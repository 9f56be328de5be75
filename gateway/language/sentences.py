"""Cuts text at sentence or word boundaries, and divides a character budget (the "room") by weight."""

import re
from collections.abc import Sequence

from gateway.language.terms import HAN

ELLIPSIS = "…"

_UNSPACED = f"{HAN}\u3040-\u30ff"

_SENTENCE_END = re.compile(
    r"""[。！？；][」』”）]?|(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\bMrs)(?<!\b[ei]\.[ge])[.!?]["'”’)]?(?=\s)|\n"""
)
# Chinese has no spaces, so a word may end after any Chinese character.
_WORD_END = re.compile(rf"(?<=\S)(?=\s)|(?<=[{_UNSPACED}，、：])|(?=[{_UNSPACED}])")
# A cut at the end of a sentence is preferred only if it fills at least this fraction of the room.
_MIN_FILL = 0.5


def sentences(text: str) -> list[str]:
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]


def join(pieces: Sequence[str]) -> str:
    """Joins sentences into one line, with no space after Chinese punctuation."""
    return "".join(piece if piece.endswith(tuple("。！？；」』）")) else f"{piece} " for piece in pieces).rstrip()


def cut(text: str, room: int) -> str:
    """Returns at most the first `room` characters. It never splits a word, and marks a cut within a sentence."""
    text = text.strip()
    if len(text) <= room:
        return text
    head = text[: max(room, 0) + 1]
    sentence = max((match.end() for match in _SENTENCE_END.finditer(head) if match.end() <= room), default=0)
    if sentence and sentence >= room * _MIN_FILL:
        return head[:sentence].rstrip()
    word = max((match.end() for match in _WORD_END.finditer(head) if match.end() < room), default=0)
    kept = head[:word].rstrip(" \n,;:，、：")
    return kept if len(kept) <= sentence else kept + ELLIPSIS


def share(room: int, weights: Sequence[float], needs: Sequence[int]) -> list[int]:
    """Divides the room in proportion to the weights. What one text does not need goes to the others."""
    weights = weights if any(weights) else [1.0] * len(weights)
    shares, left, total = [0] * len(weights), room, sum(weights)
    for index in sorted((i for i, weight in enumerate(weights) if weight), key=lambda i: needs[i] / weights[i]):
        shares[index] = min(needs[index], round(left * weights[index] / max(total, weights[index])))
        left -= shares[index]
        total -= weights[index]
    return shares
