"""Which of the things that the lean preset shrank a prompt needs."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from gateway.assemble.glossary import in_catalogue_words, in_chinese, in_english
from gateway.assemble.search_pass import rank
from gateway.memory.chunk import Chunk
from gateway.memory.corpus import Corpus
from gateway.memory.search.question import READ_AT_EACH_END
from gateway.memory.terms import chinese_share

MOST_ITEMS = 4
LEAST_CHANCE = 0.1
_CHINESE_PROMPT = 0.3
_RANKED = 12

CorpusOf = Callable[[Mapping[str, str]], Corpus]


@dataclass(frozen=True, slots=True)
class Item:
    chunk: Chunk
    """What the ledger knows it by, so that it is sent once."""
    line: str
    """What the model is shown."""
    text: str
    """What is searched."""


class Shelf:
    """Items to search. Each is a document of its own, so that none is found for standing next to a match."""

    def __init__(self, items: list[Item]) -> None:
        # A document's title is searched too, unless it is as general as this one.
        self._items = {f"{number}/notes.md": item for number, item in enumerate(items)}
        self._plain = {name: f"- {item.text}" for name, item in self._items.items()}
        self._glossed = {name: f"{text}\n\n- {in_chinese(text)}" for name, text in self._plain.items()}

    def search(self, corpus_of: CorpusOf, prompt: str, now: dt.datetime) -> list[tuple[float, Item]]:
        """The likeliest items, each with its chance. A prompt that fits none spreads its chances too thin for any."""
        if len(prompt) > 2 * READ_AT_EACH_END:
            prompt = f"{prompt[:READ_AT_EACH_END]}\n{prompt[-READ_AT_EACH_END:]}"
        searches = [(self._plain, f"{prompt} {in_catalogue_words(prompt)}")]
        if chinese_share(prompt) >= _CHINESE_PROMPT:
            # The glosses also make the second corpus Chinese enough to be given the multilingual model.
            searches = [(self._plain, f"{in_english(prompt)} {in_catalogue_words(prompt)}"), (self._glossed, prompt)]
        chances = defaultdict[str, float](float)
        for texts, query in searches if self._items else ():
            for found in rank(corpus_of(texts), query, now, _RANKED):
                chances[found.chunk.path] += found.score / len(searches)
        best = sorted(chances.items(), key=lambda each: -each[1])[:MOST_ITEMS]
        return [(chance, self._items[name]) for name, chance in best if chance >= LEAST_CHANCE]
