"""Finds the whole sentences of a prompt that state a lasting fact, with a trained classifier.

It reads a statement's wording and, if a bundled embedding model is loaded, its meaning.
"""

import logging
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.language.prompt import MAX_CLAUSE_LENGTH, Clause, as_typed, read
from gateway.language.secrets import REDACTED
from gateway.language.terms import HAN, fold, fold_aligned
from gateway.memory.index.classifier import Features, hashed, hashed_group, load, load_for
from gateway.memory.index.encoder import EmbeddingError, Encoder, direction
from gateway.memory.index.kind import stated_kind
from gateway.memory.write.turn import HIGH_WEIGHT, Fact
from gateway.resources import load_data, patterns

log = logging.getLogger(__name__)

JOB = "record"
MAX_FACT_LENGTH = 600
CERTAIN = 4.0
"""If the wording's log-odds are this far from 0, the statement is not embedded."""
COSTLY_TO_MISS = 2.0
"""This is added to the log-odds of a statement that is worded as a standing rule or a fact of safety."""
EVEN_WEIGHT, SURE_WEIGHT = 0.55, 0.75
"""A fact's weight runs between these as its probability runs from a half to 1."""
KEYWORD_WEIGHT = 0.6
REMARK_WEIGHT = 0.3
"""This is too low by itself: a strong feeling, a thought or a promise must add to it."""

_DATA = load_data("record")
_CLASSES = patterns(_DATA["classes"])
_PATTERNS = patterns(_DATA["statements"])
_TOKEN = re.compile(rf"[a-z]+|\d+|[{HAN},]")
_HAN = re.compile(f"[{HAN}]")
_STEM_LENGTH = 5
_SORTS = {
    "decision": ("a decision", "decision"),
    "change in life": ("a change in life", "event"),
    "taste": ("a preference", "preference"),
    "habit": ("a habit", "fact"),
    "own kin": ("a fact about someone close", "fact"),
    "attribute": ("a personal detail", "fact"),
}
"""Gives a fact's reason and type by the first of these classes that it has a word of."""


@dataclass(frozen=True, slots=True)
class Statement:
    """Holds one sentence of the user's, and what it states."""

    text: str
    normalised: str
    """Holds the clauses that are not questions, commands, suppositions or secrets."""
    stands_alone: bool
    """Says whether the whole sentence is stated, and needs no other to be understood."""
    has_task: bool
    """Says whether the prompt also asks for something, since the statement may then be only background."""

    @property
    def is_chinese(self) -> bool:
        return bool(_HAN.search(self.normalised))


def lasting_facts(prompt: str, keywords: Sequence[str], encoder: Encoder | None = None) -> list[Fact]:
    """Returns each sentence that may be worth recording, with its weight. The caller applies the threshold."""
    weighed = (_weighed(each, keywords, encoder) for each in statements(prompt) if each.stands_alone)
    return [fact for fact in weighed if fact]


def may_hold_facts(prompt: str, keywords: Sequence[str]) -> bool:
    """Returns False if `lasting_facts` would find none with any encoder. It embeds nothing."""
    whole = (each for each in statements(prompt) if each.stands_alone)
    return any(_log_odds(each, None) > -CERTAIN or _weighed(each, keywords, None) for each in whole)


def statements(prompt: str) -> list[Statement]:
    """Returns a statement for each of the user's own sentences that states anything."""
    reading = read(prompt)
    found = []
    for sentence in reading.sentences:
        text, stated = as_typed(sentence), _stated(sentence)
        if normalised := ", ".join(filter(None, (clause.normalised for clause in stated))):
            is_whole = len(stated) == len(sentence) and len(text) <= MAX_FACT_LENGTH
            stands_alone = is_whole and not _PATTERNS["points"].search(normalised)
            found.append(Statement(text, normalised, stands_alone, reading.has_task))
    return found


def shape(statement: Statement) -> Features:
    """Returns the features that every classifier reads: word classes and kinds, alone and by language and task."""
    names = [name for name, words in _CLASSES.items() if words.search(statement.normalised)]
    names += [f"{stated_kind(statement.text, lasting=lasting)} {lasting}" for lasting in (False, True)]
    setting = f"shape {statement.has_task} {statement.is_chinese}"
    return hashed("shape", names, 0.4) + hashed(setting, names, 0.25)


def wording(statement: Statement) -> Features:
    """Returns the statement's runs of one to three words as features. Each Chinese character counts as a word."""
    tokens = ["0" if token.isdigit() else token[:_STEM_LENGTH] for token in _TOKEN.findall(statement.normalised)]
    marked = ["^", *tokens, "$"]
    features: Features = []
    for size in (1, 2, 3):
        runs = [" ".join(marked[at : at + size]) for at in range(len(marked) - size + 1)]
        features += hashed_group("run", runs, 1.0)
    return features


def _stated(sentence: Sequence[Clause]) -> list[Clause]:
    """Returns the clauses that state something. The only command that does is a rule."""
    stated = []
    for clause in sentence:
        is_for_now = _PATTERNS["for_now"].search(fold_aligned(clause.text[:MAX_CLAUSE_LENGTH]).strip())
        if is_for_now or _PATTERNS["supposes"].search(clause.normalised):
            break
        is_task = clause.commands and stated_kind(clause.text.strip(), lasting=True) != "rule"
        if not (clause.asks or is_task or REDACTED in clause.text):
            stated.append(clause)
    return stated


def _weighed(statement: Statement, keywords: Sequence[str], encoder: Encoder | None) -> Fact | None:
    text = statement.text
    odds = _log_odds(statement, encoder)
    if stated_kind(text, lasting=False) != "reference":
        odds += COSTLY_TO_MISS
    fact = _accepted(statement, odds) if odds >= 0 else None
    if any(fold(keyword) in fold(text) for keyword in keywords if keyword):
        return fact if fact and fact.weight > KEYWORD_WEIGHT else Fact(text, KEYWORD_WEIGHT, "a keyword")
    if not fact and _PATTERNS["remark"].search(statement.normalised):
        return Fact(text, REMARK_WEIGHT, "a remark about the user")
    return fact


def _accepted(statement: Statement, odds: float) -> Fact:
    """Returns a statement as a fact. Health and rules weigh most, and any other fact weighs by its probability."""
    text = statement.text
    kind = stated_kind(text, lasting=True)
    if kind == "safety" or _CLASSES["ailment"].search(statement.normalised):
        return Fact(text, HIGH_WEIGHT, "a fact of health", "fact")
    if kind == "rule":
        return Fact(text, HIGH_WEIGHT, "a standing instruction", "preference")
    weight = round(EVEN_WEIGHT + (SURE_WEIGHT - EVEN_WEIGHT) * math.tanh(odds / 2), 2)
    if _CLASSES["later"].search(statement.normalised) and _CLASSES["wish"].search(statement.normalised):
        return Fact(text, weight, "a plan with a date", "plan")
    for name, (reason, type_) in _SORTS.items():
        if _CLASSES[name].search(statement.normalised):
            return Fact(text, weight, reason, type_)
    return Fact(text, weight, "a fact said in passing")


def _log_odds(statement: Statement, encoder: Encoder | None) -> float:
    """Returns a number that is above 0 if the statement is more likely a lasting fact than not."""
    features = shape(statement)
    by_wording = float(load(JOB).of_features(features + wording(statement))[0])
    if not encoder or abs(by_wording) >= CERTAIN or (statement.is_chinese and not encoder.reads_chinese):
        return by_wording
    classifier = load_for(JOB, encoder)
    if not classifier:
        return by_wording
    try:
        vector = direction(encoder.passages([statement.normalised])[0])
    except EmbeddingError as error:
        log.warning("%s. What to record is decided by wording alone.", str(error).rstrip("."))
        return by_wording
    by_meaning = classifier.of_features(features) + classifier.of_vectors(vector[None])[0]
    return (by_wording + float(by_meaning[0])) / 2
