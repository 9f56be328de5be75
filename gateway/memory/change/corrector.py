"""Records a turn's corrections and accepted proposals, beside what the recorder keeps of it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gateway.memory.change.correction import Correction, correction_by, corrections_by
from gateway.memory.change.log import CORRECTION, CORRECTION_OF_NOTES, ChangeLog, update_log
from gateway.memory.change.newer import corrected_lines, reference_to
from gateway.memory.change.request import read_requests, without_requests
from gateway.memory.change.statement import Statement, read_acceptance, read_statements
from gateway.memory.change.targets import Exchange, newest_first
from gateway.memory.change.withheld import id_of
from gateway.memory.compress.cut import sentences
from gateway.memory.record import CompletedTurn, Recorder
from gateway.memory.record.decider import cleaned
from gateway.memory.record.request import requested
from gateway.memory.record.retracted import RETRACTED, admitted
from gateway.memory.record.secrets import REDACTED
from gateway.memory.record.turn import Decision
from gateway.memory.record.wording import MACHINE, REFUSAL, fold_aligned
from gateway.memory.store import Memory
from gateway.memory.text.terms import terms
from gateway.memory.workspace.workspace import Workspace

ACCEPTED = "an accepted proposal"
_SAME_STATEMENT = 0.6
_RECENT = 8


@dataclass(frozen=True, slots=True)
class Corrector:
    recorder: Recorder
    workspace: Workspace

    def without_forgetting(self, turn: CompletedTurn) -> CompletedTurn:
        """Returns the turn without its requests to forget, and without the context that may repeat what they named."""
        # "Stop using emojis" is a new rule, unless it removed an old one.
        has_removed = turn.key in self.workspace.changes.receipts
        requests = [each for each in read_requests(turn.prompt) if has_removed or each.is_plain]
        if not requests:
            return turn
        return replace(turn, prompt=without_requests(turn.prompt, requests), previous="", reply="", reasoning="")

    def may_record(self, turn: CompletedTurn) -> bool:
        """Returns False if `record` would certainly keep nothing of a turn that has no request to forget."""
        if self.recorder.may_record(turn):
            return True
        is_candidate = any(read_statements(turn.prompt)) or read_acceptance(turn.prompt, turn.previous, turn.asked)
        return bool(is_candidate) and not _is_unwanted(turn.prompt)

    def record(self, turn: CompletedTurn) -> Decision:
        """Records a turn without its requests to forget, and links what it corrects."""
        turn = self.without_forgetting(turn)
        safe, corpus = cleaned(turn), self.workspace.corpus
        before = Exchange(safe.asked, safe.previous)
        # The corpus is read first, while it lacks this turn's own memories.
        stated = [_without_request(each) for each in read_statements(safe.prompt) if REDACTED not in each.text]
        # A turn that is sent again, or checked again at the end of its tool loop, has been read already.
        known = [chunk.text for chunk in newest_first(corpus)[:_RECENT]] if stated else []
        unknown = [each for each in stated if not any(_has_sentence(text, each.text) for text in known)]
        found = corrections_by(unknown, corpus, before)
        decision = self.recorder.record(turn)
        if decision.held or decision.reason == RETRACTED or _is_unwanted(safe.prompt):
            return decision
        kept, unread = {memory.id: memory for memory in decision.memories}, list(decision.memories)
        for statement, correction in found.items():
            own = next((memory for memory in unread if _says(memory, statement)), None)
            if correction and (memory := self._keep(correction, statement, own, turn.time)):
                kept[memory.id] = memory
                unread = [each for each in unread if each is not own]
        for memory in unread:
            self.link_by_meaning(memory)
        accepted = "" if kept else read_acceptance(safe.prompt, before.answered, before.said)
        if accepted and (memory := self._add(accepted, turn.time, ACCEPTED, "decision")):
            kept[memory.id] = memory
        if decision.remember or not kept:
            return replace(decision, memories=tuple(kept.values()))
        return replace(decision, remember=True, reason=ACCEPTED if accepted else CORRECTION, memories=(*kept.values(),))

    def link_by_meaning(self, memory: Memory) -> None:
        """Links a new memory to the lines that its own text corrects."""
        correction = correction_by(Statement(memory.text), self.workspace.corpus, Exchange())
        self.link(memory, correction or Correction(memory.text))

    def link(self, memory: Memory, correction: Correction, *, replaces_earlier: bool = False) -> None:
        """Stores that a memory corrects some lines, and supersedes the memories that it replaces.

        With `replaces_earlier`, those include the lines' earlier corrections.
        """
        store, known = self.recorder.store, corrected_lines(self.workspace.corpus, self.workspace.changes)
        if replaces_earlier:
            earlier = tuple(new for line in correction.corrects if line.key in known for new in known[line.key].newer)
            correction = Correction(correction.text, (*correction.corrects, *earlier), earlier)
        superseded = [id for id in memory.links if (old := store.get(id)) and old.superseded_by == memory.id]
        corrected = [each for each in map(reference_to, correction.corrects) if each != memory.id]
        if not (superseded or corrected):
            return
        with store.lock():
            update_log(store.files, lambda log: {"corrections": _with_links(log, memory, [*superseded, *corrected])})
            if not all(chunk.traits for chunk in correction.corrects):
                store.update(memory.id, lambda stored: replace(stored, reason=CORRECTION_OF_NOTES))
            replaced = filter(None, (store.get(id_of(chunk)) for chunk in correction.replaces))
            # Only unpinning ends a pin.
            current = (old for old in replaced if not (old.superseded or old.pinned or old.id == memory.id))
            store.replace(*(replace(old, superseded_by=memory.id) for old in current))

    def _keep(
        self, correction: Correction, statement: Statement, own: Memory | None, time: dt.datetime
    ) -> Memory | None:
        """Stores a correction, in the memory `own` if the recorder has already kept the statement."""
        if own and correction.text != statement.text:
            own = self.recorder.store.update(own.id, lambda memory: replace(memory, text=correction.text))
        memory = own or self._add(correction.text, time, CORRECTION)
        if memory:
            self.link(memory, correction)
        return memory

    def _add(self, text: str, time: dt.datetime, reason: str, type: str | None = None) -> Memory | None:
        """Returns the new memory, or None if the text was said before, as in a turn that is sent again."""
        store = self.recorder.store
        if not admitted(store, [Memory(time=time, text=text)]):
            return None
        added = self.recorder.add(text, time)
        if abs(added.time - time) > dt.timedelta(milliseconds=1):
            return None
        return store.update(added.id, lambda memory: replace(memory, reason=reason, type=type or memory.type))


def _has_sentence(text: str, sentence: str) -> bool:
    return text.endswith(sentence) or sentence in sentences(text)


def _without_request(statement: Statement) -> Statement:
    """Drops "remember that", which would otherwise read as a new value when the same turn is recorded again."""
    return replace(statement, text=next(filter(None, requested(statement.text, "")), statement.text))


def _is_unwanted(prompt: str) -> bool:
    return bool(MACHINE.search(prompt) or REFUSAL.search(fold_aligned(prompt)))


def _says(memory: Memory, statement: Statement) -> bool:
    kept, stated = set(terms(memory.text)), set(terms(statement.text))
    return len(kept & stated) >= _SAME_STATEMENT * min(len(kept), len(stated)) > 0


def _with_links(log: ChangeLog, memory: Memory, references: Sequence[str]) -> dict[str, tuple[str, ...]]:
    known = log.corrections.get(memory.id, ())
    return log.corrections | {memory.id: tuple(dict.fromkeys([*known, *references]))}
