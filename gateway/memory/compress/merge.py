"""Making one memory of several, or a shorter one of one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from gateway.digest import digest
from gateway.memory.compress.condense import blend, compress_thoughts, condense
from gateway.memory.compress.cut import cut, join, share
from gateway.memory.compress.similar import Group, group_by
from gateway.memory.store import Memory

T = TypeVar("T")

ROOM_PER_FURTHER_TEXT = 0.5
"""A merged text has the base length, and this share of it for each further thing that it says."""
_ID_LENGTH = 12


def trim(memory: Memory, room: int) -> Memory:
    """The memory with `room` characters for its thoughts, and as many for its context. Its text stays whole."""
    return _with_context(memory, [memory], [1.0], room)


def merged_text(group: Group, length: int, important: float) -> str:
    """Each thing that the group says, once, oldest first, with room in proportion to its weight.

    Texts from different days keep their dates, and an important one is never cut.
    """
    repeats = sorted(group_by(group, lambda each: each.meaning), key=lambda same: max(e.memory.time for e in same))
    told = [max(same, key=lambda each: each.memory.time).memory for same in repeats]
    if len(told) == 1:
        return told[0].text
    room = round(length * (1 + ROOM_PER_FURTHER_TEXT * (len(told) - 1)))
    weights = [sum(each.weight for each in same) for same in repeats]
    rooms = share(room, weights, [len(memory.text) for memory in told])
    dated = len({memory.time.date() for memory in told}) > 1
    lines = []
    for memory, same, own in zip(told, repeats, rooms, strict=True):
        whole = any(each.memory.importance >= important for each in same)
        text = memory.text.strip() if whole else condense(memory.text, own, people=memory.people)
        if text:
            lines.append(f"{memory.time.date()}: {text}" if dated else text)
    return "\n".join(lines) or told[-1].text


def merge(group: Group, text: str, length: int, reason: str) -> Memory:
    """One memory that says `text` and links to the group. The same group always gives the same id."""
    group = sorted(group, key=lambda each: each.memory.time)
    members = [each.memory for each in group]
    ids = [memory.id for memory in members]
    weightiest = max(reversed(members), key=lambda memory: memory.importance)
    merged = replace(
        members[-1],
        id=digest(*sorted(ids))[:_ID_LENGTH],
        text=text,
        type=weightiest.type,
        importance=weightiest.importance,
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


def _with_context(memory: Memory, members: Sequence[Memory], weights: Sequence[float], room: int) -> Memory:
    """`memory` with the members' thoughts, situations, actions, outcomes and the heaviest's output, made to fit."""
    names = ("situation", "action", "outcome")
    texts = [getattr(member, name) for name in names for member in members]
    pieces = blend(texts, [*weights] * len(names), room, said=memory.text)
    situation, action, outcome = (
        join([piece for piece in pieces[start : start + len(members)] if piece])
        for start in range(0, len(pieces), len(members))
    )
    _, heaviest = max(zip(weights, members, strict=True), key=lambda pair: (bool(pair[1].output), pair[0]))
    thoughts = {thought.content: thought for member in members for thought in member.thoughts}
    return replace(
        memory,
        situation=situation,
        action=action,
        outcome=outcome,
        output=cut(heaviest.output, room - sum(map(len, pieces))),
        output_type=heaviest.output_type,
        thoughts=compress_thoughts(list(thoughts.values()), room),
    )


def _union(groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
