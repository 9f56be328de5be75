"""Finds the whole sentences of a prompt that state a lasting fact, by their cues and by the trained classifier.

One linear head reads the wording. If a bundled embedding model is loaded, a second reads the meaning.
"""

import logging
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gateway.language.prompt import (
    DATA,
    MAX_CLAUSE_LENGTH,
    PASTED_LENGTH,
    Clause,
    fold_aligned,
    join_clauses,
    own_sentences,
    pattern,
)
from gateway.language.secrets import REDACTED
from gateway.language.terms import HAN, fold
from gateway.memory.index.encoder import EmbeddingError, Encoder, direction
from gateway.memory.index.judge import MODELS
from gateway.memory.write.turn import HIGH_WEIGHT, MEDIUM_WEIGHT, Fact
from gateway.resources import DATA as DATA_FOLDER

KEYWORD = "a keyword"
KEYWORD_WEIGHT = 0.6
INTRODUCTION_WEIGHT = 0.6

log = logging.getLogger(__name__)

WEIGHTS = DATA_FOLDER / "record_heads.npz"
WORDING = "wording"
BUCKETS = 1 << 16
"""Features hash into this many columns."""
CERTAIN = 4.0
"""If the wording's log-odds are this far from 0, the statement is not embedded."""

Features = dict[int, float]

_TOKEN = re.compile(rf"[a-z]+|\d+|[{HAN},]")
_STEM_LENGTH = 5
_CLASSES = {name: pattern(source) for name, source in DATA["classes"].items()}

EXTRA_CUE_WEIGHT = 0.05
IN_PASSING_WEIGHT = 0.55
"""This is the least weight of a statement that the classifier takes for a lasting fact."""
UNLIKELY_WEIGHT = 0.3
"""This is the most weight of a statement that the classifier rejects."""
REJECTED_BELOW = -1.0
"""A cue stands unless the classifier's log-odds are under this."""
MAX_FACT_LENGTH = 600


@dataclass(frozen=True, slots=True)
class Statement:
    """Holds one sentence of the user's, and what it states."""

    clauses: list[Clause]
    stated: list[Clause]
    """Holds the clauses that are not questions, commands, suppositions or secrets. There may be none."""
    cues: list[Fact]
    has_task: bool
    """Says whether the prompt also asks for something, since the statement may then be only background."""

    @property
    def stands_alone(self) -> bool:
        """Returns whether the whole sentence is stated, and needs no other to be understood."""
        return self.stated == self.clauses and not _POINTS.search(self.normalised)

    @property
    def normalised(self) -> str:
        return ", ".join(filter(None, (part.normalised for part in self.stated)))


@dataclass(frozen=True, slots=True)
class _Cue:
    """Describes one kind of wording that signals a lasting fact."""

    reason: str
    type: str | None
    weight: float
    beside_a_task: float
    """This weight applies if the prompt also asks for something, since the clause may then be only background."""
    pattern: re.Pattern[str]
    unless: re.Pattern[str]


def _cue(entry: dict[str, Any], *, chinese: bool) -> _Cue:
    """Compiles a cue. ASCII text can skip the Chinese patterns, which halves the cost of matching."""
    sources = [source for source in entry["patterns"] if chinese or not _HAN.search(source)]
    weight, unless = entry["weight"], pattern(entry.get("unless", "(?!)"))
    return _Cue(
        entry["reason"], entry.get("type"), weight, entry.get("beside_a_task", weight), pattern(sources), unless
    )


# Only a capital letter distinguishes a name from an adjective, so this pattern runs on the original text.
_INTRODUCES = re.compile(r" ?I(?:['’]m| am) [A-Z][a-z]+(?: [A-Z][a-z]+)?(?: by the way| btw)?[,.!]?\Z")
_HAN = re.compile(f"[{HAN}]")
_ALL_CUES, _ENGLISH_CUES = ([_cue(entry, chinese=chinese) for entry in DATA["cues"]] for chinese in (True, False))
_DOUBTS = [(doubt["weight"], pattern(doubt["pattern"])) for doubt in DATA["doubts"]]
_POINTS = pattern(DATA["points"])
_WANTS = pattern(DATA["wants"])
_SUPPOSES = pattern(DATA["supposes"])
_FOR_NOW = pattern(DATA["for_now"])


def read_statements(prompt: str, keywords: Sequence[str] = ()) -> list[Statement]:
    """Returns a statement for each of the user's own sentences."""
    sentences = list(own_sentences(prompt))
    has_task = len(prompt) > PASTED_LENGTH or any(
        part.asks or part.commands or _WANTS.search(part.normalised) for parts in sentences for part in parts
    )
    return [_statement(parts, keywords, has_task=has_task) for parts in sentences]


def _statement(parts: list[Clause], keywords: Sequence[str], *, has_task: bool) -> Statement:
    found: list[Fact] = []
    stated: list[Clause] = []
    is_for_now = any(map(_is_for_now, parts))
    for part in takewhile(lambda part: not (_SUPPOSES.search(part.normalised) or _is_for_now(part)), parts):
        if part.asks or REDACTED in part.text:
            continue
        cues = _cues_in(part, keywords, has_task=has_task)
        if not (is_for_now and any(cue.reason == DATA["cue_in_commands"] for cue in cues)):
            found += cues
            stated += [part] if cues or not part.commands else []
    return Statement(parts, stated, found, has_task)


def _is_for_now(part: Clause) -> bool:
    return bool(_FOR_NOW.search(fold_aligned(part.text[:MAX_CLAUSE_LENGTH]).strip()))


def _cues_in(part: Clause, keywords: Sequence[str], *, has_task: bool) -> list[Fact]:
    normalised = part.normalised
    found = [
        Fact(part.text, cue.beside_a_task if has_task else cue.weight, cue.reason, cue.type)
        for cue in (_ENGLISH_CUES if normalised.isascii() else _ALL_CUES)
        if (not part.commands or cue.reason == DATA["cue_in_commands"])
        and cue.pattern.search(normalised)
        and not cue.unless.search(normalised)
    ]
    if not part.commands and any(fold(keyword) in normalised for keyword in keywords if keyword):
        found.append(Fact(part.text, KEYWORD_WEIGHT, KEYWORD))
    if _INTRODUCES.match(part.text):
        found.append(Fact(part.text, INTRODUCTION_WEIGHT, "who the user is", "fact"))
    doubt = sum(weight for weight, doubt in _DOUBTS if doubt.search(normalised)) if found else 0
    return [replace(fact, weight=fact.weight - doubt) for fact in found if fact.weight > doubt]


def log_odds(statement: Statement, encoder: Encoder | None) -> float:
    """Returns a number that is above 0 if the statement is more likely a lasting fact than not."""
    heads = _heads()
    by_wording = _sum(heads[WORDING], shape(statement) | wording(statement))
    name = next((name for name, model in MODELS.items() if encoder and encoder.name.startswith(f"{model}:")), None)
    if not (encoder and name and can_read(encoder, statement)) or abs(by_wording) >= CERTAIN:
        return by_wording
    try:
        vector = direction(encoder.passages([statement.normalised])[0])
    except EmbeddingError as error:
        log.warning("%s. What to record is decided by wording alone.", str(error).rstrip("."))
        return by_wording
    by_meaning = _sum(heads[name], shape(statement)) + float(heads[name][BUCKETS:] @ vector)
    return (by_wording + by_meaning) / 2


def can_read(encoder: Encoder, statement: Statement) -> bool:
    """Returns whether the encoder understands the statement's language."""
    return encoder.reads_chinese or not _HAN.search(statement.normalised)


def shape(statement: Statement) -> Features:
    """Returns the features that both heads read: cues and word classes, alone and by language and task."""
    text = statement.normalised
    names = [
        "bias",
        *dict.fromkeys(f"cue {cue.reason} {cue.weight >= 0.5}" for cue in statement.cues),
        *(name for name, words in _CLASSES.items() if words.search(text)),
    ]
    setting = f"{statement.has_task} {bool(_HAN.search(text))}"
    return _hashed("shape", names, 0.4) | _hashed(f"shape {setting}", names, 0.25)


def wording(statement: Statement) -> Features:
    """Returns the statement's word n-grams as features. Each Chinese character counts as a word."""
    tokens = ["0" if token.isdigit() else token[:_STEM_LENGTH] for token in _TOKEN.findall(statement.normalised)]
    marked, found = ["^", *tokens, "$"], Features()
    for size in (1, 2, 3):
        runs = list(dict.fromkeys(" ".join(marked[at : at + size]) for at in range(len(marked) - size + 1)))
        # The n-grams of each size form a unit vector, so that a long statement weighs no more than a short one.
        found |= _hashed("run", runs, max(len(runs), 1) ** -0.5)
    return found


def _hashed(prefix: str, names: Sequence[str], value: float) -> Features:
    return {zlib.crc32(f"{prefix}:{name}".encode()) % BUCKETS: value for name in names}


def _sum(weights: NDArray[np.float16], features: Features) -> float:
    return float(weights[list(features)] @ np.fromiter(features.values(), np.float32))


@cache
def _heads() -> dict[str, NDArray[np.float16]]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


def lasting_facts(prompt: str, keywords: Sequence[str], encoder: Encoder | None = None) -> list[Fact]:
    """Returns each sentence that may be worth recording, with its weight. The caller applies the threshold."""
    return [fact for statement in read_statements(prompt, keywords) if (fact := _weighed(statement, encoder))]


def may_hold_facts(prompt: str, keywords: Sequence[str]) -> bool:
    """Returns False if `lasting_facts` would find none with any encoder. It embeds nothing."""
    statements = (each for each in read_statements(prompt, keywords) if each.stands_alone)
    return any(each.cues or log_odds(each, None) > -CERTAIN for each in statements)


def _weighed(statement: Statement, encoder: Encoder | None) -> Fact | None:
    """Weighs a statement by its cues, which the classifier may then add to or overrule."""
    text = join_clauses(statement.clauses)
    if not statement.normalised or not statement.stands_alone or len(text) > MAX_FACT_LENGTH:
        return None
    best = max(statement.cues, key=lambda cue: cue.weight, default=Fact(text, 0.0, ""))
    others = {cue.reason for cue in statement.cues if cue.weight >= MEDIUM_WEIGHT} - {best.reason}
    fact = replace(best, text=text, weight=round(min(1.0, best.weight + EXTRA_CUE_WEIGHT * len(others)), 2))
    # Health, standing instructions and the user's own keywords cost too much to miss.
    if best.weight >= HIGH_WEIGHT or any(cue.reason == KEYWORD for cue in statement.cues):
        return fact
    odds = log_odds(statement, encoder)
    if odds >= 0 and fact.weight < IN_PASSING_WEIGHT:
        return Fact(text, IN_PASSING_WEIGHT, "a fact said in passing")
    if not statement.cues:
        return None
    return replace(fact, weight=min(fact.weight, UNLIKELY_WEIGHT)) if odds < REJECTED_BELOW else fact
