"""Decides whether a turn or a note is worth remembering. It reads and writes no files."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from gateway.memory.embeddings.encoder import Encoder
from gateway.memory.llm import Model
from gateway.memory.record import emotions
from gateway.memory.record.heuristics import lasting_facts, may_hold_facts
from gateway.memory.record.judge import judge
from gateway.memory.record.request import is_only_secret, is_small_talk, may_request, requested
from gateway.memory.record.secrets import REDACTED, redact, secrets_in
from gateway.memory.record.thoughts import extra_weight, read_thoughts
from gateway.memory.record.turn import CompletedTurn, Decision, Fact, Note, decide
from gateway.memory.record.wording import DATA, MACHINE, REFUSAL, fold_aligned, pattern
from gateway.memory.store import Thought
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
_PROMISE = pattern(DATA["promise"])
_INJECTED = re.compile(r"<(memory|proactive_recall|system-reminder)\b[^<>]{0,200}>.*?(?:</\1>|\Z)", re.DOTALL)
_LAST_WORD = re.compile(r"[!-~]{1,200}\Z")


class Decider:
    """Decides by rules, or with a model if one is configured.

    `fullness` returns how full the store is, from 0 to 1. `encoder` returns the embedding model, if one is loaded.
    """

    def __init__(
        self,
        settings: MemorySettings,
        fullness: Callable[[], float],
        encoder: Callable[[], Encoder | None] = lambda: None,
    ) -> None:
        self._encoder = encoder
        self._settings = settings
        self._fullness = fullness
        self._model = Model(settings.model) if settings.model else None

    def may_record(self, turn: CompletedTurn) -> bool:
        """Returns False if `on_exchange` would certainly keep nothing. It calls no model."""
        prompt = _own_words(turn.prompt)
        if _ruled_out(prompt):
            return False
        previous = redact(turn.previous[-MAX_TEXT_LENGTH:])
        return bool(
            self._model or requested(prompt, previous) or may_hold_facts(prompt, previous, self._settings.keywords)
        )

    def on_exchange(self, turn: CompletedTurn) -> Decision:
        prompt = _own_words(turn.prompt)
        if reason := _ruled_out(prompt):
            return Decision(False, reason)
        previous = redact(turn.previous[-MAX_TEXT_LENGTH:])
        if wanted := requested(prompt, previous):
            return self._on_request(turn, prompt, wanted)
        if self._model and (judged := judge(self._model, cleaned(turn), _thoughts(turn, prompt))):
            facts = tuple(fact for fact in judged.facts if not is_only_secret(fact.text))
            passes = bool(facts) and self._passes(judged.weight)
            return replace(judged, remember=passes, facts=facts if passes else ())
        return self._by_rules(turn, prompt, previous)

    def on_note(self, note: Note) -> Decision:
        text = redact(note.text).strip()
        if is_small_talk(text) or MACHINE.search(text) or _INJECTED.search(text):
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
        found += lasting_facts(text, "", self._settings.keywords)
        best = replace(max(found, key=lambda fact: fact.weight), text=text)
        return (
            decide((best,), note.thoughts) if self._passes(best.weight) else Decision(False, "too slight", best.weight)
        )

    def _on_request(self, turn: CompletedTurn, prompt: str, wanted: list[str]) -> Decision:
        facts = [Fact(text, 1.0, REQUEST) for text in wanted if text and not is_only_secret(text)]
        if not facts:
            return Decision(False, "a secret" if any(wanted) else "a request with nothing to keep")
        for fact in lasting_facts(prompt, "", self._settings.keywords) if "\n" in prompt else ():
            if (
                self._passes(fact.weight)
                and not requested(fact.text, "")
                and all(fact.text not in text for text in wanted)
            ):
                facts.append(fact)
        return decide(tuple(facts), _thoughts(turn, prompt))

    def _by_rules(self, turn: CompletedTurn, prompt: str, previous: str) -> Decision:
        facts = lasting_facts(prompt, previous, self._settings.keywords, self._encoder())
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


def _ruled_out(prompt: str) -> str:
    """Returns why nothing may be recorded from a prompt, or an empty string."""
    if MACHINE.search(prompt):
        return "not a person's words"
    if is_small_talk(prompt):
        return "small talk"
    return "the user asked that it not be kept" if REFUSAL.search(fold_aligned(prompt)) else ""


def may_be_request(prompt: str) -> bool:
    """Returns False for most prompts that do not ask to remember. Its cost is small, and bounded."""
    half = MAX_TEXT_LENGTH // 2
    return may_request(prompt if len(prompt) <= MAX_TEXT_LENGTH else f"{prompt[:half]}\n{prompt[-half:]}")


def requested_texts(prompt: str, previous: str) -> list[str]:
    """Returns what each request to remember in a prompt asks to keep, without its secrets."""
    return requested(_own_words(prompt), redact(previous[-MAX_TEXT_LENGTH:])) if may_be_request(prompt) else []


def is_request(turn: CompletedTurn) -> bool:
    """Returns whether a turn asks to remember something, and may be recorded."""
    return any(requested_texts(turn.prompt, turn.previous)) and not _ruled_out(_own_words(turn.prompt))


def why_declined(prompt: str, wanted: Sequence[str]) -> str:
    """Returns why the `wanted` texts of a prompt will not be recorded in full, or an empty string if they will."""
    words = _own_words(prompt)
    if MACHINE.search(words):
        return "the message reads like a program's own text"
    if REFUSAL.search(fold_aligned(words)):
        return "the same message also asks not to be recorded"
    if any(REDACTED in text for text in wanted):
        return "passwords, keys and card numbers are never stored"
    if any(_CUT in text for text in wanted):
        return f"only {MAX_TEXT_LENGTH:,} characters of a message are read"
    return "" if all(wanted) else "it does not say what to remember"


def storable(turn: CompletedTurn) -> CompletedTurn:
    """Returns all that a decision needs of the exchange, truncated and with secrets redacted."""
    secrets = _secrets_in_exchange(turn)
    injected = tuple(redact(text, secrets) for text in turn.injected)
    return replace(cleaned(turn), reasoning=_reasoning(turn), injected=injected)


def cleaned(turn: CompletedTurn) -> CompletedTurn:
    """Returns the exchange truncated and with secrets redacted, so that it can be stored or shown to a model."""
    prompt, secrets = _own_words(turn.prompt), _secrets_in_exchange(turn)
    return replace(
        turn,
        prompt=prompt,
        reply=redact(_head(turn.reply, MAX_OUTPUT_LENGTH), secrets),
        reasoning="",
        previous=redact(turn.previous[-MAX_TEXT_LENGTH:], secrets),
        asked=redact(_head(turn.asked, MAX_ASKED_LENGTH), secrets),
        listener=turn.listener and redact(turn.listener),
    )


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
    return secrets_in(
        f"{turn.asked[:MAX_ASKED_LENGTH]}\n{turn.previous[-MAX_TEXT_LENGTH:]}\n{turn.prompt[:MAX_TEXT_LENGTH]}"
    )


def _reasoning(turn: CompletedTurn) -> str:
    return turn.reasoning and redact(_head(turn.reasoning, MAX_TEXT_LENGTH), _secrets_in_exchange(turn))


def _thoughts(turn: CompletedTurn, prompt: str) -> tuple[Thought, ...]:
    return read_thoughts(_reasoning(turn), prompt, turn.time) if turn.reasoning else ()


def _boosted(fact: Fact, by_thoughts: float, turn: CompletedTurn) -> Fact:
    """Raises a fact's weight for the model's thoughts, for strong emotion and for a promise to remember."""
    by_emotion = emotions.extra_weight(emotions.estimate(fact.text, turn.time))
    by_promise = PROMISE_WEIGHT * bool(_PROMISE.search(fold_aligned(turn.reply[:_REPLY_START])))
    return replace(fact, weight=round(min(1.0, fact.weight + by_thoughts + by_emotion + by_promise), 2))
