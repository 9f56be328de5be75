"""Carries out a plain "forget…", which acts only if it names exactly one memory."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.language.chunk import Chunk
from gateway.language.prompt import to_remember
from gateway.language.terms import letters
from gateway.memory.index.kind import is_protected, is_standing
from gateway.memory.index.lines import recorded_memories, time_of
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.changes import ChangeLog, Receipt, id_of, read_log, update_log, word_digests
from gateway.memory.write.editor import NOTICES, Editor, candidate_lines, refusal, removal_lines
from gateway.memory.write.edits import Reviser
from gateway.state.files import Files

RESEND_WINDOW = dt.timedelta(minutes=10)
"""Within this time the same turn counts as a resend, and removes only what was recorded or restored since."""
MAX_RECEIPTS = 500
# A memory's time is stored to the millisecond.
_SAME_TURN_SECONDS = 0.002
_RECENT_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class Outcome:
    """Says what became of a turn's plain request to remember or forget."""

    told: tuple[str, ...] = ()
    """The lines that the model is told."""
    quoted: tuple[Chunk, ...] = ()
    """The lines of memory that those quote, whether they are gone or not."""
    note: str = ""
    """Describes the outcome for the trace, without any wording."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ForgetRequest:
    subject: str
    """The words that name the memory. They are empty for "forget that"."""
    time: dt.datetime
    turn: str
    """A digest of the conversation up to the request, by which a resend is known."""
    said_before: str = ""
    """The user's message on the turn before."""
    time_before: float | None = None
    """When the request before this one arrived, as a timestamp."""


def forget_on_request(editor: Editor, request: ForgetRequest) -> Outcome:
    """Forgets the one memory that the request names. Raises `GatewayError` if memory cannot be changed."""
    outcome = _carry_out(editor, request)
    # In PostgreSQL the lock is a transaction, so until it ended the watcher could still index the old state.
    editor.workspace.refresh()
    return outcome


def _carry_out(editor: Editor, request: ForgetRequest) -> Outcome:
    files = editor.store.files
    with files.lock():
        editor.workspace.refresh()
        found = editor.matching(request.subject) if request.subject else _just_recorded(editor, request)
        earlier = read_log(files).receipts.get(request.turn)
        if earlier and not earlier.words and request.time - earlier.time <= RESEND_WINDOW:
            found = [line for line in found if _is_since(line, earlier)]
            if not found:
                return Outcome((NOTICES["done_before"], NOTICES["do_not_use"]), note="a request to forget was resent")
        if len(found) == 1 and is_protected(found[0]):
            return Outcome((refusal(found[0], "forget"),), (found[0],), "a request to forget met a safety line or pin")
        if len(found) == 1 and not _only_mentions(request.subject, found[0]):
            return _forget(editor, found[0], request)
        if not found and (words := word_digests(request.subject or " ".join(to_remember(request.said_before)))):
            _add_receipt(files, request.turn, Receipt(time=request.time, words=(*sorted(words),), is_guess=False))
    candidates = editor.nearest(request.subject) if request.subject else found
    note = f"a request to forget named no single memory, and left {len(candidates)} to ask about"
    if candidates:
        return Outcome((NOTICES["candidates"], *candidate_lines(candidates)), tuple(candidates), note)
    return Outcome((NOTICES["nothing"],), note=note)


def forget_overtaken(store: MemoryStore, memories: Sequence[Memory]) -> None:
    """Forgets a new memory if the user asked for that while it was still waiting in another replica's queue."""
    for receipt in read_log(store.files).receipts.values():
        said_before = (each for each in memories if each.time < receipt.time < each.time + RESEND_WINDOW)
        named = [each for each in said_before if word_digests(each.text).issuperset(receipt.words)]
        if receipt.words and len(named) == 1 and store.get(named[0].id) and not _is_kept_from_chat(named[0]):
            Reviser(store, by="chat").forget([named[0].id], receipt.time)


def _is_kept_from_chat(memory: Memory) -> bool:
    return is_protected(Chunk("", 1, 1, memory.text, traits=memory.traits))


def _forget(editor: Editor, line: Chunk, request: ForgetRequest) -> Outcome:
    removed = editor.forget(line, request.time)
    receipt = Receipt(
        time=request.time,
        forgotten=tuple(id_of(each) for each in removed if each.traits),
        withheld=tuple(f"{each.path} line {each.start} {id_of(each)}" for each in removed if not each.traits),
        is_guess=False,
    )
    _add_receipt(editor.store.files, request.turn, receipt)
    note = " ".join(f"Forgot {id}. `gateway memory restore {id}` brings it back." for id in map(id_of, removed))
    return Outcome((NOTICES["done"], *removal_lines(removed), NOTICES["do_not_use"]), tuple(removed), note)


def _just_recorded(editor: Editor, request: ForgetRequest) -> list[Chunk]:
    """Returns the memories that the turn before recorded. They have its time, or are recent and in its words."""
    said, found = letters(request.said_before), []
    for memory in recorded_memories(editor.workspace.corpus).values():
        has_its_time = request.time_before and abs(time_of(memory) - request.time_before) < _SAME_TURN_SECONDS
        is_recent = request.time.timestamp() - time_of(memory) < _RECENT_SECONDS
        if has_its_time or (is_recent and said and letters(memory.text) in said):
            found.append(memory)
    return found


def _only_mentions(subject: str, line: Chunk) -> bool:
    """Returns whether a rule only mentions the subject: "forget the migration" may just mean to leave that job."""
    is_named = not subject or subject == id_of(line) or 2 * len(word_digests(subject)) > len(word_digests(line.text))
    return is_standing(line) and not is_named


def _is_since(line: Chunk, receipt: Receipt) -> bool:
    """Returns whether a line was recorded or restored after a request was carried out."""
    removed = {*receipt.forgotten, *(each.rpartition(" ")[2] for each in receipt.withheld)}
    return id_of(line) in removed or time_of(line) > receipt.time.timestamp()


def _add_receipt(files: Files, turn: str, receipt: Receipt) -> None:
    def with_receipt(log: ChangeLog) -> dict[str, object]:
        others = [item for item in log.receipts.items() if item[0] != turn]
        return {"receipts": dict([*others[1 - MAX_RECEIPTS :], (turn, receipt)])}

    update_log(files, with_receipt)
