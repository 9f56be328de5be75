"""Decides what to compress. It writes nothing: `Reviser` backs up and applies each change."""

import datetime as dt
import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gateway.memory.store import Memory
from gateway.memory.upkeep.details import decayed_weight, details, missing, read_statement
from gateway.memory.upkeep.merging import (
    Group,
    condense,
    find_patterns,
    merge,
    merged_text,
    pattern_text,
    reduce_groups,
    similar_groups,
    trim,
)
from gateway.memory.write.edits import Replacement
from gateway.memory.write.model import ChatModelError, Model
from gateway.resources import word_lists
from gateway.settings.memory import ForgetSettings

log = logging.getLogger(__name__)

_PROMPT = word_lists("compress")["summary_prompt"]

# A smaller saving is not worth a backup, and decaying weights would then cause a rewrite of every memory daily.
MIN_SAVING = 0.25
MIN_CHARACTERS_SAVED = 80


class Summariser:
    """Summarises with one model, and stops calling it after its first failure."""

    def __init__(self, model: Model) -> None:
        self._model: Model | None = model

    def summarise(self, text: str, people: Sequence[str] = ()) -> tuple[str, str]:
        """Returns the summary, or the original text if there is no acceptable one, and a remark that says which."""
        if self._model is None:
            return text, "the model could not be asked"
        notes = json.dumps({"notes": text.split("\n"), "length": len(text) * 2 // 3}, ensure_ascii=False)
        try:
            summary = self._model.complete(_PROMPT, notes)
        except ChatModelError as error:
            log.warning("Memories are merged without summaries this time: %s", error)
            self._model = None  # otherwise every later merge would wait for the same failure
            return text, "the model could not be asked"
        reason = _rejection_reason(text, summary, people)
        return (text, f"the model's summary was refused: {reason}") if reason else (summary, "worded by the model")


def _rejection_reason(text: str, summary: str, people: Sequence[str]) -> str:
    if not summary or len(summary) >= len(text):
        return "it is empty or no shorter"
    if lost := missing(details(text, people), summary):
        return f"it drops a {lost[0].kind}"
    if added := [detail for detail in missing(details(summary), text) if detail.kind != "name"]:
        return f"it adds a {added[0].kind}"
    return ""


@dataclass(frozen=True)
class Compressor:
    """Plans the compression of a set of memories at one point in time."""

    settings: ForgetSettings
    now: dt.datetime
    summariser: Summariser | None = None

    def plan(self, memories: Sequence[Memory], target: int | None = None) -> Iterator[Replacement]:
        """Merges similar and recurring memories, merges more if over `target` would remain, and trims the rest."""
        groups = similar_groups([read_statement(memory, self.now) for memory in memories])
        patterns, groups = find_patterns(groups)
        unforced = {_identity(group) for group in groups}
        if target is not None and len(patterns) + len(groups) > target:
            patterns, groups = self._reduce(patterns, groups, target)
        for pattern in patterns:
            days = len({each.day for each in pattern})
            yield self._merged(pattern, pattern_text(pattern), f"a pattern that recurs on {days} days")
        for group in groups:
            if len(group) > 1:
                yield self._merge_group(group, forced=_identity(group) not in unforced)
            elif change := self._trim(group[0].memory):
                yield change

    def alone(self, memory: Memory, length: int) -> Replacement | None:
        """Cuts one memory's text to `length` characters, unless its names, numbers and dates need more."""
        text = condense(memory.text, length, details(memory.text, memory.people)) or memory.text
        shorter = trim(replace(memory, text=text), length)
        return Replacement((memory,), shorter, f"cut to {length} characters") if size(shorter) < size(memory) else None

    def _reduce(self, patterns: list[Group], groups: list[Group], target: int) -> tuple[list[Group], list[Group]]:
        """Merges groups until `target` remain.

        Patterns are already compact, so they are merged only as a last resort.
        """
        fewer = reduce_groups(groups, max(1, target - len(patterns)))
        if len(patterns) + len(fewer) <= target:
            return patterns, fewer
        return [], reduce_groups(patterns + groups, target)

    def _merge_group(self, group: Group, *, forced: bool) -> Replacement:
        text = merged_text(group, self.settings.compress_length, self.settings.important)
        if len({each.meaning for each in group}) == 1:
            return self._merged(group, text, f"{len(group)} duplicates")
        reason = f"{len(group)} memories merged to reach the target" if forced else f"{len(group)} similar memories"
        if self.summariser and all(each.memory.importance < self.settings.important for each in group):
            text, remark = self.summariser.summarise(text, [name for each in group for name in each.memory.people])
            reason += f"; {remark}"
        return self._merged(group, text, reason)

    def _merged(self, group: Group, text: str, reason: str) -> Replacement:
        result = merge(group, text, self.settings.compress_length, reason)
        return Replacement(tuple(each.memory for each in group), result, reason)

    def _trim(self, memory: Memory) -> Replacement | None:
        weight = decayed_weight(memory, self.now)
        room = round(self.settings.compress_length * weight)
        min_saving = max(MIN_CHARACTERS_SAVED, MIN_SAVING * size(memory))
        if size(memory) - len(memory.text) < min_saving:
            return None
        shorter = trim(memory, room)
        if size(memory) - size(shorter) < min_saving:
            return None
        return Replacement(
            (memory,), shorter, f"thoughts and context cut to {room} characters each, at weight {weight:.2f}"
        )


def size(memory: Memory) -> int:
    """Returns the number of characters in the fields that compression can shorten."""
    texts = (memory.text, memory.situation, memory.action, memory.outcome, memory.output)
    return sum(map(len, texts)) + sum(len(thought.content) for thought in memory.thoughts)


def _identity(group: Group) -> tuple[str, int]:
    return group[0].memory.id, len(group)
