"""Works out what a purge erases and changes. It writes nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from gateway.memory.compress.statement import read_statement
from gateway.memory.forget.backup.record import Backup
from gateway.memory.forget.backup.restore import DISPLACED
from gateway.memory.forget.backup.store import Backups
from gateway.memory.forget.purge.notes import read_notes
from gateway.memory.forget.purge.unreached import unreached_by
from gateway.memory.forget.purge.wordings import Wordings, telling_words, wordings_of
from gateway.memory.store import Entry, Memory, MemoryStore, UnknownMemoryError
from gateway.memory.store.context import context_of
from gateway.memory.store.wordings import letters
from gateway.state.database import Database
from gateway.state.traces import Traces


@dataclass(frozen=True)
class Purge:
    """Describes what a purge will erase and change."""

    erased: Mapping[str, str]
    """Maps each id to be erased to the reason."""
    versions: tuple[Entry, ...]
    """Holds every version of those memories, live or backed up."""
    returning: tuple[Backup, ...]
    """Holds the other memories that were merged into an erased one, which will be restored."""
    cleared: frozenset[str]
    """Lists the memories whose context is cleared, because it repeats an erased one or comes from the same turn."""
    repeating: tuple[str, ...]
    """Lists the memories that are kept although their own text contains the same words."""
    phrases: tuple[tuple[str, ...], ...]
    """Holds, for each memory that was asked for, the phrases that may not be stored again."""
    wordings: Wordings
    """Recognises all those memories in other text."""
    unreached: tuple[str, ...]
    """Holds one sentence for each place where the words may remain."""

    @property
    def texts(self) -> dict[str, str]:
        """Maps each erased id to its text: the live one, or else that of its first backup."""
        return {entry.id: memory.text for entry in reversed(self.versions) if (memory := entry.memory)}


def plan_purge(store: MemoryStore, backups: Backups, database: Database, tenant: str, ids: Sequence[str]) -> Purge:
    saved = list(backups.newest_first())[::-1]
    live = {memory.id: memory for memory in store.all()}
    known = [*filter(None, (backup.entry.memory for backup in saved)), *live.values()]
    latest = {memory.id: memory for memory in known}
    if unknown := set(ids) - latest.keys() - {backup.into for backup in saved}:
        raise UnknownMemoryError(min(unknown))
    sources, targets = _merges(saved)
    asked = dict.fromkeys(ids, "you asked")
    asked |= dict.fromkeys(sorted(_reachable(asked, sources) - asked.keys()), "it was merged into that one")
    copies = _duplicates(asked, known, latest.values())
    asked |= dict.fromkeys(sorted(_reachable(copies, sources) - asked.keys()), "it is a duplicate")
    merged = sorted(_reachable(asked, targets) - asked.keys())
    erased = asked | dict.fromkeys(merged, "it was merged from one that goes")
    wordings, same_exchange = _wordings(asked, erased, known, Traces(database, tenant))
    notes, others = read_notes(store.files), [memory for memory in known if memory.id not in erased]
    # A correction may name the old value, so a word in it must still count as revealing the erased memory.
    correcting = {each.superseded_by for each in known if each.id in asked}
    unrelated = (each.text for id, each in latest.items() if id not in erased and id not in correcting)
    joined = _joined(wordings, [*unrelated, *(each.text for each in notes.chunks)])
    quoting = (each.id for each in others if joined.are_repeated_in("\n".join([*context_of(each), each.reason])))
    orphans = {each.entry.id: each for each in saved if each.into in erased and each.entry.id not in erased}
    newest = {each.entry.id: each for each in saved if each.reason != DISPLACED}
    # An earlier version that is nothing but the wording is dropped from the backups, so it is not listed.
    staying = (each for each in others if each is latest[each.id] or each.text not in joined.exact)
    return Purge(
        erased,
        (*store.entries(erased), *(backup.entry for backup in saved if backup.entry.id in erased)),
        tuple(backup for id, backup in orphans.items() if id not in live and newest[id] is backup),
        frozenset([*same_exchange, *quoting]),
        tuple(dict.fromkeys(each.id for each in staying if joined.are_given_away_by(each.text))),
        tuple(each.phrases for each in wordings),
        joined,
        unreached_by(joined, notes, store.files, database),
    )


def _reachable(starts: Iterable[str], edges: Mapping[str, set[str]]) -> set[str]:
    """Returns the starts, and every id that the edges lead to from them."""
    reached, pending = set(), list(starts)
    while pending:
        if (id := pending.pop()) not in reached:
            reached.add(id)
            pending += edges.get(id, ())
    return reached


def _merges(saved: Iterable[Backup]) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """Returns what each memory was merged from, and what each was merged into."""
    sources: defaultdict[str, set[str]] = defaultdict(set)
    targets: defaultdict[str, set[str]] = defaultdict(set)
    for backup in saved:
        if backup.into:
            sources[backup.into].add(backup.entry.id)
            targets[backup.entry.id].add(backup.into)
    return sources, targets


def _duplicates(asked: Collection[str], known: Iterable[Memory], latest: Iterable[Memory]) -> list[str]:
    """Returns the other memories whose latest text is a wording of one that will be erased."""
    by_text = {letters(memory.text): memory for memory in known if memory.id in asked}
    others = (each for each in latest if each.id not in asked and not each.pinned)
    return [
        each.id for each in others if (alike := by_text.get(letters(each.text))) and _meaning(alike) == _meaning(each)
    ]


def _wordings(
    asked: Iterable[str], erased: Collection[str], known: Sequence[Memory], traces: Traces
) -> tuple[tuple[Wordings, ...], set[str]]:
    """Returns the wordings of each memory, and the ids of the kept memories that come from the same exchanges."""
    by_id: defaultdict[str, list[Memory]] = defaultdict(list)
    by_time: defaultdict[float, list[Memory]] = defaultdict(list)
    for memory in known:
        by_id[memory.id].append(memory)
        by_time[memory.time.timestamp()].append(memory)
    staying = {letters(versions[-1].text) for id, versions in by_id.items() if id not in erased}
    found, same_exchange = [], set[str]()
    for versions in filter(None, map(by_id.get, asked)):
        family = {id for memory in versions for id in (memory.id, *memory.links)}
        at_once = (each for time in {memory.time.timestamp() for memory in versions} for each in by_time[time])
        linked = [each for each in at_once if each.id not in erased and family.intersection((each.id, *each.links))]
        same_exchange.update(each.id for each in linked if context_of(each))
        found.append(wordings_of(versions, linked, staying, traces))
    return tuple(found), same_exchange


def _joined(wordings: Sequence[Wordings], elsewhere: Iterable[str]) -> Wordings:
    texts = [text for each in wordings for text in each.texts]
    return Wordings(texts, (phrase for each in wordings for phrase in each.phrases), telling_words(texts, elsewhere))


def _meaning(memory: Memory) -> object:
    return read_statement(memory, memory.time).meaning
