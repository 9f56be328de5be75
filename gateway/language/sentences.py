"""Splits text into sentences and clauses, and cuts it to fit a number of characters (the "room")."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gateway.language.terms import HAN, fold_aligned

ELLIPSIS = "…"

_UNSPACED = f"{HAN}\u3040-\u30ff"

_SENTENCE_END = re.compile(
    r"""[。！？；][」』”）]?|(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\bMrs)(?<!\b[ei]\.[ge])[.!?]["'”’)]?(?=\s)|\n"""
)
# This matches folded text, in which Chinese commas are plain ones.
_CLAUSE_START = re.compile(
    r"(?<=[,;])(?!\d{3})|(?<=[—–])|(?<= - )|(?<=[\u3400-\u9fff] )(?=[\u3400-\u9fff])"
    r"|(?<= )(?=(?:and|but|so|because|since|as|given(?: that)?) "
    r"(?:i|we|(?:my|our)(?= (?:\S+ ){1,4}\S)|the password|what|how|can you)\b(?! was))"
    r"|(?<=[a-z] )(?=so (?:please|do|don't|no|keep|skip)\b|(?:can|could) you\b|(?:what|how) (?:should|can|do) i\b)"
    r"|(?<=[^,])(?=所以|但是|可是|请问|有什么|有没有|怎么办)"
)
_QUOTED = re.compile(r'"[^"\n]{0,400}"|“[^“”\n]{0,400}”|「[^「」\n]{0,400}」')
# Chinese has no spaces, so a word may end after any Chinese character.
_WORD_END = re.compile(rf"(?<=\S)(?=\s)|(?<=[{_UNSPACED}，、：])|(?=[{_UNSPACED}])")
# A cut at the end of a sentence is preferred only if it fills at least this fraction of the room.
_MIN_FILL = 0.5


def sentences(text: str) -> list[str]:
    """Returns the sentences of a text, without the space around them. A line break ends one."""
    return [piece.strip() for piece in split_sentences(text) if piece.strip()]


def split_sentences(text: str) -> list[str]:
    """Returns the sentences of a text with the space between them, so that they join back into it."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]


def clauses(text: str) -> list[str]:
    """Returns the clauses of a text, which join back into it. No clause ends inside a quotation."""
    cuts = {0, len(text)}
    cuts.update(match.end() for match in _SENTENCE_END.finditer(without_quotations(text)))
    cuts.update(match.start() for match in _CLAUSE_START.finditer(without_quotations(fold_aligned(text))))
    return [text[start:end] for start, end in pairwise(sorted(cuts))]


def without_quotations(text: str) -> str:
    """Masks each quotation with underscores, so that every other character keeps its offset."""
    return _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)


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


def counted(number: int, noun: str, plural: str = "") -> str:
    """Returns a number with its noun, such as `1 request` or `2,000 requests`."""
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"
