"""Deciding what to compress. Nothing here writes: `gateway.memory.forget` backs up and applies each change."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gateway.memory.compress.condense import condense
from gateway.memory.compress.details import details
from gateway.memory.compress.merge import merge, merged_text, trim
from gateway.memory.compress.patterns import find_patterns, tell_pattern
from gateway.memory.compress.similar import Group, reduce_groups, similar_groups
from gateway.memory.compress.statement import decayed_weight, read_statement
from gateway.memory.compress.summary import Summariser
from gateway.memory.store import Memory
from gateway.settings.forget import ForgetSettings

# A smaller saving is not worth a backup, and would have decay rewrite every memory every day.
LEAST_SAVING = 0.25
LEAST_CHARACTERS_SAVED = 80


@dataclass(frozen=True, slots=True)
class Change:
    """Memories that give way to `result`, or are forgotten if there is none."""

    originals: tuple[Memory, ...]
    result: Memory | None
    reason: str
    """It quotes no memory, so it may outlive a purge."""


@dataclass(frozen=True)
class Compressor:
    settings: ForgetSettings
    now: dt.datetime
    summariser: Summariser | None = None

    def plan(self, memories: Sequence[Memory], target: int | None = None) -> Iterator[Change]:
        """Merge what is alike or recurs, merge further if more than `target` would be left, and trim the rest."""
        groups = similar_groups([read_statement(memory, self.now) for memory in memories])
        patterns, groups = find_patterns(groups)
        unforced = {_identity(group) for group in groups}
        if target is not None and len(patterns) + len(groups) > target:
            patterns, groups = self._reduce(patterns, groups, target)
        for pattern in patterns:
            days = len({each.day for each in pattern})
            yield self._merged(pattern, tell_pattern(pattern), f"a pattern that recurs on {days} days")
        for group in groups:
            if len(group) > 1:
                yield self._merge_group(group, forced=_identity(group) not in unforced)
            elif change := self._trim(group[0].memory):
                yield change

    def alone(self, memory: Memory, length: int) -> Change | None:
        """One memory with at most `length` characters of text, unless its names, numbers and dates need more."""
        text = condense(memory.text, length, details(memory.text, memory.people)) or memory.text
        shorter = trim(replace(memory, text=text), length)
        return Change((memory,), shorter, f"cut to {length} characters") if size(shorter) < size(memory) else None

    def _reduce(self, patterns: list[Group], groups: list[Group], target: int) -> tuple[list[Group], list[Group]]:
        """A pattern is as short as it can be, so it is merged further only if the target leaves no other way."""
        fewer = reduce_groups(groups, max(1, target - len(patterns)))
        if len(patterns) + len(fewer) <= target:
            return patterns, fewer
        return [], reduce_groups(patterns + groups, target)

    def _merge_group(self, group: Group, *, forced: bool) -> Change:
        text = merged_text(group, self.settings.compress_length, self.settings.important)
        if len({each.meaning for each in group}) == 1:
            return self._merged(group, text, f"{len(group)} duplicates")
        reason = f"{len(group)} memories merged to reach the target" if forced else f"{len(group)} similar memories"
        if self.summariser and all(each.memory.importance < self.settings.important for each in group):
            text, remark = self.summariser.summarise(text, [name for each in group for name in each.memory.people])
            reason += f"; {remark}"
        return self._merged(group, text, reason)

    def _merged(self, group: Group, text: str, reason: str) -> Change:
        result = merge(group, text, self.settings.compress_length, reason)
        return Change(tuple(each.memory for each in group), result, reason)

    def _trim(self, memory: Memory) -> Change | None:
        weight = decayed_weight(memory, self.now)
        room = round(self.settings.compress_length * weight)
        least = max(LEAST_CHARACTERS_SAVED, LEAST_SAVING * size(memory))
        if size(memory) - len(memory.text) < least:
            return None
        shorter = trim(memory, room)
        if size(memory) - size(shorter) < least:
            return None
        return Change((memory,), shorter, f"thoughts and context cut to {room} characters each, at weight {weight:.2f}")


def size(memory: Memory) -> int:
    """The characters that compression can act on."""
    texts = (memory.text, memory.situation, memory.action, memory.outcome, memory.output)
    return sum(map(len, texts)) + sum(len(thought.content) for thought in memory.thoughts)


def _identity(group: Group) -> tuple[str, int]:
    return group[0].memory.id, len(group)
