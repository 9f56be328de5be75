"""Estimates emotion changes from what the user says of their own, present feelings. In doubt, there is none."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence

from gateway.language.prompt import as_typed, read
from gateway.language.sentences import clauses, cut, without_quotations
from gateway.language.terms import HAN, terms, words
from gateway.language.traits import FEELINGS, derive
from gateway.memory.store import EmotionChange
from gateway.resources import listed, load_data, patterns

HAPPINESS = "happiness"
CALM = 0.5
"""This is the happiness assumed before a turn. Every other feeling starts at 0."""
STRONG_CHANGE = 1.0
STRONG_CHANGE_WEIGHT = 0.2
MAX_TRIGGER_LENGTH = 60

_DATA = load_data("record")
_PLEASANT = frozenset(listed(_DATA["pleasant_feelings"]))
_IMPERSONAL = frozenset(listed(_DATA["impersonal_feelings"]))
_PATTERNS = patterns(_DATA["feelings"])
_BUT = re.compile(r"\bbut\b|但是?|不[过過]|可是")
_TURN = re.compile(rf"({_BUT.pattern}|[:!—–])")
_NEEDLESS_SPACE = re.compile(rf" (?=[{HAN},;:!.。])|(?<=[{HAN}]) ")
_MAX_LEAD_LENGTH = 80


def estimate(text: str, time: dt.datetime) -> tuple[EmotionChange, ...]:
    """Returns the emotion change that a text expresses, if any. Mixed feelings give none.

    Its trigger is the sentence that voices the feeling, up to any "but".
    """
    felt = [(sentence, *found) for sentence in _sentences(text) for found in _own_feelings(sentence)]
    feelings = list(dict.fromkeys(feeling for _, feeling, _ in felt))
    signs = {1 if feeling in _PLEASANT else -1 for feeling in feelings}
    if len(signs) != 1:
        return ()
    strength = derive(", ".join(dict.fromkeys(clause for _, _, clause in felt))).emotion
    before = {HAPPINESS: CALM, **dict.fromkeys(feelings, 0.0)}
    after = {HAPPINESS: round(CALM + CALM * signs.pop() * strength, 2), **dict.fromkeys(feelings, strength)}
    sentence = felt[0][0]
    voiced = next((part for part in _BUT.split(sentence) if any(_own_feelings(part))), sentence)
    trigger = cut(voiced.strip(" ,，"), MAX_TRIGGER_LENGTH)
    return (EmotionChange(trigger, before, after, f"the user voiced {' and '.join(feelings)}", time),)


def sentences_about(prompt: str, facts: Sequence[str]) -> list[str]:
    """Returns the part of the prompt that is about each fact.

    A sentence belongs to the fact that it states. Any other, such as "I'm so glad", goes with the sentence before it.
    """
    fact_terms = [set(terms(fact)) for fact in facts]
    parts: list[list[str]] = [[] for _ in facts]
    current = min(range(len(facts)), key=lambda number: prompt.find(facts[number]))
    for sentence in _sentences(prompt):
        own = set(terms(sentence))
        shares = [len(own & each) / max(1, min(len(own), len(each))) for each in fact_terms]
        if max(shares) > 0.5:
            current = shares.index(max(shares))
        parts[current].append(sentence)
    return ["\n".join(part) for part in parts]


def _sentences(text: str) -> list[str]:
    return [as_typed([part for part in parts if not part.asks]) for parts in read(text).sentences]


def _own_feelings(sentence: str) -> Iterator[tuple[str, str]]:
    """Yields each feeling that the user has now, with the clause that voices it."""
    earlier = ""
    for clause in clauses(without_quotations(sentence)):
        # The patterns expect one space between English words, and none beside Chinese or punctuation.
        spaced = _NEEDLESS_SPACE.sub("", " ".join(words(clause)))
        for part in _TURN.split(spaced):
            said = words(part)
            for feeling in dict.fromkeys(FEELINGS.labels(said)):
                for phrase in set(FEELINGS.phrases(said, feeling)) - _IMPERSONAL:
                    lead, found, rest = part.strip(" ,;.。").partition(phrase)
                    if found and _is_users(earlier, lead) and not _PATTERNS["not_now"].match(rest):
                        yield feeling, part
            earlier += f"{part} "


def _is_users(earlier: str, lead: str) -> bool:
    """Returns whether a feeling is the user's, from the `earlier` clauses and from the `lead` in its own clause."""
    if len(lead) > _MAX_LEAD_LENGTH or _PATTERNS["reported"].search(earlier + lead):
        return False
    if _PATTERNS["own"].search(lead) or _PATTERNS["exclaimed"].match(lead):
        return True
    if not _PATTERNS["bare"].match(lead):
        return False
    return not (_PATTERNS["someone_else"].search(earlier) or derive(earlier).people)


def extra_weight(changes: Sequence[EmotionChange]) -> float:
    """Returns the weight that a strong emotion change adds to a decision."""
    return STRONG_CHANGE_WEIGHT if any(change.total >= STRONG_CHANGE for change in changes) else 0.0


def happiness(changes: Sequence[EmotionChange]) -> float:
    """Returns the net change in happiness, from -1 to 1. An agent may also call it "happy" or "joy"."""
    net = 0.0
    for change in changes:
        net += next((change.changes[name] for name in (HAPPINESS, "happy", "joy") if name in change.changes), 0.0)
    return round(max(-1.0, min(1.0, net)), 2)
