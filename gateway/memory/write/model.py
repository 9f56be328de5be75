"""Asks the optional chat model what to record, correct or forget."""

import json
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from gateway.errors import GatewayError, SettingsError
from gateway.language.chunk import Chunk
from gateway.language.secrets import redact
from gateway.language.sentences import cut
from gateway.language.terms import terms
from gateway.memory.store import Thought
from gateway.memory.store.changes import id_of
from gateway.memory.write.facts import MAX_FACT_LENGTH
from gateway.memory.write.turn import CompletedTurn, Decision, Fact, Priority, Strategy, decide
from gateway.network import http_client
from gateway.resources import load_data
from gateway.settings.memory import ModelSettings

TIMEOUT_SECONDS = 60.0

log = logging.getLogger(__name__)

MAX_SHOWN_LENGTH = 2000
MAX_REASON_LENGTH = 120
MAX_SHOWN_LINES = 10
MAX_CHANGES = 3

_Fraction = Annotated[float, Field(ge=0, le=1)]
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_INSTRUCTIONS = load_data("record")["instructions"]


class ChatModelError(GatewayError):
    """Signals that the model gave no usable answer. Callers fall back to heuristics."""


class Model:
    """Calls a Chat Completions endpoint for background work, blocking until the answer is complete."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings

    def complete(self, instructions: str, text: str) -> str:
        """Returns the model's answer to `text`, without any leading `<think>` section."""
        import httpx2  # slow to import, and few gateways have this model
        from socksio import SOCKSError

        encodable = text.encode("utf-8", "replace").decode()
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": encodable}]
        try:
            # No optional parameters are sent, because reasoning models reject `temperature` and `max_tokens`.
            with http_client(self._settings.url) as client:
                reply = client.post(
                    f"{self._settings.url.rstrip('/')}/chat/completions",
                    json={"model": self._settings.name, "messages": messages},
                    headers=self._headers(),
                    timeout=TIMEOUT_SECONDS,
                )
        except SettingsError as error:
            raise ChatModelError(f"memory.model could not be asked. {error}") from error
        except (httpx2.HTTPError, httpx2.InvalidURL, SOCKSError, UnicodeError) as error:
            # Only the error's type is shown, because the message for an invalid header would contain the key.
            raise ChatModelError(f"memory.model could not be asked ({type(error).__name__}). Check its url.") from error
        if not reply.is_success:
            raise ChatModelError(f"memory.model answered {reply.status_code}. Check its url, name and api_key_env.")
        try:
            return str(reply.json()["choices"][0]["message"]["content"].rpartition("</think>")[2].strip())
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ChatModelError("memory.model did not answer with Chat Completions text. Check its url.") from error

    def _headers(self) -> dict[str, str]:
        # The URL may point to a gateway, which must not inject memory into this request or record it.
        headers = {"x-gateway-bypass": "1"}
        if variable := self._settings.api_key_env:
            if not os.environ.get(variable):
                raise ChatModelError(f"memory.model.api_key_env names {variable}, which is not set. Set it.")
            headers["authorization"] = f"Bearer {os.environ[variable].strip()}"
        return headers


class _Answer(BaseModel):
    remember: bool
    weight: _Fraction = 0.0
    reason: str = "the model's judgement"
    facts: list[_Text] = Field([], max_length=10)
    strategy: Strategy | None = None
    priority: Priority | None = None
    thought_weights: list[_Fraction] = []
    correct: dict[str, _Text] = Field({}, max_length=MAX_CHANGES)
    forget: list[str] = Field([], max_length=MAX_CHANGES)


def judge(
    model: Model, turn: CompletedTurn, thoughts: tuple[Thought, ...], related: Sequence[Chunk]
) -> Decision | None:
    """Returns the model's decision, or None if its answer is unusable. The exchange must already be redacted.

    The model may change only the first few of the `related` lines, which it is shown.
    """
    lines = {id_of(line): line for line in related[:MAX_SHOWN_LINES]}
    shown = {"assistant_before": turn.previous, "user": turn.prompt, "assistant": turn.reply}
    question: dict[str, object] = {role: cut(text, MAX_SHOWN_LENGTH) for role, text in shown.items()}
    question["thoughts"] = [cut(thought.content, MAX_FACT_LENGTH) for thought in thoughts]
    question["memories"] = {id: cut(redact(line.text), MAX_FACT_LENGTH) for id, line in lines.items()}
    try:
        text = model.complete(_INSTRUCTIONS, json.dumps(question, ensure_ascii=False))
        answer = _Answer.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ChatModelError as error:
        log.warning("The rules decide what to record: %s", error)
        return None
    except ValidationError:
        log.warning("The rules decide what to record: memory.model did not answer with the JSON asked for.")
        return None
    texts: dict[str, str | None] = {id: text for id, text in answer.correct.items() if _grounded([text], turn, lines)}
    texts |= dict.fromkeys(answer.forget)
    changes = tuple((lines[id], text) for id, text in texts.items() if id in lines)
    decision = _decision(answer, turn, thoughts)
    return decision and replace(decision, changes=changes)


def _decision(answer: _Answer, turn: CompletedTurn, thoughts: tuple[Thought, ...]) -> Decision | None:
    reason = cut(redact(answer.reason), MAX_REASON_LENGTH)
    if not answer.remember:
        return Decision(False, reason, answer.weight)
    if "weight" not in answer.model_fields_set or not _grounded(answer.facts, turn, {}):
        log.warning("The rules decide what to record: memory.model gave no weight, or no fact that the user stated.")
        return None
    if len(answer.thought_weights) == len(thoughts):
        weighted = zip(thoughts, answer.thought_weights, strict=True)
        thoughts = tuple(replace(thought, weight=weight) for thought, weight in weighted)
    facts = tuple(Fact(cut(redact(text), MAX_FACT_LENGTH), answer.weight, reason) for text in answer.facts)
    default = decide(facts, thoughts)
    return replace(default, strategy=answer.strategy or default.strategy, priority=answer.priority or default.priority)


def _grounded(facts: list[str], turn: CompletedTurn, lines: Mapping[str, Chunk]) -> bool:
    """Returns whether there are facts, and each shares a term with the conversation and invents no number."""
    said = set(terms(f"{turn.previous[-MAX_SHOWN_LENGTH:]} {turn.prompt}"))
    known = said.union(*(terms(line.text) for line in lines.values()))
    for fact in facts:
        stated = set(terms(fact))
        if stated.isdisjoint(said) or any(term.isdigit() and len(term) > 2 for term in stated - known):
            return False
    return bool(facts)
