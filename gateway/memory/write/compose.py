"""Builds memories from a decision, with as much context as the decision's strategy keeps."""

import datetime as dt
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gateway.digest import digest
from gateway.language.secrets import redact
from gateway.language.sentences import cut, sentences
from gateway.language.terms import fold_aligned, terms
from gateway.language.traits import derive
from gateway.memory.store import EmotionChange, Memory, Thought
from gateway.memory.store.memory import ThoughtType
from gateway.memory.write import emotions
from gateway.memory.write.turn import CompletedTurn, Decision, Fact, Note
from gateway.resources import load_data, patterns

MAX_THOUGHTS = 12
BASE_WEIGHT = 0.1
RELATED_WEIGHT = 0.4
"""This is multiplied by the fraction of the prompt's terms that the thought contains."""
IMPORTANT_WEIGHT = 0.3
LONG_WEIGHT = 0.2
"""A thought gets all of this weight at `LONG_THOUGHT` characters."""
LONG_THOUGHT = 200
IMPORTANT_THOUGHT = 0.7

_CUES = patterns(load_data("record")["thoughts"])
_PARAGRAPH = re.compile(r"\n\s*\n")

BRIEF_LENGTH = 200
REQUESTED_IMPORTANCE = 0.8
RECALLED = "[recalled]"
"""In a memory's context, this replaces a sentence that only repeats another memory."""
_REPEATED_SHARE = 0.8


def read_thoughts(reasoning: str, prompt: str, time: dt.datetime) -> tuple[Thought, ...]:
    """Splits reasoning into paragraphs, or into sentences if there is only one, and keeps the heaviest in order."""
    steps = [step.strip() for step in _PARAGRAPH.split(reasoning) if step.strip()]
    topic = set(terms(prompt)) if steps else set()
    if len(steps) <= 1:
        steps = sentences(reasoning)
    thoughts = [_thought(step, topic, time) for step in dict.fromkeys(steps)]
    heaviest = set(sorted(thoughts, key=lambda thought: -thought.weight)[:MAX_THOUGHTS])
    return tuple(thought for thought in thoughts if thought in heaviest)


def extra_weight(thoughts: Sequence[Thought]) -> float:
    """Returns the weight that thoughts add to a decision.

    Length adds little, as models also think long about trivia.
    """
    if any(_CUES["worth_keeping"].search(fold_aligned(thought.content)) for thought in thoughts):
        return 0.3
    if any(thought.weight >= IMPORTANT_THOUGHT for thought in thoughts):
        return 0.1
    return 0.05 if any(len(thought.content) >= LONG_THOUGHT for thought in thoughts) else 0.0


def _thought(content: str, topic: set[str], time: dt.datetime) -> Thought:
    folded = fold_aligned(content)
    weight = (
        BASE_WEIGHT
        + RELATED_WEIGHT * len(topic.intersection(terms(content))) / max(1, len(topic))
        + IMPORTANT_WEIGHT * any(_CUES[name].search(folded) for name in ("important", "worth_keeping"))
        + LONG_WEIGHT * min(1.0, len(content) / LONG_THOUGHT)
    )
    kinds: tuple[ThoughtType, ...] = ("analysis", "planning")
    kind: ThoughtType = next((each for each in kinds if _CUES[each].search(folded)), "reasoning")
    return Thought(content, round(weight, 2), kind, time=time)


def from_fact(fact: Fact, time: dt.datetime) -> Memory:
    """Returns a memory of the fact alone, with no context."""
    traits, felt = derive(fact.text), emotions.estimate(fact.text, time)
    type_ = fact.type or traits.type
    if not fact.type and type_ == "feeling" and not felt:  # the feeling is someone else's, or is past
        type_ = "fact"
    memory = Memory(
        time=time.replace(microsecond=time.microsecond // 1000 * 1000),
        text=fact.text,
        type=type_,
        importance=max(traits.importance, round(REQUESTED_IMPORTANCE * fact.weight, 2)),
        people=traits.people,
        reason=fact.reason,
    )
    return _with_feelings(memory, felt)


def from_exchange(decision: Decision, turn: CompletedTurn) -> list[Memory]:
    """Returns one memory per fact, highest weight first. The first holds the context, and the others link to it."""
    memories = [from_fact(fact, turn.time) for fact in sorted(decision.facts, key=lambda fact: -fact.weight)]
    if turn.id:
        memories = [
            replace(memory, id=digest(turn.id, str(at))[: len(memory.id)]) for at, memory in enumerate(memories)
        ]
    said = emotions.sentences_about(turn.prompt, [memory.text for memory in memories])
    for at, (memory, part) in enumerate(zip(memories, said, strict=True)):
        felt = emotions.estimate(memory.text, memory.time) or emotions.estimate(part, memory.time)
        memories[at] = _with_emotions(memory, felt)
    first, *others = memories
    if decision.strategy != "minimal" and turn.keeps_context:
        first = _with_context(first, decision, turn)
    return [first, *(replace(memory, links=(first.id,)) for memory in others)]


def from_note(decision: Decision, note: Note) -> Memory:
    """Builds a memory from an agent's note. The text is kept whole, because the agent has already summarised it."""
    memory = from_fact(decision.facts[0], note.time)
    drive = redact(max(note.drives, key=note.drives.__getitem__, default=""))
    thoughts = tuple(_clean_thought(thought, drive, memory.time) for thought in note.thoughts)
    changes = tuple(_clean_change(change, memory) for change in note.emotion_changes)
    memory = replace(memory, drive=drive, situation=redact(note.purpose), action="recorded a note", thoughts=thoughts)
    if note.importance is not None:
        memory = replace(memory, importance=note.importance)
    return _with_emotions(memory, changes or emotions.estimate(memory.text, memory.time))


def _with_emotions(memory: Memory, changes: tuple[EmotionChange, ...]) -> Memory:
    return replace(_with_feelings(memory, changes), emotion_changes=changes, happiness=emotions.happiness(changes))


def _with_feelings(memory: Memory, changes: tuple[EmotionChange, ...]) -> Memory:
    deltas = [delta for change in changes for delta in change.changes.items()]
    risen = (name for name, delta in deltas if delta > 0 and name != emotions.HAPPINESS)
    return replace(
        memory,
        feelings=tuple(dict.fromkeys([*memory.feelings, *risen])),
        emotion=max([memory.emotion, *(abs(delta) for _, delta in deltas)]),
    )


def _with_context(memory: Memory, decision: Decision, turn: CompletedTurn) -> Memory:
    injected = [memory_terms for text in turn.injected if (memory_terms := set(terms(text)))]
    reply = _without_recalled(turn.reply, injected)
    thoughts = tuple(replace(each, content=_without_recalled(each.content, injected)) for each in decision.thoughts)
    prompt = "" if turn.prompt.strip() == memory.text else turn.prompt.strip()
    memory = replace(memory, action=f"replied to {turn.listener or 'the user'}")
    if decision.strategy == "brief":
        heaviest = sorted(thoughts, key=lambda thought: -thought.weight)[:1]
        room = BRIEF_LENGTH // max(1, bool(prompt) + bool(reply) + len(heaviest))
        kept = tuple(replace(thought, content=cut(thought.content, room)) for thought in heaviest)
        return replace(memory, situation=cut(prompt, room), outcome=cut(reply, room), thoughts=kept)
    situation = "\n\n".join(filter(None, [cut(_without_recalled(turn.previous, injected), 5 * BRIEF_LENGTH), prompt]))
    opening = cut(next(iter(sentences(reply[: 2 * BRIEF_LENGTH])), ""), BRIEF_LENGTH)
    outcome = "" if opening == reply.strip() else opening
    return replace(
        memory, situation=situation, outcome=outcome, output=reply, output_type=_output_type(reply), thoughts=thoughts
    )


def _without_recalled(text: str, injected: Sequence[set[str]]) -> str:
    """Replaces the sentences that repeat an injected memory, since a copy would survive its correction or purge."""
    if not injected:
        return text
    lines = text.split("\n")
    for index, line in enumerate(lines):
        for sentence in sentences(line):
            said = set(terms(sentence))
            if any(len(each & said) >= _REPEATED_SHARE * len(each) for each in injected):
                lines[index] = lines[index].replace(sentence, RECALLED, 1)
    return "\n".join(lines)


def _output_type(output: str) -> str:
    text = output.strip()
    if text[:1] + text[-1:] in ("{}", "[]") and text != RECALLED:
        return "json"
    return "code" if "```" in text else "text"


def _clean_thought(thought: Thought, drive: str, time: dt.datetime) -> Thought:
    return replace(
        thought, content=redact(thought.content), drive=redact(thought.drive) or drive, time=thought.time or time
    )


def _clean_change(change: EmotionChange, memory: Memory) -> EmotionChange:
    def clean(state: Mapping[str, float]) -> dict[str, float]:
        return {redact(name): value for name, value in state.items()}

    trigger = redact(change.trigger) or cut(memory.text, emotions.MAX_TRIGGER_LENGTH)
    return EmotionChange(
        trigger, clean(change.before), clean(change.after), redact(change.reason), change.time or memory.time
    )
