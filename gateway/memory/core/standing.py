"""Gives each line of memory its place in the core, and decides which lines fit."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from gateway import tokens
from gateway.language.chunk import Chunk, core_mark, mistyped_marks, read_marks, without_marks
from gateway.language.markdown import Document, Heading, bare_title, is_file_title
from gateway.language.terms import fold
from gateway.language.traits import is_outdated
from gateway.memory.index.judge import THRESHOLD, Judgement
from gateway.memory.index.kind import DOUBTFUL, RULE_TYPES, SURE, is_rules_heading, is_standing, reading_of
from gateway.settings.memory import BootstrapSettings

_NUMBER = re.compile(r"(?:\d+[.)]|[•・●▪◦])\s*")
_FENCES = ("```", "~~~")

ALWAYS, ON_DEMAND = "core_always", "core_on_demand"

PROFILE_TOKENS = 500
"""The profile has this much room by default, even where the rules alone fill half the file."""
MAX_HALF = 6000
"""Half of a huge file counts as this, a little more than the 20,000 characters at which OpenClaw cuts it."""
NEARLY_ALL = 0.7
"""A file with this share of core goes whole: the rest would cost about as much to index and search as to send."""
OUTER_TOKENS = 12_000
"""Past this size, only safety, pins and sure rules make the core grow: doubt alone must not fill a model's window."""


class Excerpt(NamedTuple):
    """Holds text to send. Excerpts sort in the order of the file."""

    line: int
    order: int
    text: str


def excerpts_of(document: Document, index: int) -> tuple[Excerpt, ...]:
    """Returns what must be sent for a chunk to be understood. The chunk itself is last."""
    place = document.places[index]
    headings = [_heading(each) for each in place.headings if place.kind == "heading" or not is_file_title(each.title)]
    entries = () if place.kind == "heading" else (*place.parents, index)
    return (*headings, *(Excerpt(document.chunks[each].start, each, _entry(document, each)) for each in entries))


def quoted(excerpts: Iterable[Excerpt]) -> str:
    return "\n".join(excerpt.text for excerpt in sorted(set(excerpts))).strip("\n")


def with_context(chunk: Chunk) -> str:
    """Returns the entry on one line, after the headings and parent that it cannot be read without."""
    titles = [] if chunk.traits else [without_marks(title) for title in (*chunk.headings[-2:], chunk.lead)]
    telling = [title.strip("*:： ") for title in titles if _is_telling(title)]
    text = without_marks(chunk.text)
    return f"{' › '.join(telling)}: {text}" if telling else text


def _is_telling(title: str) -> bool:
    return any(map(str.isalpha, bare_title(title))) and not (is_rules_heading(title) or is_file_title(title))


def _heading(heading: Heading) -> Excerpt:
    return Excerpt(heading.line, -1, f"\n{'#' * heading.level} {without_marks(heading.title)}")


def _entry(document: Document, index: int) -> str:
    text, place = document.chunks[index].text, document.places[index]
    if place.kind == "code":
        # A long block is split into chunks, and each needs both fences.
        lines = text.split("\n")
        is_whole = len(lines) > 1 and lines[0].lstrip().startswith(_FENCES) and lines[-1].lstrip().startswith(_FENCES)
        inner = (line for line in lines if not line.lstrip().startswith(_FENCES))
        return text if is_whole else "\n".join(["```", *inner, "```"])
    text = without_marks(text) if read_marks(text) and "`" not in text else text
    if place.kind == "header":
        return f"{text}\n{'|-' * (text.strip('|').count('|') + 1)}|"
    # Numbers with gaps between them would mislead, so only the steps under a parent keep theirs.
    prefix = place.prefix if place.parents else _NUMBER.sub("- ", place.prefix)
    return prefix + text.replace("\n", "\n" + " " * len(prefix))


@dataclass(frozen=True, slots=True)
class Overrule:
    always: bool
    reason: str
    is_inherited: bool
    """Whether it was said of the line's section or parent, and not of the line itself."""


@dataclass(frozen=True, slots=True)
class Phrase:
    """Holds one item of `core_always` or `core_on_demand`."""

    setting: str
    position: int
    words: str
    is_heading: bool
    """A phrase that is a whole heading, or starts with #, means that section and no line that merely mentions it."""
    nearest: str = ""
    """For a phrase that matches nothing: the heading that is most like it."""

    def matches(self, text: str, *, is_heading: bool) -> bool:
        return bool(self.words) and (is_heading or not self.is_heading) and self.words in _words(text)


def phrases_of(settings: BootstrapSettings, document: Document) -> list[Phrase]:
    """Returns the phrases in the settings. Those that send a line come first, and so win a tie."""
    titles = {_words(heading.title) for heading in document.headings}
    phrases = []
    for setting, listed in ((ALWAYS, settings.core_always), (ON_DEMAND, settings.core_on_demand)):
        for position, typed in enumerate(listed):
            is_heading = typed.lstrip().startswith("#") or _words(typed) in titles
            phrases.append(Phrase(setting, position, _words(typed), is_heading))
    return phrases


def overrule_of(chunk: Chunk, parents: Sequence[str], phrases: Sequence[Phrase]) -> Overrule | None:
    """Returns the nearest instruction: on the line, on a parent, or on a heading. A mark beats a setting."""
    places = [(chunk.text, "it"), *((text, "its parent") for text in reversed(parents))]
    for text, where in (*places, *((title, "its section") for title in reversed(chunk.headings))):
        if not chunk.traits and (mark := core_mark(text, chunk.path)) is not None:
            return Overrule(mark, f"you marked {where}", where != "it")
        for phrase in phrases:
            if phrase.matches(text, is_heading=where == "its section"):
                return Overrule(phrase.setting == ALWAYS, f"bootstrap.{phrase.setting} names {where}", where != "it")
    return None


def unmatched(phrases: Sequence[Phrase], chunks: Sequence[Chunk]) -> Iterator[Phrase]:
    """Yields the phrases that match no heading or line."""
    titles = {title for chunk in chunks for title in chunk.headings}
    for phrase in phrases:
        is_title = any(phrase.matches(title, is_heading=True) for title in titles)
        if not (is_title or any(phrase.matches(chunk.text, is_heading=False) for chunk in chunks)):
            by_words = {_words(title): title for title in sorted(titles)}
            nearest = difflib.get_close_matches(phrase.words, by_words, 1, 0.75)
            yield replace(phrase, nearest=by_words[nearest[0]] if nearest else "")


def mistyped_in(chunks: Sequence[Chunk]) -> Iterator[str]:
    """Yields a message, with the file and line, for each mistyped mark in the chunks."""
    for chunk in chunks:
        if not chunk.traits and not chunk.text.lstrip().startswith(("```", "~~~")):
            for number, line in enumerate(chunk.text.split("\n"), chunk.start):
                yield from (f"{chunk.path}, line {number}: {message}" for message in mistyped_marks(line))


def _words(text: str) -> str:
    """Drops case, script, marks and punctuation. Spaces surround Latin words, so that "art" is not in "party"."""
    found = re.findall(r"[a-z0-9à-ÿ]+|[^\W_]", fold(without_marks(text)))
    return f" {' '.join(found)} " if found else ""


class Rank(IntEnum):
    """The order in which lines survive the cap. Only `PROFILE` depends on the embedding model."""

    SAFETY = 0
    CHOSEN = 1
    CAUTION = 2
    RULE = 3
    PROFILE = 4
    ON_DEMAND = 5


_RANKS = {"safety": Rank.SAFETY, "rule": Rank.RULE, "profile": Rank.PROFILE, "reference": Rank.ON_DEMAND}


@dataclass(frozen=True, slots=True)
class CoreLine:
    chunk: Chunk
    rank: Rank
    score: float
    reason: str
    excerpts: tuple[Excerpt, ...] = ()
    is_chosen: bool = False
    """Whether the user pinned it, marked it or named it in the settings, to be always sent."""
    is_kept_out: bool = False
    """Whether the user keeps it out of the core, by itself or with its section."""
    is_dismissed: bool = False
    """Whether the user kept this one line out of the core, not its whole section, and so needs no warning."""

    @property
    def is_rule(self) -> bool:
        return self.is_chosen or is_standing(self.chunk)

    @property
    def is_clear_rule(self) -> bool:
        return self.is_chosen or (self.is_rule and self.score >= DOUBTFUL)

    @property
    def tokens(self) -> int:
        return tokens.count(self.excerpts[-1].text) + 1


def file_lines(
    document: Document, by_meaning: Sequence[Judgement] | None, phrases: Sequence[Phrase], *, is_on: bool
) -> tuple[CoreLine, ...]:
    """Returns a line for each chunk of MEMORY.md. The judgements by meaning weigh the profile, and never a rule."""
    lines = []
    for index, (chunk, place) in enumerate(zip(document.chunks, document.places, strict=True)):
        line = _line(chunk, excerpts_of(document, index))
        if place.kind == "header":
            reason = "a table's header, which goes with its rows"
            line = replace(line, rank=Rank.ON_DEMAND, score=0, reason=reason)
        elif by_meaning and line.rank is Rank.PROFILE:
            line = replace(line, score=by_meaning[index].score)
            if line.score < THRESHOLD:
                line = replace(line, rank=Rank.ON_DEMAND, reason="worded as profile, but reference by its meaning")
        parents = [document.chunks[parent].text for parent in place.parents]
        lines.append(_overruled(line, parents, phrases, is_on=is_on))
    return tuple(lines)


def other_line(chunk: Chunk, phrases: Sequence[Phrase], *, is_on: bool) -> CoreLine:
    """Returns the line for a rule or pin that stands in a note, a recorded memory or MEMORY_FULL.md."""
    line = _line(chunk, (Excerpt(0, 0, f"- {with_context(chunk)}"),))
    if chunk.traits and chunk.traits.pinned:
        return _chosen(line, "you pinned it")
    return _overruled(line, [chunk.lead], phrases, is_on=is_on)


def _line(chunk: Chunk, excerpts: tuple[Excerpt, ...]) -> CoreLine:
    reading = reading_of(chunk)
    rank = Rank.CAUTION if reading.is_caution else _RANKS[reading.kind]
    return CoreLine(chunk, rank, reading.score, reading.reason, excerpts)


def _chosen(line: CoreLine, reason: str) -> CoreLine:
    return replace(line, rank=min(line.rank, Rank.CHOSEN), reason=reason, is_chosen=True)


def _overruled(line: CoreLine, parents: Sequence[str], phrases: Sequence[Phrase], *, is_on: bool) -> CoreLine:
    chunk = line.chunk
    if is_outdated(chunk):
        return replace(line, is_dismissed=True)
    marked_type = None if chunk.traits else read_marks(chunk.text).get("type")
    overrule = overrule_of(chunk, parents, phrases)
    if marked_type in RULE_TYPES and (overrule is None or overrule.is_inherited):
        return _chosen(line, "you marked it as a rule")
    if overrule and overrule.always:
        return _chosen(line, overrule.reason)
    if overrule:
        return replace(
            line, rank=Rank.ON_DEMAND, reason=overrule.reason, is_kept_out=True, is_dismissed=not overrule.is_inherited
        )
    if not is_on and line.rank is not Rank.ON_DEMAND:
        return replace(line, rank=Rank.ON_DEMAND, reason="bootstrap.core is off")
    return line


def size_of(lines: Iterable[CoreLine]) -> int:
    """Returns the tokens of some lines, with each heading and parent counted once."""
    return _size({excerpt for line in lines for excerpt in line.excerpts})


def is_nearly_all_core(own: Sequence[CoreLine]) -> bool:
    whole = sum(line.tokens for line in own)
    core = sum(line.tokens for line in own if line.rank is not Rank.ON_DEMAND)
    return core >= NEARLY_ALL * whole and whole <= OUTER_TOKENS


def default_cap(own: Sequence[CoreLine], others: Sequence[CoreLine], *, by_meaning: bool) -> int:
    """Returns half of MEMORY.md, or as much more as the rules of every file need."""
    wanted = by_priority((*own, *others))
    rules = [line for line in wanted if line.rank <= Rank.RULE]
    half = min(MAX_HALF, sum(line.tokens for line in own) // 2)
    usual = max(half, size_of(rules) + PROFILE_TOKENS)
    if not by_meaning:
        # Wording alone may rank a line of the profile below lines that the model would have rejected.
        usual = max(usual, size_of(wanted))
    sure = size_of(line for line in rules if line.rank < Rank.RULE or line.score >= SURE)
    return max(sure, min(usual, OUTER_TOKENS))


def by_priority(lines: Iterable[CoreLine]) -> list[CoreLine]:
    """Sorts the core lines. Facts of safety and pins keep the order given."""
    wanted = (line for line in lines if line.rank is not Rank.ON_DEMAND)
    return sorted(wanted, key=lambda line: (line.rank, 0 if line.rank <= Rank.CHOSEN else -line.score))


def fit(lines: Iterable[CoreLine], cap: int) -> list[CoreLine]:
    """Returns the lines that fit, taken in the order given. A line pays for each heading that it is first to need."""
    kept, paid = [], set[Excerpt]()
    for line in lines:
        cost = _size(excerpt for excerpt in line.excerpts if excerpt not in paid)
        if cost <= cap:
            kept.append(line)
            paid.update(line.excerpts)
            cap -= cost
    return kept


def _size(excerpts: Iterable[Excerpt]) -> int:
    # A line break after a full stop shares its token, so this errs slightly high.
    return sum(tokens.count(excerpt.text) + 1 for excerpt in excerpts)
