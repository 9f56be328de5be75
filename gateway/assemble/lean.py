"""The lean preset: catalogues and long files shrink to their names, and a turn gets the entries that it needs."""

import datetime as dt
import html
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from gateway import tokens
from gateway.assemble.search_pass import rank
from gateway.memo import MEGABYTE, Memo
from gateway.memory.chunk import Chunk
from gateway.memory.corpus import Corpus
from gateway.resources import load_data
from gateway.settings.clients import Catalogue
from gateway.wire.embedded import MEMORY
from gateway.wire.view import Client

MOST_ENTRIES = 3
LEAST_SCORE = 0.0
NEAR_THE_BEST = 0.5
_CATALOGUE = "catalogue"
_WORDING = load_data("lean")
_HEADING = re.compile(r"(?m)^#{1,3} +(.+)$")

_listed: Memo[tuple[str, str], tuple["Listed", ...]] = Memo(4 * MEGABYTE)
_shrunk: Memo[tuple[str, tuple[Catalogue, ...]], str] = Memo(4 * MEGABYTE)


@dataclass(frozen=True, slots=True)
class Listed:
    """One entry of a client's catalogue."""

    kind: str
    name: str
    about: str
    location: str

    @property
    def line(self) -> str:
        return f"{self.kind} {self.name}: {self.about}" + (f" ({self.location})" if self.location else "")


def _entries(text: str, catalogue: Catalogue) -> list[Listed]:
    groups = (match.groupdict("") for match in catalogue.entry.finditer(text))
    return [Listed(catalogue.name, g["name"], " ".join(g["about"].split()), g.get("location", "")) for g in groups]


def listed_by(client: Client) -> tuple[Listed, ...]:
    def read() -> tuple[Listed, ...]:
        return tuple(entry for catalogue in client.profile.catalogues for entry in _entries(client.own_text, catalogue))

    return _listed.fetch((client.name, client.own_text), 4 * len(client.own_text), read)


def shrunk_catalogues(text: str, catalogues: tuple[Catalogue, ...]) -> str:
    def shrink() -> str:
        shorter = text
        for catalogue in catalogues:
            shorter = _shrunk_catalogue(shorter, catalogue)
        return shorter

    return _shrunk.fetch((text, catalogues), 4 * len(text), shrink)


def _shrunk_catalogue(text: str, catalogue: Catalogue) -> str:
    """Names are grouped by the pattern of their location, so that the model can still open any entry itself."""
    groups: dict[str, list[str]] = {}
    for entry in _entries(text, catalogue):
        place = "<name>".join(entry.location.rsplit(entry.name, 1))
        groups.setdefault(place, []).append(entry.name)
    lines = [f"{place}: " * bool(place) + ", ".join(names) for place, names in groups.items()]
    names, seen = "\n".join([_WORDING["catalogue"], *lines, ""]), count()
    return catalogue.entry.sub(lambda _: "" if next(seen) else names, text)


def is_named(name: str, wanted: Collection[str]) -> bool:
    return name != MEMORY and name.casefold() in map(str.casefold, wanted)


def shrunk_file(name: str, content: str) -> str:
    outline = _WORDING["file"].format(name=name, headings="; ".join(_HEADING.findall(content)))
    return min(content, outline, key=tokens.count)


def needed(
    corpus_of: Callable[[Mapping[str, str]], Corpus],
    entries: Sequence[Listed],
    files: Mapping[str, str],
    prompt: str,
    now: dt.datetime,
) -> list[tuple[Chunk, str]]:
    """The entries and parts of files that best fit a prompt, each with the line that shows it."""
    bullets = "\n".join(f"- {re.sub('[-_]', ' ', entry.name)}: {entry.about}" for entry in entries)
    found = rank(corpus_of({_CATALOGUE: bullets, **files}), prompt, now, MOST_ENTRIES)
    chunks = [each.chunk for each in found if each.score >= max(LEAST_SCORE, NEAR_THE_BEST * found[0].score)]
    return [(c, entries[c.start - 1].line if c.path == _CATALOGUE else f"{c.path}:{c.start} {c.text}") for c in chunks]


def block(tag: str, lines: Sequence[str]) -> str:
    """Lines inside a tag that none of them can close."""
    safe = (re.sub(rf"(?i)<(?=\s*/?\s*{tag})", html.escape("<"), line) for line in lines)
    return "\n".join([f"<{tag}>", *safe, f"</{tag}>"]) if lines else ""
