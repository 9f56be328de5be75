"""The optional decider: a model."""

import json
import logging
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from gateway.memory.compress.cut import cut
from gateway.memory.model import Model, ModelError
from gateway.memory.record.exchange import Decision, Exchange, Fact, Priority, Strategy, decide
from gateway.memory.record.rules import LONGEST_FACT
from gateway.memory.record.secrets import redact
from gateway.memory.record.wording import DATA
from gateway.memory.store import Thought
from gateway.memory.terms import terms

log = logging.getLogger(__name__)

LONGEST_SHOWN = 2000
LONGEST_REASON = 120

_Share = Annotated[float, Field(ge=0, le=1)]


class _Answer(BaseModel):
    remember: bool
    weight: _Share = 0.0
    reason: str = "the model's judgement"
    facts: list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = Field([], max_length=10)
    strategy: Strategy | None = None
    priority: Priority | None = None
    thought_weights: list[_Share] = []


def judge(model: Model, exchange: Exchange, thoughts: tuple[Thought, ...]) -> Decision | None:
    """The model's decision on an exchange that holds no secret, or None where its answer is unusable."""
    shown = {"assistant_before": exchange.previous, "user": exchange.prompt, "assistant": exchange.reply}
    question: dict[str, object] = {role: cut(text, LONGEST_SHOWN) for role, text in shown.items()}
    question["thoughts"] = [cut(thought.content, LONGEST_FACT) for thought in thoughts]
    try:
        text = model.complete(DATA["instructions"], json.dumps(question, ensure_ascii=False))
        answer = _Answer.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ModelError as error:
        log.warning("The rules decide what to record: %s", error)
        return None
    except ValidationError:
        log.warning("The rules decide what to record: memory.model did not answer with the JSON asked for.")
        return None
    return _decision(answer, exchange, thoughts)


def _decision(answer: _Answer, exchange: Exchange, thoughts: tuple[Thought, ...]) -> Decision | None:
    reason = cut(redact(answer.reason), LONGEST_REASON)
    if not answer.remember:
        return Decision(False, reason, answer.weight)
    if "weight" not in answer.model_fields_set or not _grounded(answer.facts, exchange):
        log.warning("The rules decide what to record: memory.model gave no weight, or no fact that the user stated.")
        return None
    if len(answer.thought_weights) == len(thoughts):
        weighted = zip(thoughts, answer.thought_weights, strict=True)
        thoughts = tuple(replace(thought, weight=weight) for thought, weight in weighted)
    facts = tuple(Fact(cut(redact(text), LONGEST_FACT), answer.weight, reason) for text in answer.facts)
    usual = decide(facts, thoughts)
    return replace(usual, strategy=answer.strategy or usual.strategy, priority=answer.priority or usual.priority)


def _grounded(facts: list[str], exchange: Exchange) -> bool:
    """Whether there are facts, each sharing words with what the user said or answered, and no figure is made up."""
    heard = set(terms(f"{exchange.previous[-LONGEST_SHOWN:]} {exchange.prompt}"))
    stated = [set(terms(fact)) for fact in facts]
    return bool(facts) and all(
        each & heard and all(t in heard for t in each if t.isdigit() and len(t) > 2) for each in stated
    )
