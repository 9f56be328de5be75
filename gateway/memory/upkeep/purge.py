"""Erases memories for good, from everywhere that the gateway stores them."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from gateway.errors import WorkspaceError
from gateway.language.chunk import Chunk
from gateway.language.markdown import chunk_markdown, plain
from gateway.language.sentences import sentences
from gateway.language.terms import letters
from gateway.memory.index.embedder import erase_embeddings
from gateway.memory.store import Memory, StoredMemory, UnknownMemoryError
from gateway.memory.store.changes import is_same_file, locate, read_log
from gateway.memory.store.erased import add_erased
from gateway.memory.store.journal import Step, read_step
from gateway.memory.store.memory import context_of, without_context
from gateway.memory.store.page import chunk_memories
from gateway.memory.upkeep.details import read_statement
from gateway.memory.upkeep.value import UsageTracker
from gateway.memory.upkeep.wordings import Wordings, resembling, telling_words, wordings_of
from gateway.memory.write.duplicates import wording
from gateway.memory.write.edits import Reviser, require_unpinned
from gateway.memory.write.queue import TurnQueue
from gateway.memory.write.turn import CompletedTurn
from gateway.state.counts import RecallHistory
from gateway.state.database import Database
from gateway.state.database_files import SharedFiles
from gateway.state.files import Files, is_own
from gateway.state.locations import index_folder
from gateway.state.traces import Traces

SHOWN_RESEMBLING = 10
_MAX_PLACES = 20
_ELSEWHERE = (
    "The client's own history, the provider, logs, and copies such as git history or a sync tool's may hold it."
)
_EMBEDDED = (
    "If the client's own copy of a file such as USER.md still says it, the ledger may store it again with the next "
    "system prompt. Delete the line there."
)
_POSTGRESQL = "PostgreSQL's write-ahead log, replicas and dumps hold it until the server recycles them."


@dataclass(frozen=True)
class Notes:
    """Holds the user's lines, including any that were typed into the files of recorded memories."""

    chunks: list[Chunk] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)


def read_notes(files: Files) -> Notes:
    notes = Notes()
    for path in sorted(files.stamps(deep=False) | files.stamps("memory")):
        try:
            text = files.read(path).decode("utf-8-sig") if path.lower().endswith(".md") else ""
        except FileNotFoundError:
            continue
        except (OSError, UnicodeError, WorkspaceError):
            text = None
        if text is None or "\0" in text:  # UTF-16 without a byte order mark can pass for UTF-8
            notes.unreadable.append(path)
        else:
            chunks = (chunk_memories if is_own(path) else chunk_markdown)(path, plain(text))
            notes.chunks.extend(chunk for chunk in chunks if not (chunk.traits and chunk.traits.id))
    return notes


def unreached_by(wordings: Wordings, notes: Notes, files: Files, database: Database) -> tuple[str, ...]:
    """Returns one sentence for each kind of place."""
    places = [f"{chunk.path}:{chunk.start}" for chunk in notes.chunks if wordings.are_repeated_in(chunk.text)]
    found = []
    if places:
        found.append(f"Your own notes are never edited, and still say it: {_listed(places)}. Delete those lines.")
    if notes.unreadable:
        found.append(f"These files could not be read, so were not searched: {_listed(notes.unreadable)}.")
    if isinstance(files, SharedFiles) and (folder := files.left_behind()):
        found.append(f"{folder} is a copy from before the move to PostgreSQL, and is never changed. Delete it.")
    if database.dialect == "postgresql":
        found.append(_POSTGRESQL)
    return (*found, _EMBEDDED, _ELSEWHERE)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_PLACES} more" if len(names) > _MAX_PLACES else ""
    return ", ".join(names[:_MAX_PLACES]) + more


@dataclass(frozen=True)
class Purge:
    """Describes what a purge will erase and change."""

    erased: Mapping[str, str]
    """Maps each id to be erased to the reason."""
    texts: Mapping[str, str]
    """Maps the id of every memory, erased or not, to its latest text."""
    versions: tuple[StoredMemory, ...]
    """Holds every version of the erased memories, live or backed up."""
    returning: tuple[Step, ...]
    """Holds the other memories that were merged into an erased one, which will be restored."""
    cleared: frozenset[str]
    """Lists the memories whose context is cleared, because it repeats an erased one or comes from the same turn."""
    repeating: tuple[str, ...]
    """Lists the memories that are kept although their own text contains the same words."""
    resembling: tuple[Chunk, ...]
    """Holds the other memories and notes that share its words, those with its numbers or rarest words first."""
    revived: tuple[str, ...]
    """Lists the memories that an erased one had superseded, which become current again."""
    uncorrected: tuple[Chunk, ...]
    """Holds the user's own lines that an erased memory corrected, which are then sent as they stand."""
    phrases: tuple[tuple[str, ...], ...]
    """Holds, for each memory that was asked for, the phrases that may not be stored again."""
    wordings: Wordings
    """Recognises all those memories in other text."""
    unreached: tuple[str, ...]
    """Holds one sentence for each place where the words may remain."""

    @property
    def as_sent(self) -> Wordings:
        """Also recognises a merged memory, which may have been sent cut short or worded unlike its originals."""
        texts = (memory.text for entry in self.versions if (memory := entry.memory))
        return Wordings([*self.wordings.texts, *texts], self.wordings.phrases, self.wordings.telling)


def plan_purge(reviser: Reviser, database: Database, tenant: str, ids: Sequence[str]) -> Purge:
    store = reviser.store
    saved = [step for step in reviser.journal.steps() if step.entry]
    live = {memory.id: memory for memory in store.all()}
    known = [*filter(None, (backup.before for backup in saved)), *live.values()]
    latest = {memory.id: memory for memory in known}
    if unknown := set(ids) - latest.keys() - {backup.into for backup in saved}:
        raise UnknownMemoryError(min(unknown))
    asked, erased = _all_that_go(ids, saved, known, latest.values())
    require_unpinned(memory for id, memory in live.items() if id in erased)
    wordings, same_exchange = _wordings(asked, erased, known, Traces(database, tenant))
    notes = read_notes(store.files)
    others = [memory for memory in known if memory.id not in erased]

    # A correction may name the old value, so a word in it must still count as revealing the erased memory.
    correcting = {memory.superseded_by for memory in known if memory.id in asked}
    unrelated = [memory.text for id, memory in latest.items() if id not in erased and id not in correcting]
    joined = _joined(wordings, [*unrelated, *(chunk.text for chunk in notes.chunks)])
    quoting = (each.id for each in others if joined.are_repeated_in("\n".join([*context_of(each), each.reason])))
    # An earlier version that is nothing but the wording is dropped from the backups, so it is not listed.
    staying = (each for each in others if each is latest[each.id] or each.text not in joined.exact)
    repeating = tuple(dict.fromkeys(each.id for each in staying if joined.are_given_away_by(each.text)))
    versions = (Chunk("", 1, 1, each.text, traits=each.traits) for each in others if each.id not in repeating)
    going = [memory for id, memory in live.items() if id in erased]
    return Purge(
        erased=erased,
        texts={id: memory.text for id, memory in latest.items()},
        versions=(*store.entries(erased), *(each.entry for each in saved if each.entry and each.id in erased)),
        returning=_merged_with(erased, saved, live),
        cleared=frozenset([*same_exchange, *quoting]),
        repeating=repeating,
        resembling=resembling(joined.texts, [*versions, *notes.chunks]),
        revived=tuple(memory.id for memory in reviser.revived_without(going) if memory.id not in erased),
        uncorrected=tuple(_corrected_by(going, notes, store.files)),
        phrases=tuple(each.phrases for each in wordings),
        wordings=joined,
        unreached=unreached_by(joined, notes, store.files, database),
    )


def _corrected_by(memories: Iterable[Memory], notes: Notes, files: Files) -> Iterator[Chunk]:
    updates = read_log(files).updates
    for memory in memories:
        if reference := updates.get(memory.id):
            file = [chunk for chunk in notes.chunks if is_same_file(chunk.path, reference.path)]
            yield from (file[index] for index in locate(reference, file))


def _merged_with(erased: Collection[str], saved: Sequence[Step], live: Collection[str]) -> tuple[Step, ...]:
    """Returns the backups of the memories that now live only in a merged memory which is erased."""
    newest = {each.id: each for each in saved if each.act != "restore"}
    return tuple(each for id, each in newest.items() if each.into in erased and id not in erased and id not in live)


def _reachable(starts: Iterable[str], edges: Mapping[str, set[str]]) -> set[str]:
    """Returns the starts, and every id that the edges lead to from them."""
    reached, pending = set(), list(starts)
    while pending:
        if (id := pending.pop()) not in reached:
            reached.add(id)
            pending += edges.get(id, ())
    return reached


def _all_that_go(
    ids: Sequence[str], saved: Iterable[Step], known: Iterable[Memory], latest: Iterable[Memory]
) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the memories whose words must go, and then those with what they were merged into. Each has its reason."""
    sources: defaultdict[str, set[str]] = defaultdict(set)
    targets: defaultdict[str, set[str]] = defaultdict(set)
    for backup in saved:
        if backup.into:
            sources[backup.into].add(backup.id)
            targets[backup.id].add(backup.into)
    asked = dict.fromkeys(ids, "you asked")
    for id in sorted(_reachable(asked, sources)):
        asked.setdefault(id, "it was merged into that one")
    for id in sorted(_reachable(_duplicates(asked, known, latest), sources)):
        asked.setdefault(id, "it is a duplicate")
    erased = dict(asked)
    for id in sorted(_reachable(asked, targets)):
        erased.setdefault(id, "it was merged from one that goes")
    return asked, erased


def _duplicates(asked: Collection[str], known: Iterable[Memory], latest: Iterable[Memory]) -> list[str]:
    """Returns the other memories whose latest text is a wording of one that will be erased."""
    going = {wording(memory.text): memory for memory in known if memory.id in asked}
    found = []
    for memory in latest:
        alike = going.get(wording(memory.text))
        if alike and memory.id not in asked and not memory.pinned and _meaning(alike) == _meaning(memory):
            found.append(memory.id)
    return found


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
    found = []
    same_exchange: set[str] = set()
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


def purge(reviser: Reviser, database: Database, tenant: str, plan: Purge) -> None:
    """Carries out a purge. Hold the same lock as when planning it, and scrub the database afterwards.

    This is the one change that makes no backup. The memory that was asked for goes last, so that a purge that was cut
    short can be run again.
    """
    store = reviser.store
    add_erased(store.files, plan.phrases)
    _erase_from_database(database, tenant, plan)
    store.restore(backup.entry for backup in plan.returning if backup.entry)
    store.replace(*(_cleared(memory, plan.wordings) for memory in store.all() if memory.id in plan.cleared))
    store.replace(*(replace(memory, superseded_by=None) for memory in store.require_all(plan.revived)))
    asked, *others = plan.erased
    store.remove(others)
    reviser.journal.rewrite(partial(_purged_line, plan))
    while store.entries(plan.erased):  # copy and paste can duplicate an id
        store.remove([asked, *others])
    _erase_from_database(database, tenant, plan)  # again, to cover requests answered in the meantime


def purge_queue(queue: TurnQueue, wordings: Wordings) -> None:
    """Erases the wordings from all that waits to be recorded."""
    queue.rewrite(partial(_purged_turn, wordings))


def _purged_turn(wordings: Wordings, turn: CompletedTurn) -> CompletedTurn:
    """Returns a waiting turn without the sentences that quote a wording. Its other facts are still recorded."""
    if turn.decided:
        kept = []
        for memory in turn.decided:
            if memory.text not in wordings.exact:
                is_quoting = any(map(wordings.are_repeated_in, context_of(memory)))
                kept.append(_cleared(memory, wordings) if is_quoting else memory)
        return replace(turn, decided=tuple(kept))
    prompt = turn.prompt
    for sentence in filter(wordings.are_quoted_in, sentences(prompt)):
        prompt = prompt.replace(sentence, "")
    if wordings.are_quoted_in(prompt):
        prompt = ""
    context = (turn.previous, turn.asked, turn.reply, turn.reasoning, *turn.injected)
    if prompt == turn.prompt and not any(map(wordings.are_repeated_in, context)):
        return turn
    # A bare "remember that" refers to the message before it.
    previous = turn.previous if prompt == turn.prompt and not wordings.are_repeated_in(turn.previous) else ""
    return CompletedTurn(
        prompt, "", turn.time, previous=previous, keeps_context=False, requests_only=turn.requests_only
    )


def _erase_from_database(database: Database, tenant: str, plan: Purge) -> None:
    wordings = plan.wordings
    stored = [(entry.path, memory) for entry in plan.versions if (memory := entry.memory)]
    chunks = [
        Chunk(path, 1, 1, memory.text, date=memory.stated.date(), traits=replace(memory.traits, superseded=superseded))
        for path, memory in stored
        for superseded in (False, True)
    ]
    erase_embeddings(database, tenant, chunks)
    # It holds no recorded memory, but may hold a note that was deleted while no gateway was running.
    if saved_index := index_folder(database, tenant):
        with suppress(FileNotFoundError):
            shutil.rmtree(saved_index)
    RecallHistory(database, tenant).erase({chunk.key for chunk in chunks})
    UsageTracker(database, tenant).erase(plan.erased, wordings.phrases)
    sent = plan.as_sent
    Traces(database, tenant).erase(sent.are_quoted_in, sent.are_repeated_in)


def _purged_line(plan: Purge, line: bytes) -> bytes:
    wordings = plan.wordings
    backup = read_step(line)
    if backup is None:
        text = line.decode(errors="replace").replace("\\n", "\n")
        is_erased = any(f'"{id}"' in text for id in plan.erased) or wordings.exact.occur_in(text)
        return b"" if is_erased else line
    id, memory = backup.id, backup.before
    if id in plan.erased or (memory and id not in plan.repeating and memory.text in wordings.exact):
        return b""
    if id in plan.cleared and memory and backup.entry:
        return replace(backup, entry=backup.entry.holding(_cleared(memory, wordings))).encoded()
    return line


def _cleared(memory: Memory, wordings: Wordings) -> Memory:
    return replace(without_context(memory), reason="" if wordings.are_repeated_in(memory.reason) else memory.reason)
