"""Reads the statements in a prompt, and finds the cues in each: wordings that signal a lasting fact."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from gateway.memory.record.clauses import MAX_CLAUSE_LENGTH, PASTED_LENGTH, Clause, own_sentences
from gateway.memory.record.secrets import REDACTED
from gateway.memory.record.turn import Fact
from gateway.memory.record.wording import DATA, fold_aligned, pattern
from gateway.memory.text.lexicon import HAN
from gateway.memory.text.terms import fold

KEYWORD = "a keyword"
KEYWORD_WEIGHT = 0.6
INTRODUCTION_WEIGHT = 0.6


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
