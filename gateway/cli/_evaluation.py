"""Measures how much of what a set of questions needs is injected, and at what cost in tokens."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationError

from gateway import tokens
from gateway.assemble.search_pass import Query, search_pass
from gateway.errors import SettingsError
from gateway.language.terms import fold
from gateway.memory.index.corpus import Corpus
from gateway.settings.load import read_document
from gateway.settings.memory import SearchSettings
from gateway.settings.section import Section

_LAYOUT = re.compile(r"[\W_]+")

_Texts = Annotated[
    tuple[Annotated[str, Field(pattern=r"[^\W_]")], ...],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given or ()),
]


class Case(Section):
    """Holds one question of an evaluation file."""

    ask: str = Field(min_length=1)
    needs: _Texts = ()
    """Lists words from each note that the answer needs. If it is empty, nothing should be injected."""
    earlier: _Texts = ()
    """Lists the turns before the question."""
    scheduled: bool = False
    """Is true if `ask` is a scheduled job, which no person wrote."""
    checklist: _Texts = ()
    """Lists the jobs in HEARTBEAT.md, if `ask` is a heartbeat."""


class _Cases(Section):
    questions: tuple[Case, ...] = Field(min_length=1)


@dataclass(frozen=True, slots=True)
class Miss:
    """Describes a needed note that was not injected, and why."""

    ask: str
    needs: str
    reason: str


@dataclass(frozen=True, slots=True)
class Result:
    """Holds the figures for one token budget."""

    budget: int
    recall: float | None
    """Gives the mean fraction of a question's needs that were injected."""
    mean_tokens: float
    noise: float | None
    """Gives the fraction of the prompts with no needs that still got an injection."""
    misses: tuple[Miss, ...]


def read_cases(file: Path) -> tuple[Case, ...]:
    try:
        document = read_document(file)
        return _Cases.model_validate(document.values).questions
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key = next(part for part in reversed(error["loc"]) if isinstance(part, str))
        problem = f"{document.place(error['loc'])}: {key} is wrong ({error['msg']})."
    except SettingsError as error:
        problem = str(error).removesuffix(" `gateway init` writes one.")
    raise SettingsError(f"{problem} The file holds `questions:`, a list of entries with `ask` and `needs`.")


def unanswerable(corpus: Corpus, cases: Sequence[Case]) -> list[str]:
    """Returns the needs that no note contains, which are probably mistyped."""
    memory = _letters_only(" ".join(chunk.text for chunks in corpus.documents().values() for chunk in chunks))
    return [need for case in cases for need in case.needs if _letters_only(need) not in memory]


def evaluate(corpus: Corpus, cases: Sequence[Case], budget: int, now: dt.datetime, settings: SearchSettings) -> Result:
    shares, sizes, noise, misses = list[float](), list[int](), list[bool](), list[Miss]()
    for case in cases:
        query = Query(case.ask, now, budget, case.earlier, checklist=case.checklist, is_scheduled=case.scheduled)
        found = search_pass([corpus], query, settings)
        if not case.needs:
            noise.append(bool(found.block))
            continue
        # Match only the notes' own words, not the paths and line numbers around them or any text that was cut.
        shown = _letters_only(found.block)
        chunks = sorted((snippet.chunk for snippet in found.snippets), key=lambda chunk: (chunk.path, chunk.start))
        sent = _letters_only(" ".join(chunk.text for chunk in chunks))
        lacking = [
            n
            for n in case.needs
            if _letters_only(n) not in sent or (len(chunks) == 1 and _letters_only(n) not in shown)
        ]
        misses += [Miss(case.ask, need, "outranked" if found.block else found.reason) for need in lacking]
        shares.append(1 - len(lacking) / len(case.needs))
        sizes.append(tokens.count(found.block))
    return Result(budget, _mean(shares), _mean(sizes) or 0, _mean(noise), tuple(misses))


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _letters_only(text: str) -> str:
    return _LAYOUT.sub("", fold(text))
