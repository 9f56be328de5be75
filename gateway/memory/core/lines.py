"""Prepares a file's chunks for the judge: one spelling, no markup, and each line with the titles above it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from gateway.memory.text.chunk import Chunk
from gateway.memory.text.marks import is_promoted, without_marks
from gateway.memory.text.terms import fold

_MAX_READ = 1000
_BOLD_LINE = re.compile(
    r"(?P<title>[^\w*]{0,4}(?:\*\*|__)[^*\n]{1,60}(?<![.。!！])(?:\*\*|__))(?: ?[(（][^()（）\n]{1,40}[)）])?[:：]?"
)
_MARKUP = re.compile(r"<!--.*?-->|\*+|(?<!\w)_+|_+(?!\w)|[\u2600-\u27bf\ufe0f\u200d\U0001f000-\U0001faff]", re.DOTALL)
_FILE_TITLE = re.compile(r"\.md\b|(?:memory|memories|记忆[库档]?|备忘录?|^notes)(?:$| ?[-—–(:])")


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    lead: str = ""
    """The parent bullet or the table's header."""
    title: str = ""
    """The nearest heading, or the bold line that serves as one. The file's own title does not count."""
    outer: str = ""
    """The headings above `title`."""
    dated: bool = False
    noise: bool = False
    """Whether the line is only markup, or is chat that the agent's runtime promoted into the file."""


def read_lines(chunks: Sequence[Chunk]) -> list[Line]:
    """Returns a line for each chunk of one file."""
    # A long promoted line is cut into several chunks, and only the last has the score.
    promoted = {chunk.end for chunk in chunks if is_promoted(chunk.text)}
    lines = []
    section: tuple[str, ...] = ()
    bold = ""
    for chunk in chunks:
        if chunk.headings != section:
            section, bold = chunk.headings, ""
        if not chunk.lead and (found := _BOLD_LINE.fullmatch(chunk.text)):
            bold = _clean_title(found["title"])
        lines.append(_line(chunk, bold, chunk.end in promoted))
    return lines


def clean(text: str) -> str:
    """Returns the text in lower case and Simplified characters, without emphasis, emoji, comments or marks."""
    return " ".join(_MARKUP.sub("", fold(without_marks(text[:_MAX_READ]))).replace("’", "'").split())


_clean_title = lru_cache(1024)(clean)


def _line(chunk: Chunk, bold: str, promoted: bool) -> Line:
    titles = [_clean_title(heading) for heading in chunk.headings]
    if titles and _FILE_TITLE.search(titles[0]):
        del titles[0]
    *outer, title = [title for title in (*titles, bold) if title] or [""]
    text, lead = clean(chunk.text), _clean_title(chunk.lead)
    if bold and lead.startswith(bold) and _BOLD_LINE.fullmatch(chunk.lead):
        lead = ""
    return Line(text, lead, title, " / ".join(outer), bool(chunk.date), promoted or not text)
