"""Shortening texts so that their names, numbers and dates survive."""

from collections.abc import Sequence
from dataclasses import replace

from gateway.memory.compress.cut import cut, join, sentences, share
from gateway.memory.compress.details import Detail, details, keys_in, missing
from gateway.memory.store import Thought

LEAST_THOUGHT_WEIGHT = 0.1
LEAST_ROOM = 20
"""The first word or two of a text say nothing, so one that must be cut to less than this is left out."""
USEFUL_ROOM = 50
"""Where many texts compete, room goes to no more of them than can have this much."""
_MOST_TRIES = 4


def compress_thoughts(thoughts: Sequence[Thought], length: int) -> tuple[Thought, ...]:
    """The thoughts that carry weight, heaviest first, each cut to its share of `length` characters."""
    kept = sorted((each for each in thoughts if each.weight >= LEAST_THOUGHT_WEIGHT), key=lambda each: -each.weight)
    total = sum(thought.weight for thought in kept)
    shortened = (replace(each, content=fit(each.content, round(each.weight / total * length))) for each in kept)
    return tuple(thought for thought in shortened if thought.content)


def fit(text: str, room: int) -> str:
    return cut(text, room) if room >= min(LEAST_ROOM, len(text)) else ""


def condense(text: str, room: int, wanted: Sequence[Detail]) -> str:
    """The text in `room` characters. Those `wanted` details that the cut loses follow it in brackets.

    The result is longer than `room` only when those details alone are.
    """
    text = text.strip()
    if len(text) <= room:
        return text
    telling = _telling_sentences(text, room, wanted)
    kept, lost = "", list(wanted)
    # The list takes room from the text, which may push one more detail into the list.
    reserved = 0
    for _ in range(_MOST_TRIES):
        head = fit(telling, room - reserved)
        rest = missing(wanted, head)
        if len(_listing(rest)) <= reserved:
            kept, lost = head, rest
            break
        reserved = len(_listing(rest))
    shortened = (kept + _listing(lost)).lstrip()
    return shortened if len(shortened) < len(text) else text


def blend(texts: Sequence[str], weights: Sequence[float], room: int, said: str, people: Sequence[str]) -> list[str]:
    """Each text condensed to its share of the room, with the details that neither `said` nor a text before it has."""
    firsts = {text: place for place, text in reversed(list(enumerate(texts)))}
    needs = [len(text) if firsts[text] == place else 0 for place, text in enumerate(texts)]
    wanting = sorted((place for place, need in enumerate(needs) if need), key=lambda place: -weights[place])
    served = set(wanting[: max(1, room // USEFUL_ROOM)])
    shares = share(room, weights, [need if place in served else 0 for place, need in enumerate(needs)])
    pieces, held = [], keys_in(said)
    for text, need, own in zip(texts, needs, shares, strict=True):
        wanted = [each for each in details(text, people) if each.sure and each.key not in held] if need else []
        pieces.append(condense(text, own, wanted) if need else "")
        held.update(each.key for each in wanted)
    return pieces


def _telling_sentences(text: str, room: int, wanted: Sequence[Detail]) -> str:
    """The first sentence and, as far as they fit, those with a detail and then the others, in their own order."""
    parts = list(dict.fromkeys(sentences(text)))
    keys = {detail.key for detail in wanted}
    plain = [not keys or keys.isdisjoint(detail.key for detail in details(part)) for part in parts[:room]]
    chosen, used = [0], len(parts[0])
    for place in sorted(range(1, len(plain)), key=plain.__getitem__):
        if used + 1 + len(parts[place]) <= room:
            chosen.append(place)
            used += 1 + len(parts[place])
    # Short of a second sentence that fits, the start of one says more than empty room does.
    return join([parts[place] for place in sorted(chosen)] if len(chosen) > 1 else parts)


def _listing(lost: list[Detail]) -> str:
    return f" ({', '.join(detail.written for detail in lost)})" if lost else ""
