"""Reads what the user has said about a line: by an inline mark, or in the settings."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from gateway.memory.text.chunk import Chunk
from gateway.memory.text.document import Document
from gateway.memory.text.marks import core_mark, mistyped_marks, without_marks
from gateway.memory.text.terms import fold
from gateway.settings.bootstrap import BootstrapSettings

ALWAYS, ON_DEMAND = "core_always", "core_on_demand"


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
    return [
        Phrase(setting, position, _words(typed), typed.lstrip().startswith("#") or _words(typed) in titles)
        for setting, listed in ((ALWAYS, settings.core_always), (ON_DEMAND, settings.core_on_demand))
        for position, typed in enumerate(listed)
    ]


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


@lru_cache(maxsize=4096)
def _words(text: str) -> str:
    """Drops case, script, marks and punctuation. Spaces surround Latin words, so that "art" is not in "party"."""
    found = re.findall(r"[a-z0-9à-ÿ]+|[^\W_]", fold(without_marks(text)))
    return f" {' '.join(found)} " if found else ""
