"""Finding the memories that belong together. Each is compared with a bounded number of others."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from gateway.memory.compress.details import missing
from gateway.memory.compress.statement import Statement

SIMILAR = 0.5
"""The share of their terms that two memories must have in common to be merged unasked."""
# Reaching a target count takes these steps in turn, so that the most alike are merged first.
_LOOSER = (0.5, 0.35, 0.2, 0.1)
_RAREST_TERMS = 4
_MOST_CANDIDATES = 12
_MOST_WORDINGS = 4

Group = list[Statement]
_Allowed = Callable[[list[Group], Group], bool]


@dataclass(frozen=True, slots=True)
class _Cluster:
    groups: list[Group]
    terms: frozenset[str]
    """Those of the first group."""


def group_by(statements: Iterable[Statement], key: Callable[[Statement], Hashable]) -> list[Group]:
    groups: defaultdict[Hashable, Group] = defaultdict(list)
    for statement in statements:
        groups[key(statement)].append(statement)
    return list(groups.values())


def similar_groups(statements: Sequence[Statement]) -> list[Group]:
    """Duplicates, and memories that say nearly the same with the same names, numbers and dates. Loners too."""
    found = []
    for alike in group_by(statements, lambda each: (each.memory.superseded, each.figures, each.day)):
        found += _join(group_by(alike, lambda each: each.wording), SIMILAR, _may_merge_unasked)
    return found


def reduce_groups(groups: list[Group], count: int) -> list[Group]:
    """Merge groups, the lightest first, until `count` are left. History is never merged with what is current."""
    for least in (*_LOOSER, 0.0):
        while len(groups) > count:
            fewer = _pair_off(groups, least, len(groups) - count)
            slow = len(groups) - len(fewer) <= (len(groups) // 20 if least else 0)
            groups = fewer
            if slow:
                break
    return groups


def _pair_off(groups: list[Group], least: float, most: int) -> list[Group]:
    """At most `most` merges, each of two groups, so that no group swallows the rest."""
    result: list[Group] = []
    for history in (True, False):
        side = [group for group in groups if group[0].memory.superseded == history]
        side.sort(key=lambda group: sum(each.weight * len(each.memory.text) for each in group))
        joined = _join(side, least, lambda held, _: len(held) == 1, most)
        most -= len(side) - len(joined)
        result += joined
    return result


def _join(groups: list[Group], least: float, allowed: _Allowed, most: int = -1) -> list[Group]:
    """Each group joins the most alike before it, if that shares `least` of their terms. With 0, any will do."""
    if len(groups) < 2:
        return groups
    clusters = [_Cluster([group], frozenset().union(*(each.terms for each in group))) for group in groups]
    frequency = Counter(term for cluster in clusters for term in cluster.terms)
    holders: defaultdict[str, list[_Cluster]] = defaultdict(list)
    kept: list[_Cluster] = []
    for cluster in clusters:
        shared = sorted((frequency[term], term) for term in cluster.terms if frequency[term] > 1)
        rarest = [term for _, term in shared[:_RAREST_TERMS]]
        near = [other for term in rarest for other in holders[term][-_MOST_CANDIDATES:]] + kept[-1:]
        ranked = sorted(((_overlap(cluster, other), other) for other in near), key=lambda pair: -pair[0])
        fitting = (other for overlap, other in ranked if overlap >= least and allowed(other.groups, cluster.groups[0]))
        if most and (host := next(fitting, None)):
            host.groups.extend(cluster.groups)
            most -= 1
        else:
            kept.append(cluster)
            for term in rarest:
                holders[term].append(cluster)
    return [[each for group in cluster.groups for each in group] for cluster in kept]


def _overlap(one: _Cluster, other: _Cluster) -> float:
    common = len(one.terms & other.terms)
    return common / max(1, len(one.terms) + len(other.terms) - common)


def _may_merge_unasked(held: list[Group], joining: Group) -> bool:
    one, other = held[0][0], joining[0]
    return (
        len(held) < _MOST_WORDINGS
        and not missing(one.details, other.memory.text)
        and not missing(other.details, one.memory.text)
    )
