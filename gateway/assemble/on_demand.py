"""Reduces a client's catalogues to names and chosen files to headings, and finds the entries that a turn needs."""

import html
import math
import re
import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gateway import tokens
from gateway.cache import SizedLRU
from gateway.language.chunk import Chunk
from gateway.language.markdown import chunk_markdown
from gateway.language.terms import CHINESE_FOR, CHINESE_WORD, ENGLISH_FOR, fold, terms
from gateway.memory.index.block import caption
from gateway.memory.index.block import entry as as_entry
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.features import passage
from gateway.memory.index.matches import plain_match
from gateway.memory.index.question import Question, tells
from gateway.resources import load_data
from gateway.settings.clients import CatalogueLayout
from gateway.wire.embedded import MEMORY
from gateway.wire.profiles import DetectedClient

MIN_SAVING = 200
"""A list stays whole unless its names alone save this many tokens, since each entry that is sent costs some again."""
MAX_ENTRIES, MAX_PARTS = 1, 3
"""For one question. Further entries are mostly needless, and the model sees their names anyway."""
# The weights and margins are in log-odds, and were chosen on `benchmarks.on_demand` and on everyday talk.
_MEANING, _KEYWORDS, _KEYWORDS_ALONE = 6.4, 4.1, 7.5
_CLOSE = 4.0
# The less the model can tell from what it sees, the less evidence an item needs.
_ENOUGH_FOR_PLAIN_NAME, _ENOUGH_FOR_ODD_NAME, _ENOUGH_FOR_PART = 6.0, 4.5, 3.0
# A prompt with more telling words than this shares some with any list by chance, so each counts for less.
_SHORT_PROMPT = 5
_COMMON_WEIGHT, _TRANSLATED_WEIGHT = 0.4, 0.8

# These lengths are in UTF-8 bytes, which follow tokens in both languages better than characters do.
_HINT_BYTES, _ABOUT_BYTES = 64, 480
_MAX_OUTLINE_LENGTH = 1500
_BYTES_PER_CHARACTER = 16

_WORDING = load_data("on_demand")
_FORMAL = {term: terms(formal) for formal, words in _WORDING["everyday"].items() for term in terms(words)}

CorpusOf = Callable[[Mapping[str, str]], Corpus]


@dataclass(frozen=True, slots=True)
class CatalogueEntry:
    """Holds one entry of a client's catalogue, such as a skill."""

    kind: str
    name: str
    about: str
    location: str

    @property
    def words(self) -> str:
        """Returns the name with spaces between its words."""
        return re.sub("[-_]", " ", self.name)

    @property
    def has_plain_name(self) -> bool:
        """Tells whether the name has an everyday word, and so says what the entry is for."""
        return bool(CHINESE_WORD.search(fold(self.name))) or any(term in CHINESE_FOR for term in terms(self.words))

    @property
    def label(self) -> str:
        """Returns the name, and the start of the description too unless the name is plain."""
        return self.name if self.has_plain_name else f"{self.name} ({_start_of(self.about, _HINT_BYTES)})"

    @property
    def line(self) -> str:
        line = f"{self.kind} {self.name}: {_start_of(self.about, _ABOUT_BYTES)}"
        return f"{line} ({self.location})" if self.location else line


@dataclass(frozen=True, slots=True)
class Item:
    """Holds a catalogue entry or file chunk that can be injected on demand."""

    chunk: Chunk
    """Identifies the item in the ledger, so that it is sent only once."""
    line: str
    """Holds the line that the model is shown."""
    text: str
    """Holds the text that is searched."""
    enough: float
    """Holds the score from which the item is sent."""


class ItemIndex:
    """Searches a set of items. Each is its own document, so that none matches just by being next to a match."""

    def __init__(self, items: list[Item], most: int) -> None:
        self._most = most
        # A document's title is searched too, unless it is as generic as "notes".
        self._items = {f"{number}/notes.md": item for number, item in enumerate(items)}
        self._texts = {name: f"- {item.text} {_in_english(item.text)}" for name, item in self._items.items()}

    def search(self, corpus_of: CorpusOf, questions: Sequence[Question]) -> Iterator[tuple[float, Item]]:
        """Yields the items that match a question well, and about as well as its best one, with their margins."""
        if not self._items:
            return
        snapshot = corpus_of(self._texts).snapshot
        items = [self._items[chunk.path] for chunk in snapshot.index.chunks]
        enough = np.array([item.enough for item in items])
        for question in questions:
            keywords, meaning, embedded = plain_match(snapshot, question)
            scores = np.where(embedded, _MEANING * meaning + _KEYWORDS * keywords, _KEYWORDS_ALONE * keywords)
            margins = scores - enough
            least = max(0, margins.max(initial=0) - _CLOSE)
            for slot in np.argsort(-margins, kind="stable")[: self._most]:
                if margins[slot] >= least:
                    yield float(margins[slot]), items[slot]


_indexes: SizedLRU[object, ItemIndex] = SizedLRU()
_listed: SizedLRU[tuple[str, str], tuple[CatalogueEntry, ...]] = SizedLRU()
_shrunk: SizedLRU[tuple[str, tuple[CatalogueLayout, ...]], str] = SizedLRU()
_outlines: SizedLRU[tuple[str, str], str] = SizedLRU()


def _start_of(text: str, size: int) -> str:
    """Returns the text cut to `size` bytes, without half a word at its end."""
    encoded = text.encode("utf-8", "replace")
    if len(encoded) <= size:
        return text
    return re.sub(r"\W+[A-Za-z]*$", "", encoded[:size].decode("utf-8", "ignore")) + "…"


def _in_english(text: str) -> str:
    """Returns the English for each of the text's Chinese words that the glossary has."""
    return " ".join(dict.fromkeys(each for word in CHINESE_WORD.findall(fold(text)) for each in ENGLISH_FOR[word]))


def _entry(match: re.Match[str], catalogue: CatalogueLayout) -> CatalogueEntry:
    groups = match.groupdict("")
    return CatalogueEntry(catalogue.name, groups["name"], " ".join(groups["about"].split()), groups.get("location", ""))


def _entries(text: str, catalogues: Sequence[CatalogueLayout]) -> tuple[CatalogueEntry, ...]:
    return tuple(_entry(match, catalogue) for catalogue in catalogues for match in catalogue.entry.finditer(text))


def listed_by(client: DetectedClient) -> tuple[CatalogueEntry, ...]:
    """Returns the catalogue entries in the client's own prompt."""
    key = (client.name, client.own_text)
    return _listed.fetch(key, 4 * len(client.own_text), lambda: _entries(client.own_text, client.profile.catalogues))


def shrunk_catalogues(text: str, catalogues: tuple[CatalogueLayout, ...]) -> str:
    """Replaces each long list of entries in the text with their names."""

    def shrink() -> str:
        shorter = text
        for catalogue in catalogues:
            shorter = _shrunk_catalogue(shorter, catalogue)
        return shorter

    return _shrunk.fetch((text, catalogues), 4 * len(text), shrink)


def _shrunk_catalogue(text: str, catalogue: CatalogueLayout) -> str:
    """Judges each unbroken list alone, so that a line elsewhere which only looks like an entry stays."""
    lists: list[list[re.Match[str]]] = []
    for match in catalogue.entry.finditer(text):
        if not lists or text[lists[-1][-1].end() : match.start()].strip():
            lists.append([])
        lists[-1].append(match)
    parts, done = [], 0
    for matches in lists:
        start, end = matches[0].start(), matches[-1].end()
        names = _by_name([_entry(match, catalogue) for match in matches])
        if tokens.count(text[start:end]) - tokens.count(names) >= MIN_SAVING:
            parts += [text[done:start], names]
            done = end
    return "".join([*parts, text[done:]])


def _by_name(entries: Sequence[CatalogueEntry]) -> str:
    """Lists the names grouped by their path pattern, so that the model can still open any entry itself."""
    groups: dict[str, list[str]] = {}
    for entry in entries:
        path = "<name>".join(entry.location.rsplit(entry.name, 1))
        groups.setdefault(path, []).append(entry.label)
    lines = [(f"{path}: " if path else "") + ", ".join(labels) for path, labels in groups.items()]
    return "\n".join([_WORDING["catalogue"], *lines, ""])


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
    client: DetectedClient,
    instructions: tuple[str, ...],
    files: Mapping[str, str],
    questions: Sequence[Question],
) -> list[tuple[Chunk, str]]:
    """Returns the entries and file chunks that match, best first, each with the line to inject.

    Entries that the forwarded `instructions` still hold are left out.
    """
    reworded = list(map(_in_catalogue_words, questions))
    # Earlier turns have had their entries, so a follow-up is read alone.
    alone = [question for question in reworded if question.accepts or not question.before]
    found = list(_catalogue_index(client, instructions).search(corpus_of, alone))
    for name, text in files.items():
        found += _file_index(name, text).search(corpus_of, reworded)
    found.sort(key=lambda each: -each[0])
    return list(dict.fromkeys((item.chunk, item.line) for _, item in found))


def _in_catalogue_words(question: Question) -> Question:
    """Adds the English for Chinese words, and a catalogue's words for everyday ones.

    The text stays the same, so the embedding that the memory search made of it serves again.
    """
    translated = terms(_in_english(f"{question.focus} {question.before}"))
    said = dict.fromkeys(translated, _TRANSLATED_WEIGHT) | dict(question.terms)
    # A common verb, such as "send", says little about a note but something about a tool.
    weights = {term: weight * max(tells(term), _COMMON_WEIGHT) for term, weight in said.items() if not term.isdigit()}
    length = sum(weight**2 for term, weight in weights.items() if term.isascii())
    for term, weight in said.items():
        for formal in _FORMAL.get(term, ()):
            weights[formal] = max(weights.get(formal, 0), _TRANSLATED_WEIGHT * weight)
    share = math.sqrt(_SHORT_PROMPT / max(_SHORT_PROMPT, length))
    return replace(question, terms={term: share * weight for term, weight in weights.items()})


def _catalogue_index(client: DetectedClient, instructions: tuple[str, ...]) -> ItemIndex:
    def item(entry: CatalogueEntry) -> Item:
        enough = _ENOUGH_FOR_PLAIN_NAME if entry.has_plain_name else _ENOUGH_FOR_ODD_NAME
        return Item(Chunk(entry.kind, 1, 1, entry.line), entry.line, f"{entry.words} - {entry.about}", enough)

    def build() -> ItemIndex:
        whole = {entry for text in instructions for entry in _entries(text, client.profile.catalogues)}
        return ItemIndex([item(entry) for entry in listed_by(client) if entry not in whole], MAX_ENTRIES)

    size = 4 * (len(client.own_text) + sum(map(len, instructions)))
    return _indexes.fetch((client.name, client.own_text, instructions), size, build)


def _file_index(name: str, content: str) -> ItemIndex:
    def item(chunk: Chunk) -> Item:
        return Item(chunk, f"{caption(chunk)}: {as_entry(chunk)}", " ".join(passage(chunk).split()), _ENOUGH_FOR_PART)

    def build() -> ItemIndex:
        is_whole = shrunk_file(name, content.strip()) == content.strip()
        return ItemIndex([] if is_whole else list(map(item, chunk_markdown(name, content))), MAX_PARTS)

    return _indexes.fetch((name, content), _BYTES_PER_CHARACTER * len(content), build)


def block(tag: str, lines: Sequence[str]) -> str:
    """Wraps the lines in a tag, escaping anything in them that could close it."""
    safe = (re.sub(rf"(?i)<(?=\s*/?\s*{tag})", html.escape("<"), line) for line in lines)
    return "\n".join([f"<{tag}>", *safe, f"</{tag}>"]) if lines else ""
