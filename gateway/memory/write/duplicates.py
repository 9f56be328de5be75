"""Decides whether two texts state the same fact. In doubt, they count as different and both are kept.

Whatever removes a memory as a copy (forgetting, compression, a purge) compares their `wording`. The recorder only
skips a repeat, so it compares the looser `claim`, which also matches a note that leaves out the subject.
"""

import datetime as dt
import re
from functools import reduce
from itertools import accumulate, chain, islice

import numpy as np

from gateway.language.chunk import Chunk, without_marks
from gateway.language.dates import find_periods
from gateway.language.prompt import normalise
from gateway.language.sentences import sentences
from gateway.language.terms import HAN, fold, fold_aligned, terms
from gateway.language.traits import derive, traits_of
from gateway.memory.index.corpus import Corpus
from gateway.memory.store import Memory, MemoryStore
from gateway.resources import load_data, patterns, word_lists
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


class _FileClaims:
    """Holds the hashes of the claims of one file's memories. Only a text that is not in `before` is analysed."""

    def __init__(self, memories: tuple[Memory, ...], before: "_FileClaims | None") -> None:
        known = before.by_text if before else {}
        self.memories = memories
        self.by_text: dict[str, tuple[int, ...]] = {
            memory.text: known.get(memory.text) or tuple(map(hash, claims(memory.text))) for memory in memories
        }
        self.hashes = frozenset(chain.from_iterable(self.by_text.values()))


class DuplicateIndex:
    """Indexes the recorded memories by their claims. It is not thread-safe."""

    def __init__(self, store: MemoryStore) -> None:
        self._store = store
        self._files: dict[str, _FileClaims] = {}

    @property
    def is_empty(self) -> bool:
        return not self._files

    def refresh(self) -> None:
        files = {}
        for path, memories in self._store.by_file().items():
            before = self._files.get(path)
            if before and before.memories is memories:
                files[path] = before
            elif memories:
                files[path] = _FileClaims(memories, before)
        self._files = files

    def repeated(self, memory: Memory) -> Memory | None:
        """Returns the current memory that already says this, if there is one."""
        wanted = claim(memory.text)
        for file in self._files.values():
            if hash(wanted) not in file.hashes:
                continue
            for old in file.memories:
                is_alike = hash(wanted) in file.by_text[old.text] and wanted in claims(old.text)
                if is_alike and not old.superseded and _same_days(memory, old.text, old.time.date()):
                    return old
        return None


def in_own_notes(corpus: Corpus, memory: Memory, listener: str | None) -> Chunk | None:
    """Returns the chunk of the user's own files that already says this, if there is one."""
    index, wanted = corpus.snapshot.index, claim(memory.text)
    postings = sorted(filter(len, (index.occurrences(term)[0] for term in set(terms(memory.text)))), key=len)
    slots: list[int] = reduce(np.intersect1d, postings[:_RAREST_TERMS]).tolist() if postings else []
    own = (chunk for slot in reversed(slots) if not is_imported((chunk := index.chunks[slot]).path))
    for chunk in reversed(list(islice(own, MAX_COMPARED_NOTES))):
        text = without_marks(chunk.text).removeprefix(listener or "")
        says_it = chunk.traits is None and wanted in claims(text) and _is_about_user(chunk, listener)
        if says_it and _same_days(memory, text, chunk.date) and not traits_of(chunk).superseded:
            return chunk
    return None


def _is_about_user(chunk: Chunk, listener: str | None) -> bool:
    """Returns whether a note is about the user. "Likes tea" is about whoever its heading or parent bullet names."""
    above = " ".join((*chunk.headings[-1:], chunk.lead)).strip()
    if not above or (listener and listener in above):
        return True
    names_subject = _PATTERNS["names_subject"].match(fold_aligned(chunk.text))
    return bool(names_subject or (_PATTERNS["about_user"].search(fold_aligned(above)) and not derive(above).people))


def claim(text: str) -> str:
    """Returns what a text claims, in a form that is equal for texts that say the same thing."""
    if len(text) > MAX_COMPARED_LENGTH:
        return text
    return _essential_words(" ".join(map(normalise, sentences(fold_aligned(text)))))


def claims(text: str) -> set[str]:
    """Returns the claim of the text, and of each part that stands alone: a sentence, or its opening clauses."""
    found = {claim(text)}
    for sentence in sentences(fold_aligned(text[:MAX_COMPARED_LENGTH])):
        pieces = _CLAUSE_BREAK.split(normalise(_LABEL.sub("", sentence)))
        found.update(map(_essential_words, accumulate(pieces[:4], lambda head, piece: f"{head} {piece}")))
        found.update(_essential_words(piece) for piece in pieces[1:] if piece.lstrip().startswith(("i ", "my ", "我")))
    return found


def _same_days(memory: Memory, other: str, other_day: dt.date | None) -> bool:
    """Returns whether relative dates such as "next Friday" refer to the same days in both texts."""
    day = memory.time.date()
    if other_day is None or other_day == day:
        return True
    periods = [period for period in find_periods(memory.text, day) if period.repeats != "yearly"]
    return set(periods) <= set(find_periods(other, other_day))


def _essential_words(normalised: str) -> str:
    tokens = [_stem(token) for token in _TOKEN.findall(_PATTERNS["idle"].sub(" ", normalised))]
    if _PATTERNS["ordered"].search(normalised) or len(_NUMBER.findall(normalised)) > 1 or not normalised.isascii():
        return " ".join(tokens)
    # The first word keeps its position, because "Tom owes me" differs from "I owe Tom".
    return " ".join([*tokens[:1], *sorted(tokens[1:])])


def _stem(token: str) -> str:
    return next(iter(terms(token)), token) if token.isascii() and token.isalpha() else token
