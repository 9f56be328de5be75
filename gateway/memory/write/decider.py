"""Decides whether a turn or a note is worth remembering. It reads and writes no files."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from gateway.language.chunk import Chunk
from gateway.language.prompt import may_ask_to_remember, read, to_forget, to_remember
from gateway.language.secrets import REDACTED, is_off_the_record, may_hold_secret, names_a_secret, redact, secrets_in
from gateway.language.sentences import clauses
from gateway.language.terms import fold_aligned, terms
from gateway.memory.index.encoder import Encoder
from gateway.memory.store import Thought
from gateway.memory.write import emotions
from gateway.memory.write.compose import extra_weight, read_thoughts
from gateway.memory.write.facts import lasting_facts, may_hold_facts
from gateway.memory.write.model import Model, judge
from gateway.memory.write.turn import CompletedTurn, Decision, Fact, Note, decide
from gateway.resources import load_data, pattern
from gateway.settings.memory import MemorySettings

MAX_TEXT_LENGTH = 20_000
"""Only this many characters are read: from both ends of a prompt, and from the start of reasoning."""
MAX_OUTPUT_LENGTH = 200_000
MAX_ASKED_LENGTH = 1000
THRESHOLD_RISE = 0.1
PROMISE_WEIGHT = 0.25
"""This is added if the reply promises to remember, because the user then relies on it."""
NOTE_WEIGHT = 0.65
PURPOSE_WEIGHT = 0.1
EXISTING_WEIGHT = 0.2
"""This is multiplied by the agent's `existing` drive."""
REQUEST = "an explicit request"

_REPLY_START = 200
_CUT = "\n…\n"
_PROMISE = pattern(load_data("record")["promise"])
_INJECTED = re.compile(r"<(memory|proactive_recall|system-reminder)\b[^<>]{0,200}>.*?(?:</\1>|\Z)", re.DOTALL)
_LAST_WORD = re.compile(r"[!-~]{1,200}\Z")


class Decider:
    """Decides by rules, or with a model if one is configured.

    `fullness` returns how full the store is, from 0 to 1. `encoder` returns the embedding model, if one is loaded.
    `related` returns the lines of memory that share words with a text.
    """

    def __init__(
        self,
        settings: MemorySettings,
        fullness: Callable[[], float],
        encoder: Callable[[], Encoder | None] = lambda: None,
        related: Callable[[str], Sequence[Chunk]] = lambda text: (),
    ) -> None:
        self._related = related
        self._encoder = encoder
        self._settings = settings
        self._fullness = fullness
        self._model = Model(settings.model) if settings.model else None

    def may_record(self, turn: CompletedTurn) -> bool:
        """Returns False if `on_exchange` would certainly keep nothing. It calls no model."""
        if is_request(turn):
            return True
        if turn.requests_only or _ruled_out(prompt := _own_words(turn.prompt)) or _speaks_of_secret(turn):
            return False
        return bool(self._model) or may_hold_facts(prompt, self._settings.keywords)

    def on_exchange(self, turn: CompletedTurn) -> Decision:
        prompt = _own_words(turn.prompt)
        if reason := _ruled_out(prompt):
            return Decision(False, reason)
        if wanted := requested_texts(turn.prompt, turn.previous):
            return _on_request(wanted, _thoughts(turn, prompt))
        if turn.requests_only:
            return Decision(False, "no request to remember")
        if _speaks_of_secret(turn):
            return Decision(False, "a secret")
        related = self._related(f"{turn.asked} {prompt}") if self._model and turn.may_change else ()
        if self._model and (judged := judge(self._model, cleaned(turn), _thoughts(turn, prompt), related)):
            facts = tuple(fact for fact in judged.facts if not is_only_secret(fact.text))
            passes = bool(facts) and self._passes(judged.weight)
            return replace(judged, remember=passes, facts=facts if passes else ())
        return self._by_rules(turn, prompt)

    def on_note(self, note: Note) -> Decision:
        text = redact(note.text).strip()
        if read(text).is_small_talk or read(text).is_from_a_program or _INJECTED.search(text):
            return Decision(False, "small talk or system text")
        if is_only_secret(text):
            return Decision(False, "a secret")
        weight = (
            (NOTE_WEIGHT if note.importance is None else note.importance)
            + PURPOSE_WEIGHT * bool(note.purpose)
            + EXISTING_WEIGHT * note.drives.get("existing", 0.0)
            + extra_weight(note.thoughts)
            + emotions.extra_weight(note.emotion_changes)
        )
        found = [Fact(text, round(min(1.0, weight), 2), "the agent's note")]
        found += lasting_facts(text, self._settings.keywords)
        best = replace(max(found, key=lambda fact: fact.weight), text=text)
        if not self._passes(best.weight):
            return Decision(False, "too slight; give it a higher importance if it is to last", best.weight)
        return decide((best,), note.thoughts)

    def _by_rules(self, turn: CompletedTurn, prompt: str) -> Decision:
        facts = lasting_facts(prompt, self._settings.keywords, self._encoder())
        if not facts:
            return Decision(False, "nothing lasting")
        thoughts = _thoughts(turn, prompt)
        facts = [_boosted(fact, extra_weight(thoughts), turn) for fact in facts]
        if kept := tuple(fact for fact in facts if self._passes(fact.weight)):
            return decide(kept, thoughts)
        return Decision(False, "nothing lasting", max(fact.weight for fact in facts), thoughts=thoughts)

    def _passes(self, weight: float) -> bool:
        """Returns whether a weight meets the threshold, which rises as the store fills.

        Counting the store is avoided unless it could change the result.
        """
        above = round(weight - self._settings.threshold, 6)
        return above >= THRESHOLD_RISE or (above >= 0 and above >= round(THRESHOLD_RISE * self._fullness(), 2))


def _on_request(wanted: Sequence[str], thoughts: tuple[Thought, ...]) -> Decision:
    facts = tuple(Fact(text, 1.0, REQUEST) for text in wanted if text and not is_only_secret(text))
    if not facts:
        return Decision(False, "a secret" if any(wanted) else "a request with nothing to keep")
    return decide(facts, thoughts)


def _ruled_out(prompt: str) -> str:
    """Returns why nothing may be recorded from a prompt, or an empty string."""
    if read(prompt).is_from_a_program:
        return "not a person's words"
    if read(prompt).is_small_talk:
        return "small talk"
    if to_forget(prompt) is not None:
        return "a request to forget"
    return "the user asked that it not be kept" if is_off_the_record(prompt) else ""


def _speaks_of_secret(turn: CompletedTurn) -> bool:
    return may_hold_secret(turn.prompt[:MAX_TEXT_LENGTH], turn.previous[-MAX_TEXT_LENGTH:])


def is_only_secret(text: str) -> bool:
    """Returns whether no word remains after dropping the clauses that held a secret or end by naming one."""
    if REDACTED not in text:
        return False
    parts = (part.strip(" \n.,;。，；") for clause in clauses(text) for part in clause.split(" and "))
    rest = (part for part in parts if REDACTED not in part and not names_a_secret(part[-len("password") :]))
    return not any(map(terms, rest))


def requested_texts(prompt: str, previous: str) -> list[str]:
    """Returns what each request to remember in a prompt asks to keep, without its secrets."""
    if not may_ask_to_remember(prompt):
        return []
    question = previous[-MAX_TEXT_LENGTH:]
    words = redact(_own_words(prompt), secrets_in(prompt[:MAX_TEXT_LENGTH], question))
    return to_remember(words, redact(question))


def is_request(turn: CompletedTurn) -> bool:
    """Returns whether a turn asks to remember something, and may be recorded."""
    return any(requested_texts(turn.prompt, turn.previous)) and not _ruled_out(_own_words(turn.prompt))


def why_declined(prompt: str, wanted: Sequence[str]) -> str:
    """Returns why the `wanted` texts of a prompt will not be recorded in full, or an empty string if they will."""
    words = _own_words(prompt)
    if read(words).is_from_a_program:
        return "the message reads like a program's own text"
    if is_off_the_record(words):
        return "the same message also asks not to be recorded"
    if any(REDACTED in text for text in wanted):
        return "passwords, keys and card numbers are never stored"
    if any(_CUT in text for text in wanted):
        return f"only {MAX_TEXT_LENGTH:,} characters of a message are read"
    return "" if all(wanted) else "it does not say what to remember"


def storable(turn: CompletedTurn) -> CompletedTurn:
    """Returns all that a decision needs of the exchange, truncated and with secrets redacted."""
    secrets, safe = _secrets_in_exchange(turn), cleaned(turn)
    injected = tuple(redact(text, secrets) for text in turn.injected)
    return replace(safe, reasoning=_reasoning(turn) if safe.keeps_context else "", injected=injected)


def cleaned(turn: CompletedTurn) -> CompletedTurn:
    """Returns the exchange truncated and with secrets redacted, so that it can be stored or shown to a model."""
    prompt, secrets = _own_words(turn.prompt), _secrets_in_exchange(turn)
    turn = replace(
        turn,
        prompt=redact(prompt, secrets),
        reply=redact(_head(turn.reply, MAX_OUTPUT_LENGTH), secrets),
        reasoning="",
        previous=redact(turn.previous[-MAX_TEXT_LENGTH:], secrets),
        asked=redact(_head(turn.asked, MAX_ASKED_LENGTH), secrets),
        listener=turn.listener and redact(turn.listener),
    )
    if is_off_the_record(turn.asked) or may_hold_secret(turn.asked):
        # The answer to that message may repeat it, and only a request to remember can refer to the answer.
        previous = turn.previous if may_ask_to_remember(prompt) else ""
        turn = replace(turn, asked="", previous=previous, keeps_context=False)
    # No pattern finds every secret, so talk of one leaves nothing of the exchange but the fact.
    if _speaks_of_secret(turn) or may_hold_secret(turn.reply):
        return replace(turn, reply="", asked="", keeps_context=False)
    return turn


def _own_words(prompt: str) -> str:
    """Returns the prompt truncated, without injected blocks, and with secrets redacted."""
    if len(prompt) > MAX_TEXT_LENGTH:
        tail = prompt[-MAX_TEXT_LENGTH // 2 :]
        prompt = _head(prompt, MAX_TEXT_LENGTH // 2) + _CUT + (tail.partition("\n")[2] or tail.partition(" ")[2])
    words = _INJECTED.sub("", prompt).strip()
    redacted = redact(words)
    return words if redacted == words else redact(words, secrets_in(words))


def _head(text: str, length: int) -> str:
    """Truncates text between words, because part of a key would no longer be recognised as a secret."""
    if len(text) <= length:
        return text
    return text[: length - 200] + _LAST_WORD.sub("", text[length - 200 : length])


def _secrets_in_exchange(turn: CompletedTurn) -> list[str]:
    question = turn.previous[-MAX_TEXT_LENGTH:]
    earlier = secrets_in(f"{turn.asked[:MAX_ASKED_LENGTH]}\n{question}")
    return [*earlier, *secrets_in(turn.prompt[:MAX_TEXT_LENGTH], question)]


def _reasoning(turn: CompletedTurn) -> str:
    return turn.reasoning and redact(_head(turn.reasoning, MAX_TEXT_LENGTH), _secrets_in_exchange(turn))


def _thoughts(turn: CompletedTurn, prompt: str) -> tuple[Thought, ...]:
    return read_thoughts(_reasoning(turn), prompt, turn.time) if turn.reasoning else ()


def _boosted(fact: Fact, by_thoughts: float, turn: CompletedTurn) -> Fact:
    """Raises a fact's weight for the model's thoughts, for strong emotion and for a promise to remember."""
    by_emotion = emotions.extra_weight(emotions.estimate(fact.text, turn.time))
    by_promise = PROMISE_WEIGHT * bool(_PROMISE.search(fold_aligned(turn.reply[:_REPLY_START])))
    return replace(fact, weight=round(min(1.0, fact.weight + by_thoughts + by_emotion + by_promise), 2))
