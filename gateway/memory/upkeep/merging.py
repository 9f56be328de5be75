"""Groups similar memories, and merges or shortens them without losing a detail."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from gateway.digest import digest
from gateway.language.sentences import cut, join, sentences, share
from gateway.language.terms import chinese_share
from gateway.memory.store import Memory, Thought
from gateway.memory.upkeep.details import TRANSIENT_TYPES, Comparable, Detail, details, keys_in, missing
from gateway.resources import word_lists

SIMILAR = 0.5
"""Two memories are merged automatically only if they share this fraction of their terms."""
# To reach a target count these thresholds are tried in turn, so the most similar memories are merged first.
_THRESHOLDS = (0.5, 0.35, 0.2, 0.1)
_RAREST_TERMS = 4
_MAX_CANDIDATES = 12
_MAX_WORDINGS = 4

Group = list[Comparable]
_Allowed = Callable[[list[Group], Group], bool]

MIN_DAYS = 3
MAX_OCCURRENCES = 10
"""A memory is injected whole, so a long series is split into several memories that each fit a small budget."""

_RECURS = word_lists("compress")["recurs"]
_NUMBER = re.compile(r"\d+(?: \d+)*")

MIN_THOUGHT_WEIGHT = 0.1
MIN_ROOM = 20
"""A text that would be cut shorter than this is dropped, because its first word or two say nothing."""
USEFUL_ROOM = 50
"""When many texts compete for room, only as many are kept as can have this many characters each."""
_MAX_TRIES = 4

T = TypeVar("T")

ROOM_PER_EXTRA_TEXT = 0.5
"""A merged text gets the base length, plus this fraction of it for each additional distinct statement."""
_ID_LENGTH = 12
_MAX_COMPARED = 16


@dataclass(frozen=True, slots=True)
class _Cluster:
    groups: list[Group]
    terms: frozenset[str]
    """Holds the terms of the first group."""


def group_by(statements: Iterable[Comparable], key: Callable[[Comparable], Hashable]) -> list[Group]:
    groups: defaultdict[Hashable, Group] = defaultdict(list)
    for statement in statements:
        groups[key(statement)].append(statement)
    return list(groups.values())


def similar_groups(statements: Sequence[Comparable]) -> list[Group]:
    """Groups duplicates, and near-duplicates with the same names, numbers and dates. The rest form groups of one."""
    found = []
    for alike in group_by(statements, lambda each: (each.memory.superseded, each.figures, each.day)):
        found += _join(group_by(alike, lambda each: each.wording), SIMILAR, _may_merge_automatically)
    return found


def reduce_groups(groups: list[Group], count: int) -> list[Group]:
    """Merges groups, lightest first, until `count` remain. Superseded memories are never merged with current ones."""
    for min_overlap in (*_THRESHOLDS, 0.0):
        while len(groups) > count:
            fewer = _merge_pairs(groups, min_overlap, len(groups) - count)
            stalled = len(groups) - len(fewer) <= (len(groups) // 20 if min_overlap else 0)
            groups = fewer
            if stalled:
                break
    return groups


def _merge_pairs(groups: list[Group], min_overlap: float, max_merges: int) -> list[Group]:
    """Makes at most `max_merges` merges, each of exactly two groups, so that no group absorbs all the others."""
    result: list[Group] = []
    for superseded in (True, False):
        side = [group for group in groups if group[0].memory.superseded == superseded]
        side.sort(key=lambda group: sum(each.weight * len(each.memory.text) for each in group))
        joined = _join(side, min_overlap, lambda members, _: len(members) == 1, max_merges)
        max_merges -= len(side) - len(joined)
        result += joined
    return result


def _join(groups: list[Group], min_overlap: float, allowed: _Allowed, max_merges: int = -1) -> list[Group]:
    """Adds each group to the most similar earlier one whose overlap is at least `min_overlap`.

    A negative `max_merges` means no limit.
    """
    if len(groups) < 2:
        return groups
    clusters = [_Cluster([group], frozenset().union(*(each.terms for each in group))) for group in groups]
    frequency = Counter(term for cluster in clusters for term in cluster.terms)
    by_term: defaultdict[str, list[_Cluster]] = defaultdict(list)
    kept: list[_Cluster] = []
    for cluster in clusters:
        shared = sorted((frequency[term], term) for term in cluster.terms if frequency[term] > 1)
        rarest = [term for _, term in shared[:_RAREST_TERMS]]
        near = [other for term in rarest for other in by_term[term][-_MAX_CANDIDATES:]] + kept[-1:]
        ranked = sorted(((_overlap(cluster, other), other) for other in near), key=lambda pair: -pair[0])
        fitting = (
            other for overlap, other in ranked if overlap >= min_overlap and allowed(other.groups, cluster.groups[0])
        )
        if max_merges and (host := next(fitting, None)):
            host.groups.extend(cluster.groups)
            max_merges -= 1
        else:
            kept.append(cluster)
            for term in rarest:
                by_term[term].append(cluster)
    return [[each for group in cluster.groups for each in group] for cluster in kept]


def _overlap(one: _Cluster, other: _Cluster) -> float:
    common = len(one.terms & other.terms)
    return common / max(1, len(one.terms) + len(other.terms) - common)


def _may_merge_automatically(members: list[Group], joining: Group) -> bool:
    one, other = members[0][0], joining[0]
    return (
        len(members) < _MAX_WORDINGS
        and not missing(one.details, other.memory.text)
        and not missing(other.details, one.memory.text)
    )


def find_patterns(groups: list[Group]) -> tuple[list[Group], list[Group]]:
    """Returns the recurring statements, grouped into patterns, and the remaining groups."""
    transient = [group for group in groups if group[0].day and len({each.wording for each in group}) == 1]
    patterns = [
        run for alike in group_by((each for group in transient for each in group), _shape) for run in _runs(alike)
    ]
    taken = {each.memory.id for pattern in patterns for each in pattern}
    rest = ([each for each in group if each.memory.id not in taken] for group in groups)
    return patterns, [group for group in rest if group]


def pattern_text(pattern: Group) -> str:
    """Returns a pattern's text: the newest occurrence in full, then what differed on each earlier day.

    The newest is spelt out because the merged memory takes its time.
    """
    *earlier, newest = pattern
    constant = frozenset.intersection(*(each.figures for each in pattern))
    listed = dict.fromkeys(_occurrence(each, constant) for each in earlier)
    if chinese_share(newest.memory.text) > 0.5:
        return join([newest.memory.text, f"{_RECURS['chinese']}{'；'.join(listed)}。"])
    return join([newest.memory.text, f"{_RECURS['english']}{'; '.join(listed)}."])


def _shape(statement: Comparable) -> tuple[object, ...]:
    """Returns a key that is equal for statements that differ only in their digits and their day."""
    return statement.memory.superseded, _NUMBER.sub("0", statement.wording), len(statement.figures)


def _runs(alike: Group) -> Iterator[Group]:
    alike = sorted(alike, key=lambda each: each.memory.time)
    for start in range(0, len(alike), MAX_OCCURRENCES):
        run = alike[start : start + MAX_OCCURRENCES]
        if len({each.day for each in run}) >= MIN_DAYS:
            yield run


def _occurrence(statement: Comparable, constant: frozenset[str]) -> str:
    own = [detail.written for detail in statement.details if detail.kind != "name" and detail.key not in constant]
    return f"{statement.day} ({', '.join(own)})" if own else str(statement.day)


def compress_thoughts(thoughts: Sequence[Thought], length: int) -> tuple[Thought, ...]:
    """Drops thoughts of negligible weight, and cuts each of the rest, heaviest first, to its share of `length`."""
    kept = sorted((each for each in thoughts if each.weight >= MIN_THOUGHT_WEIGHT), key=lambda each: -each.weight)
    total = sum(thought.weight for thought in kept)
    shortened = (replace(each, content=fit(each.content, round(each.weight / total * length))) for each in kept)
    return tuple(thought for thought in shortened if thought.content)


def fit(text: str, room: int) -> str:
    """Cuts the text to `room` characters, or returns an empty string if too little of it would be left."""
    return cut(text, room) if room >= min(MIN_ROOM, len(text)) else ""


def condense(text: str, room: int, wanted: Sequence[Detail]) -> str:
    """Shortens the text to `room` characters, and lists in brackets any `wanted` details that were cut.

    The result is longer than `room` only if those details alone are.
    """
    text = text.strip()
    if len(text) <= room:
        return text
    selected = _select_sentences(text, room, wanted)
    kept, lost = "", list(wanted)
    # The list takes room from the text, which may push another detail into the list, so this repeats.
    reserved = 0
    for _ in range(_MAX_TRIES):
        head = fit(selected, room - reserved)
        rest = missing(wanted, head)
        if len(_listing(rest)) <= reserved:
            kept, lost = head, rest
            break
        reserved = len(_listing(rest))
    shortened = (kept + _listing(lost)).lstrip()
    return shortened if len(shortened) < len(text) else text


def blend(
    texts: Sequence[str], weights: Sequence[float], room: int, main_text: str, people: Sequence[str]
) -> list[str]:
    """Condenses each text to its share of the room, keeping the details that no earlier text or `main_text` has."""
    first_index = {text: index for index, text in reversed(list(enumerate(texts)))}
    needs = [len(text) if first_index[text] == index else 0 for index, text in enumerate(texts)]
    by_weight = sorted((index for index, need in enumerate(needs) if need), key=lambda index: -weights[index])
    served = set(by_weight[: max(1, room // USEFUL_ROOM)])
    shares = share(room, weights, [need if index in served else 0 for index, need in enumerate(needs)])
    pieces, seen = [], keys_in(main_text)
    for text, need, own_room in zip(texts, needs, shares, strict=True):
        wanted = [each for each in details(text, people) if each.sure and each.key not in seen] if need else []
        pieces.append(condense(text, own_room, wanted) if need else "")
        seen.update(each.key for each in wanted)
    return pieces


def _select_sentences(text: str, room: int, wanted: Sequence[Detail]) -> str:
    """Selects the first sentence and as many others as fit, preferring those with a detail, in their original order."""
    parts = list(dict.fromkeys(sentences(text)))
    keys = {detail.key for detail in wanted}
    plain = [not keys or keys.isdisjoint(detail.key for detail in details(part)) for part in parts[:room]]
    chosen, used = [0], len(parts[0])
    for index in sorted(range(1, len(plain)), key=plain.__getitem__):
        if used + 1 + len(parts[index]) <= room:
            chosen.append(index)
            used += 1 + len(parts[index])
    # If no second sentence fits whole, return them all: the start of one is more useful than unused room.
    return join([parts[index] for index in sorted(chosen)] if len(chosen) > 1 else parts)


def _listing(lost: list[Detail]) -> str:
    return f" ({', '.join(detail.written for detail in lost)})" if lost else ""


def trim(memory: Memory, room: int) -> Memory:
    """Cuts the memory's thoughts to `room` characters, and its context likewise. Its text is unchanged."""
    return _with_context(memory, [memory], [1.0], room)


def merged_text(group: Group, length: int, important: float) -> str:
    """Returns each distinct statement of the group, oldest first, shortened according to its weight.

    Texts from different days are prefixed with their dates, and an important text is never cut.
    """
    repeats = _group_repeats(group)
    distinct = [same[-1].memory for same in repeats]
    if len(distinct) == 1:
        return distinct[0].text
    room = round(length * (1 + ROOM_PER_EXTRA_TEXT * (len(distinct) - 1)))
    weights = [sum(each.weight for each in same) for same in repeats]
    rooms = share(room, weights, [len(memory.text) for memory in distinct])
    dated = len({memory.time.date() for memory in distinct}) > 1
    lines = []
    for memory, same, own_room in zip(distinct, repeats, rooms, strict=True):
        whole = any(each.memory.importance >= important for each in same)
        text = memory.text.strip() if whole else condense(memory.text, own_room, details(memory.text, memory.people))
        if text:
            lines.append(f"{memory.time.date()}: {text}" if dated else text)
    return "\n".join(lines) or distinct[-1].text


def merge(group: Group, text: str, length: int, reason: str) -> Memory:
    """Returns one memory with `text` that links to the group's members. The same group always gives the same id."""
    group = sorted(group, key=lambda each: each.memory.time)
    members = [each.memory for each in group]
    ids = [memory.id for memory in members]
    # Events lose value with age, so a lasting fact merged with an event must keep its own type.
    lasting = max(reversed(members), key=lambda memory: (memory.type not in TRANSIENT_TYPES, memory.importance))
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


def _group_repeats(group: Group) -> list[Group]:
    """Groups the statements that say the same thing, oldest first. The last of each group covers the others."""
    repeats = group_by(sorted(group, key=lambda each: each.memory.time), lambda each: each.meaning)
    if len(repeats) > _MAX_COMPARED:  # the comparison below is quadratic
        return sorted(repeats, key=lambda same: same[-1].memory.time)
    for same in list(repeats):
        if fuller := next((other for other in repeats if other[-1].includes(same[-1])), None):
            repeats.remove(same)
            fuller[:0] = same
    return sorted(repeats, key=lambda same: same[-1].memory.time)


def _with_context(memory: Memory, members: Sequence[Memory], weights: Sequence[float], room: int) -> Memory:
    """Returns `memory` with the members' thoughts and context, and the heaviest member's output, cut to fit."""
    names = ("situation", "outcome", "action")  # at equal weights, earlier fields get room first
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
            replace(thought, time=None) if thought.time == memory.time else thought  # the memory already has this time
            for thought in compress_thoughts(thoughts, room)
        ),
    )


def _union(groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
