"""The lean preset: catalogues and long files shrink to their names, and a turn gets the entries that it needs."""

import datetime as dt
import html
import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from gateway import tokens
from gateway.assemble.on_demand import CorpusOf, Item, Shelf
from gateway.memo import MEGABYTE, Memo
from gateway.memory.chunk import Chunk
from gateway.memory.markdown import chunk_markdown
from gateway.memory.search.block import caption
from gateway.memory.search.block import entry as as_entry
from gateway.memory.search.profile import passage
from gateway.resources import load_data
from gateway.settings.clients import Catalogue
from gateway.wire.embedded import MEMORY
from gateway.wire.view import Client

_WORDING = load_data("lean")
_LONGEST_OUTLINE = 1500
_BYTES_PER_CHARACTER = 16
_LONGEST_OFFER, _BARE_ANSWER_BYTES = 200, 24
_SENTENCE_END = re.compile(r"[.!]\s|[。！\n]")

_outlines: Memo[tuple[str, str], str] = Memo(4 * MEGABYTE)
_shelves: Memo[object, Shelf] = Memo(16 * MEGABYTE)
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
    """The file's outline, unless the file itself is no longer."""

    def shrink() -> str:
        titles = dict.fromkeys(title for chunk in chunk_markdown(name, content) for title in chunk.headings)
        headings = textwrap.shorten("; ".join(titles), _LONGEST_OUTLINE, placeholder=" …") or "none"
        return min(content, _WORDING["file"].format(name=name, headings=headings), key=tokens.count)

    return _outlines.fetch((name, content), 2 * len(content), shrink)


def needed(
    corpus_of: CorpusOf,
    entries: Sequence[Listed],
    files: Mapping[str, str],
    prompt: str,
    now: dt.datetime,
    previous: str = "",
) -> list[tuple[Chunk, str]]:
    """The entries and parts of files that fit a prompt, the likeliest first, each with the line that shows it.

    A bare answer such as "yes, do" is about what the assistant offered at the end of its `previous` reply.
    """
    offer = previous.rstrip()[-_LONGEST_OFFER:]
    if offer.endswith(("?", "？")) and len(prompt.encode("utf-8", "replace")) <= _BARE_ANSWER_BYTES:
        prompt = f"{_SENTENCE_END.split(offer)[-1]} {prompt}"
    shelves = [_catalogue_shelf(tuple(entries)), *(_file_shelf(name, text) for name, text in files.items())]
    found = [each for shelf in shelves for each in shelf.search(corpus_of, prompt, now)]
    return [(item.chunk, item.line) for _, item in sorted(found, key=lambda each: -each[0])]


def _catalogue_shelf(entries: tuple[Listed, ...]) -> Shelf:
    def item(entry: Listed) -> Item:
        words = f"{re.sub('[-_]', ' ', entry.name)} - {entry.about}"
        return Item(Chunk(entry.kind, 1, 1, entry.line), entry.line, words)

    size = _BYTES_PER_CHARACTER * sum(len(entry.about) for entry in entries)
    return _shelves.fetch(entries, size, lambda: Shelf(list(map(item, entries))))


def _file_shelf(name: str, content: str) -> Shelf:
    def item(chunk: Chunk) -> Item:
        return Item(chunk, f"{caption(chunk)}: {as_entry(chunk)}", " ".join(passage(chunk).split()))

    def shelve() -> Shelf:
        is_whole = shrunk_file(name, content.strip()) == content.strip()
        return Shelf([] if is_whole else list(map(item, chunk_markdown(name, content))))

    return _shelves.fetch((name, content), _BYTES_PER_CHARACTER * len(content), shelve)


def block(tag: str, lines: Sequence[str]) -> str:
    """Lines inside a tag that none of them can close."""
    safe = (re.sub(rf"(?i)<(?=\s*/?\s*{tag})", html.escape("<"), line) for line in lines)
    return "\n".join([f"<{tag}>", *safe, f"</{tag}>"]) if lines else ""
