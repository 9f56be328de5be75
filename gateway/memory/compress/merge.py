"""Making one memory of several, or a shorter one of one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from gateway.digest import digest
from gateway.memory.compress.condense import USEFUL_ROOM, blend, compress_thoughts, condense, fit
from gateway.memory.compress.cut import join, share
from gateway.memory.compress.details import details
from gateway.memory.compress.similar import Group, group_by
from gateway.memory.compress.statement import PASSING_TYPES
from gateway.memory.store import Memory

T = TypeVar("T")

ROOM_PER_FURTHER_TEXT = 0.5
"""A merged text has the base length, and this share of it for each further thing that it says."""
_ID_LENGTH = 12
_MOST_COMPARED = 16


def trim(memory: Memory, room: int) -> Memory:
    """The memory with `room` characters for its thoughts, and as many for its context. Its text stays whole."""
    return _with_context(memory, [memory], [1.0], room)


def merged_text(group: Group, length: int, important: float) -> str:
    """Each thing that the group says, once, oldest first, with room in proportion to its weight.

    Texts from different days keep their dates, and an important one is never cut.
    """
    repeats = _repeats(group)
    told = [same[-1].memory for same in repeats]
    if len(told) == 1:
        return told[0].text
    room = round(length * (1 + ROOM_PER_FURTHER_TEXT * (len(told) - 1)))
    weights = [sum(each.weight for each in same) for same in repeats]
    rooms = share(room, weights, [len(memory.text) for memory in told])
    dated = len({memory.time.date() for memory in told}) > 1
    lines = []
    for memory, same, own in zip(told, repeats, rooms, strict=True):
        whole = any(each.memory.importance >= important for each in same)
        text = memory.text.strip() if whole else condense(memory.text, own, details(memory.text, memory.people))
        if text:
            lines.append(f"{memory.time.date()}: {text}" if dated else text)
    return "\n".join(lines) or told[-1].text


def merge(group: Group, text: str, length: int, reason: str) -> Memory:
    """One memory that says `text` and links to the group. The same group always gives the same id."""
    group = sorted(group, key=lambda each: each.memory.time)
    members = [each.memory for each in group]
    ids = [memory.id for memory in members]
    # An event fades, and must not take a lasting fact with it.
    lasting = max(reversed(members), key=lambda memory: (memory.type not in PASSING_TYPES, memory.importance))
    merged = replace(
        members[-1],
        id=digest(*sorted(ids))[:_ID_LENGTH],
        text=text,
        type=lasting.type,
        importance=max(memory.importance for memory in members),
        people=_union(memory.people for memory in members),
        feelings=_union(memory.feelings for memory in members),
        emotion=max(memory.emotion for memory in members),
        happiness=round(sum(memory.happiness for memory in members) / len(members), 3),
        compression_weight=max(memory.compression_weight for memory in members),
        links=_union([ids, *(memory.links for memory in members)]),
        reason=reason,
        emotion_changes=tuple(change for memory in members for change in memory.emotion_changes),
    )
    weights = [each.weight for each in group]
    return _with_context(merged, members, weights, round(length * max(weights)))


def _repeats(group: Group) -> list[Group]:
    """The statements by what they say, oldest first. The last of each says all that the others do."""
    repeats = group_by(sorted(group, key=lambda each: each.memory.time), lambda each: each.meaning)
    for same in list(repeats) if len(repeats) <= _MOST_COMPARED else ():
        if fuller := next((other for other in repeats if other[-1].includes(same[-1])), None):
            repeats.remove(same)
            fuller[:0] = same
    return sorted(repeats, key=lambda same: same[-1].memory.time)


def _with_context(memory: Memory, members: Sequence[Memory], weights: Sequence[float], room: int) -> Memory:
    """`memory` with the members' thoughts, situations, actions, outcomes and the heaviest's output, made to fit."""
    names = ("situation", "outcome", "action")  # between equal weights, the earlier is served first
    texts = [getattr(member, name).removesuffix(member.text).strip() for name in names for member in members]
    pieces = blend(texts, [*weights] * len(names), room, memory.text, memory.people)
    situation, outcome, action = (
        join([piece for piece in pieces[start : start + len(members)] if piece])
        for start in range(0, len(pieces), len(members))
    )
    _, heaviest = max(zip(weights, members, strict=True), key=lambda pair: (bool(pair[1].output), pair[0]))
    thoughts = list({thought.content: thought for member in members for thought in member.thoughts}.values())
    if len(members) > 1:
        thoughts = sorted(thoughts, key=lambda thought: -thought.weight)[: max(1, room // USEFUL_ROOM)]
    return replace(
        memory,
        situation=situation,
        action=action,
        outcome=outcome,
        output=fit(heaviest.output, room - sum(map(len, pieces))),
        output_type=heaviest.output_type,
        thoughts=tuple(
            replace(thought, time=None) if thought.time == memory.time else thought  # the memory says so already
            for thought in compress_thoughts(thoughts, room)
        ),
    )


def _union(groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
