"""Decides whether two texts state the same fact. In doubt, they count as different and both are kept.

Whatever removes a memory as a copy (forgetting, compression, a purge) compares their `wording`. The recorder only
skips a repeat, so it compares the looser `claim`, which also matches a note that leaves out the subject.
"""

import datetime as dt
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, islice

import numpy as np

from gateway.language.chunk import Chunk, without_marks
from gateway.language.dates import find_periods
from gateway.language.prompt import normalise
from gateway.language.sentences import sentences
from gateway.language.terms import HAN, fold, fold_aligned, terms
from gateway.language.traits import derive, traits_of
from gateway.language.vocabulary import patterns, word_lists
from gateway.memory.index.corpus import Corpus
from gateway.memory.store import Memory, MemoryStore
from gateway.resources import load_data
from gateway.state.files import is_imported

MAX_COMPARED_NOTES = 200
"""At most this many of the user's own notes, among those with a fact's rarest terms, are compared with it."""
_RAREST_TERMS = 2
MAX_COMPARED_LENGTH = 1000
"""A longer text counts as a repeat only if it is identical."""

_PATTERNS = patterns(load_data("record")["duplicates"])
_TOKEN = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:[+#]+|(?<=[a-z])-(?!\w))?|(?<!\w)-(?=\d)|[$£€¥%]")
_CLAUSE_BREAK = re.compile(r"[,;(]| and | - |—")
_LABEL = re.compile(r"\A(?:\d{4}-\d\d-\d\d|note|fact|health|diet|preference|备注)\W{0,3}:\s*")
_NUMBER = re.compile(r"\d+")

_WORDS = word_lists("compress")
_FILLER = frozenset(_WORDS["filler"].split())
_FILLER_PHRASE = re.compile("|".join(rf"\b{each}\b" if each.isascii() else each for each in _WORDS["filler_phrases"]))
_NAME = re.compile(r"(?<=\w )[A-Z]\w*")
# Every sign counts, as in C++, -5 and blood group A-, but punctuation and Markdown do not.
_WORD_OR_SIGN = re.compile(rf"[{HAN}]|[^\W_{HAN}]+|(?<!\w)-(?=\d)|(?<=[a-z])-(?!\w)|[^\w\s.,;:!'\"。、’“”「」()*`—–-]")


def wording(text: str) -> str:
    """Returns a text's words in order, without filler or punctuation, with a newline before and after each sentence."""
    filler = _FILLER.difference(map(fold, _NAME.findall(text)))  # keeps the A of "plan A"
    lines = []
    for sentence in sentences(text):
        tokens = _WORD_OR_SIGN.findall(_FILLER_PHRASE.sub(" ", fold(sentence)))
        if kept := [token for token in tokens if token not in filler]:
            lines.append(" ".join(kept))
    return "\n".join(["", *lines, ""]) if lines else text


@dataclass(frozen=True, slots=True)
class _Lookup:
    """Indexes one file's memories by the hashes of their claims."""

    memories: tuple[Memory, ...]
    keys: dict[str, tuple[int, ...]]
    """This is keyed by text, so that adding a memory to a file only requires analysing the new one."""


class DuplicateIndex:
    """Indexes the recorded memories by their claims. It is not thread-safe."""

    def __init__(self, store: MemoryStore) -> None:
        self._store = store
        self._indexed: dict[str, _Lookup] = {}
        self._paths: defaultdict[int, list[str]] = defaultdict(list)

    @property
    def is_empty(self) -> bool:
        return not self._indexed

    def refresh(self) -> None:
        files = self._store.by_file()
        for path in self._indexed.keys() | files.keys():
            old = self._indexed.get(path)
            if old is None or old.memories is not files.get(path):
                self._index(path, files.get(path, ()), old.keys if old else {})

    def repeated(self, memory: Memory) -> Memory | None:
        """Returns the current memory that already says this, if there is one."""
        wanted = claim(memory.text)
        day = memory.time.date()
        alike = (old for old in self._memories_with(wanted) if wanted in claims(old.text))
        return next((old for old in alike if same_days(memory.text, day, old.text, old.time.date())), None)

    def _memories_with(self, key: str) -> list[Memory]:
        wanted = hash(key)
        found = []
        for path in self._paths.get(wanted, ()):
            lookup = self._indexed[path]
            found += [old for old in lookup.memories if not old.superseded and wanted in lookup.keys[old.text]]
        return found

    def _index(self, path: str, memories: tuple[Memory, ...], before: dict[str, tuple[int, ...]]) -> None:
        keys = {memory.text: before.get(memory.text) or _keys(memory.text) for memory in memories}
        old = set().union(*before.values())
        new = set().union(*keys.values())
        for key in old - new:
            self._paths[key].remove(path)
            if not self._paths[key]:
                del self._paths[key]
        for key in new - old:
            self._paths[key].append(path)
        self._indexed[path] = _Lookup(memories, keys)
        if not memories:
            del self._indexed[path]


def in_own_notes(corpus: Corpus, memory: Memory, listener: str | None) -> Chunk | None:
    """Returns the chunk of the user's own files that already says this, if there is one."""
    index = corpus.snapshot.index
    wanted = claim(memory.text)
    day = memory.time.date()
    postings = sorted(filter(len, (index.occurrences(term)[0] for term in set(terms(memory.text)))), key=len)
    slots: list[int] = reduce(np.intersect1d, postings[:_RAREST_TERMS]).tolist() if postings else []
    own = (chunk for slot in reversed(slots) if not is_imported((chunk := index.chunks[slot]).path))
    for chunk in reversed(list(islice(own, MAX_COMPARED_NOTES))):
        text = without_marks(chunk.text).removeprefix(listener or "")
        says_it = chunk.traits is None and wanted in claims(text) and _is_about_user(chunk, listener)
        if says_it and same_days(memory.text, day, text, chunk.date) and not traits_of(chunk).superseded:
            return chunk
    return None


def _is_about_user(chunk: Chunk, listener: str | None) -> bool:
    """Returns whether a note is about the user. "Likes tea" is about whoever its heading or parent bullet names."""
    above = " ".join((*chunk.headings[-1:], chunk.lead)).strip()
    if not above or (listener and listener in above):
        return True
    names_subject = _PATTERNS["names_subject"].match(fold_aligned(chunk.text))
    return bool(names_subject or (_PATTERNS["about_user"].search(fold_aligned(above)) and not derive(above).people))


def _keys(text: str) -> tuple[int, ...]:
    return tuple(map(hash, claims(text)))


def claim(text: str) -> str:
    """Returns a normal form that is equal for texts that say the same thing."""
    if len(text) > MAX_COMPARED_LENGTH:
        return text
    return _claim_of(" ".join(map(normalise, sentences(fold_aligned(text)))))


def claims(text: str) -> set[str]:
    """Returns the claim of the text, and of each part that stands alone: a sentence, or its opening clauses."""
    found = {claim(text)}
    for sentence in sentences(fold_aligned(text[:MAX_COMPARED_LENGTH])):
        pieces = _CLAUSE_BREAK.split(normalise(_LABEL.sub("", sentence)))
        found.update(map(_claim_of, accumulate(pieces[:4], lambda head, piece: f"{head} {piece}")))
        found.update(_claim_of(piece) for piece in pieces[1:] if piece.lstrip().startswith(("i ", "my ", "我")))
    return found


def same_days(text: str, day: dt.date, other: str, other_day: dt.date | None) -> bool:
    """Returns whether relative dates such as "next Friday" refer to the same days in both texts."""
    if other_day is None or other_day == day:
        return True
    periods = [period for period in find_periods(text, day) if period.repeats != "yearly"]
    return set(periods) <= set(find_periods(other, other_day))


def _claim_of(normalised: str) -> str:
    tokens = [_stem(token) for token in _TOKEN.findall(_PATTERNS["idle"].sub(" ", normalised))]
    if _PATTERNS["ordered"].search(normalised) or len(_NUMBER.findall(normalised)) > 1 or not normalised.isascii():
        return " ".join(tokens)
    # The first word keeps its position, because "Tom owes me" differs from "I owe Tom".
    return " ".join([*tokens[:1], *sorted(tokens[1:])])


def _stem(token: str) -> str:
    return next(iter(terms(token)), token) if token.isascii() and token.isalpha() else token
