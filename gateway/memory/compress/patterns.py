"""Something that recurs, such as a daily run, told once with the day and figures of each occurrence."""

import re
from collections.abc import Iterator

from gateway.memory.compress.cut import join
from gateway.memory.compress.similar import Group, group_by
from gateway.memory.compress.statement import Statement
from gateway.memory.terms import chinese_share
from gateway.resources import load_data

LEAST_DAYS = 3
MOST_OCCURRENCES = 10
"""A memory is injected whole, so a long run is told in several, each of which fits a small budget."""

_RECURS = load_data("compress")["recurs"]
_NUMBER = re.compile(r"\d+(?: \d+)*")


def find_patterns(groups: list[Group]) -> tuple[list[Group], list[Group]]:
    """The groups that recur, joined into patterns, and the groups that are left."""
    passing = [group for group in groups if group[0].day and len({each.wording for each in group}) == 1]
    patterns = [
        run for alike in group_by((each for group in passing for each in group), _shape) for run in _runs(alike)
    ]
    taken = {each.memory.id for pattern in patterns for each in pattern}
    rest = ([each for each in group if each.memory.id not in taken] for group in groups)
    return patterns, [group for group in rest if group]


def tell_pattern(pattern: Group) -> str:
    """The newest occurrence in full, since the memory takes its time. Then what differed on each other day."""
    *earlier, newest = pattern
    constant = frozenset.intersection(*(each.figures for each in pattern))
    listed = dict.fromkeys(_occurrence(each, constant) for each in earlier)
    if chinese_share(newest.memory.text) > 0.5:
        return join([newest.memory.text, f"{_RECURS['chinese']}{'；'.join(listed)}。"])
    return join([newest.memory.text, f"{_RECURS['english']}{'; '.join(listed)}."])


def _shape(statement: Statement) -> tuple[object, ...]:
    """Equal for statements that differ in nothing but their digits and their day."""
    return statement.memory.superseded, _NUMBER.sub("0", statement.wording), len(statement.figures)


def _runs(alike: Group) -> Iterator[Group]:
    alike = sorted(alike, key=lambda each: each.memory.time)
    for start in range(0, len(alike), MOST_OCCURRENCES):
        run = alike[start : start + MOST_OCCURRENCES]
        if len({each.day for each in run}) >= LEAST_DAYS:
            yield run


def _occurrence(statement: Statement, constant: frozenset[str]) -> str:
    own = [detail.written for detail in statement.details if detail.kind != "name" and detail.key not in constant]
    return f"{statement.day} ({', '.join(own)})" if own else str(statement.day)
