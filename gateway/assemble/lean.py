"""Implements the lean preset, which reduces catalogues and long files to names, and injects the entries needed."""

import datetime as dt
import html
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from gateway import tokens
from gateway.cache import SizedLRU
from gateway.language.chunk import Chunk
from gateway.language.markdown import chunk_markdown
from gateway.language.terms import CHINESE_FOR, CHINESE_WORD, ENGLISH_FOR, chinese_share, fold, terms
from gateway.memory.index.block import caption
from gateway.memory.index.block import entry as as_entry
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.features import passage
from gateway.memory.index.question import READ_AT_EACH_END
from gateway.memory.index.ranking import rank
from gateway.resources import load_data
from gateway.settings.clients import CatalogueLayout
from gateway.wire.embedded import MEMORY
from gateway.wire.profiles import DetectedClient

_WORDS = load_data("lean")

MAX_ITEMS = 4
MIN_CHANCE = 0.1
_CHINESE_PROMPT = 0.3
_RANKED = 12

CorpusOf = Callable[[Mapping[str, str]], Corpus]

_WORDING = load_data("lean")
_MAX_OUTLINE_LENGTH = 1500
_BYTES_PER_CHARACTER = 16
_MAX_OFFER_LENGTH, _SHORT_ANSWER_BYTES = 200, 24
_SENTENCE_END = re.compile(r"[.!]\s|[。！\n]")

_outlines: SizedLRU[tuple[str, str], str] = SizedLRU()


_FORMAL = {term: formal for formal, words in _WORDS["everyday"].items() for term in terms(words)}
_WORD = re.compile("|".join([CHINESE_WORD.pattern, "[a-z][a-z0-9]+"]))


def in_english(text: str) -> str:
    """Returns the English for each Chinese word in the glossary, plus the words already in Latin letters."""
    return " ".join(dict.fromkeys(each for word in _WORD.findall(fold(text)) for each in ENGLISH_FOR.get(word, [word])))


def in_catalogue_words(text: str) -> str:
    """Returns the terms that a catalogue would use for the text's everyday English words."""
    return " ".join(dict.fromkeys(_FORMAL[term] for term in terms(text) if term in _FORMAL))


def in_chinese(text: str) -> str:
    """Returns the Chinese for each English term in the glossary."""
    return " ".join(dict.fromkeys(word for term in terms(text) for word in CHINESE_FOR.get(term, ())))


@dataclass(frozen=True, slots=True)
class ListedItem:
    """Holds a catalogue entry or file chunk that can be injected on demand."""

    chunk: Chunk
    """Identifies the item in the ledger, so that it is sent only once."""
    line: str
    """Holds the line that the model is shown."""
    text: str
    """Holds the text that is searched."""


class ItemIndex:
    """Searches a set of items. Each is its own document, so that none matches just by being next to a match."""

    def __init__(self, items: list[ListedItem]) -> None:
        # A document's title is searched too, unless it is as generic as "notes".
        self._items = {f"{number}/notes.md": item for number, item in enumerate(items)}
        self._plain = {name: f"- {item.text}" for name, item in self._items.items()}
        self._glossed = {name: f"{text}\n\n- {in_chinese(text)}" for name, text in self._plain.items()}

    def search(self, corpus_of: CorpusOf, prompt: str, now: dt.datetime) -> list[tuple[float, ListedItem]]:
        """Returns the best items with their probabilities. If nothing matches, every score is below the threshold."""
        if len(prompt) > 2 * READ_AT_EACH_END:
            prompt = f"{prompt[:READ_AT_EACH_END]}\n{prompt[-READ_AT_EACH_END:]}"
        searches = [(self._plain, f"{prompt} {in_catalogue_words(prompt)}")]
        if chinese_share(prompt) >= _CHINESE_PROMPT:
            # The glosses also add enough Chinese to the second corpus for it to get the multilingual model.
            searches = [(self._plain, f"{in_english(prompt)} {in_catalogue_words(prompt)}"), (self._glossed, prompt)]
        chances = defaultdict[str, float](float)
        if not self._items:
            return []
        for texts, query in searches:
            for found in rank(corpus_of(texts), query, now, _RANKED):
                chances[found.chunk.path] += found.score / len(searches)
        best = sorted(chances.items(), key=lambda each: -each[1])[:MAX_ITEMS]
        return [(chance, self._items[name]) for name, chance in best if chance >= MIN_CHANCE]


_indexes: SizedLRU[object, ItemIndex] = SizedLRU()
_listed: SizedLRU[tuple[str, str], tuple["CatalogueEntry", ...]] = SizedLRU()
_shrunk: SizedLRU[tuple[str, tuple[CatalogueLayout, ...]], str] = SizedLRU()


@dataclass(frozen=True, slots=True)
class CatalogueEntry:
    """Holds one entry of a client's catalogue, such as a skill."""

    kind: str
    name: str
    about: str
    location: str

    @property
    def line(self) -> str:
        return f"{self.kind} {self.name}: {self.about}" + (f" ({self.location})" if self.location else "")


def _entries(text: str, catalogue: CatalogueLayout) -> list[CatalogueEntry]:
    groups = (match.groupdict("") for match in catalogue.entry.finditer(text))
    return [
        CatalogueEntry(catalogue.name, g["name"], " ".join(g["about"].split()), g.get("location", "")) for g in groups
    ]


def listed_by(client: DetectedClient) -> tuple[CatalogueEntry, ...]:
    """Returns the catalogue entries in the client's own prompt."""

    def read() -> tuple[CatalogueEntry, ...]:
        return tuple(entry for catalogue in client.profile.catalogues for entry in _entries(client.own_text, catalogue))

    return _listed.fetch((client.name, client.own_text), 4 * len(client.own_text), read)


def shrunk_catalogues(text: str, catalogues: tuple[CatalogueLayout, ...]) -> str:
    """Replaces the entries of each catalogue in the text with a list of their names."""

    def shrink() -> str:
        shorter = text
        for catalogue in catalogues:
            shorter = _shrunk_catalogue(shorter, catalogue)
        return shorter

    return _shrunk.fetch((text, catalogues), 4 * len(text), shrink)


def _shrunk_catalogue(text: str, catalogue: CatalogueLayout) -> str:
    """Lists the names grouped by their path pattern, so that the model can still open any entry itself."""
    groups: dict[str, list[str]] = {}
    for entry in _entries(text, catalogue):
        path = "<name>".join(entry.location.rsplit(entry.name, 1))
        groups.setdefault(path, []).append(entry.name)
    lines = [(f"{path}: " if path else "") + ", ".join(names) for path, names in groups.items()]
    # The list replaces the first entry, and the other entries are removed.
    replacements = iter(["\n".join([_WORDING["catalogue"], *lines, ""])])
    return catalogue.entry.sub(lambda _: next(replacements, ""), text)


def is_named(name: str, wanted: Collection[str]) -> bool:
    """Returns whether the file is listed in `wanted`, ignoring case. MEMORY.md never is."""
    return name != MEMORY and name.casefold() in map(str.casefold, wanted)


def shrunk_file(name: str, content: str) -> str:
    """Returns the file's outline, or the file itself if that is no longer."""

    def shrink() -> str:
        titles = dict.fromkeys(title for chunk in chunk_markdown(name, content) for title in chunk.headings)
        headings = textwrap.shorten("; ".join(titles), _MAX_OUTLINE_LENGTH, placeholder=" …") or "none"
        return min(content, _WORDING["file"].format(name=name, headings=headings), key=tokens.count)

    return _outlines.fetch((name, content), 2 * len(content), shrink)


def needed(
    corpus_of: CorpusOf,
    entries: Sequence[CatalogueEntry],
    files: Mapping[str, str],
    prompt: str,
    now: dt.datetime,
    previous: str = "",
) -> list[tuple[Chunk, str]]:
    """Returns the entries and file chunks that match a prompt, best first, each with the line to inject.

    A short answer such as "yes, do" is searched together with the question that ended the `previous` reply.
    """
    offer = previous.rstrip()[-_MAX_OFFER_LENGTH:]
    if offer.endswith(("?", "？")) and len(prompt.encode("utf-8", "replace")) <= _SHORT_ANSWER_BYTES:
        prompt = f"{_SENTENCE_END.split(offer)[-1]} {prompt}"
    indexes = [_catalogue_index(tuple(entries)), *(_file_index(name, text) for name, text in files.items())]
    found = [each for index in indexes for each in index.search(corpus_of, prompt, now)]
    return [(item.chunk, item.line) for _, item in sorted(found, key=lambda each: -each[0])]


def _catalogue_index(entries: tuple[CatalogueEntry, ...]) -> ItemIndex:
    def item(entry: CatalogueEntry) -> ListedItem:
        words = f"{re.sub('[-_]', ' ', entry.name)} - {entry.about}"
        return ListedItem(Chunk(entry.kind, 1, 1, entry.line), entry.line, words)

    size = _BYTES_PER_CHARACTER * sum(len(entry.about) for entry in entries)
    return _indexes.fetch(entries, size, lambda: ItemIndex(list(map(item, entries))))


def _file_index(name: str, content: str) -> ItemIndex:
    def item(chunk: Chunk) -> ListedItem:
        return ListedItem(chunk, f"{caption(chunk)}: {as_entry(chunk)}", " ".join(passage(chunk).split()))

    def build() -> ItemIndex:
        is_whole = shrunk_file(name, content.strip()) == content.strip()
        return ItemIndex([] if is_whole else list(map(item, chunk_markdown(name, content))))

    return _indexes.fetch((name, content), _BYTES_PER_CHARACTER * len(content), build)


def block(tag: str, lines: Sequence[str]) -> str:
    """Wraps the lines in a tag, escaping anything in them that could close it."""
    safe = (re.sub(rf"(?i)<(?=\s*/?\s*{tag})", html.escape("<"), line) for line in lines)
    return "\n".join([f"<{tag}>", *safe, f"</{tag}>"]) if lines else ""
