"""Turns text into words and search terms, translates single words, and finds listed phrases."""

import re
import threading
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence

import opencc
import Stemmer

from gateway.digest import digest
from gateway.resources import deferred, listed, load_data

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
"""Holds the ranges of Chinese characters, for use inside a character class."""

# Kana, Hangul and Thai join words without spaces, or glue particles to them.
_UNSPACED = HAN + "\u3041-\u3096\u30a1-\u30fa\u30fc\u3005\uac00-\ud7a3\u0e01-\u0e4e"
_HAN_RUN = re.compile(f"[{HAN}]+")
_LETTER = f"[^\\W_{_UNSPACED}]"
_TOKEN = re.compile(f"([{_UNSPACED}]+)|({_LETTER}+(?:'{_LETTER}+)?)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PART = re.compile(r"\d+|[^\W\d]{2,}")
_MAX_WORD_LENGTH = 64
# `fold` does not convert the particle 著, because Simplified Chinese also uses that character.
_VARIANTS = str.maketrans("’‘著妳", "''着你")

_WORDS = load_data("terms")
_STOP_WORDS = frozenset(_WORDS["english_stop_words"].split())
_WEAK_CHARACTERS = frozenset(_WORDS["chinese_weak_characters"])

_WORD = re.compile(rf"[^\W_{HAN}]+|\S")
_NEGATIONS = frozenset(listed("@negation"))
_SOFTENERS = frozenset(listed("@softener"))
_IGNORED = "ignored"

_NOT_LETTERS = re.compile(r"[\W_]+")


def _groups(listing: str) -> dict[str, str]:
    return {word: group.split()[0] for group in listing.split(",") for word in group.split()}


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    return deferred("|".join(sorted(words, key=len, reverse=True)))


_FORMS = _groups(_WORDS["english_forms"])
_SYNONYMS = _groups(_WORDS["chinese_synonyms"])
_SYNONYM = _any_of(_SYNONYMS)
_MAINLAND = dict(pair.split("=") for pair in load_data("regional")["taiwan"].split())
_OF_TAIWAN = _any_of(_MAINLAND)
_CHINESE_STOP_WORD = _any_of(_WORDS["chinese_stop_words"].split())

_simplifier = opencc.OpenCC("t2s")
_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


def fold(text: str) -> str:
    """Normalises text for comparison: Unicode compatibility forms, letter case and Traditional characters."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", text).casefold()
    return _HAN_RUN.sub(lambda run: str(_simplifier.convert(run[0])), text)


def fold_aligned(text: str) -> str:
    """Folds a text as `fold` does, but keeps every character's offset."""
    folded = fold(text)
    if len(folded) != len(text):
        folded = "".join(map(_fold_character, text))
    return folded.translate(_VARIANTS)


def _fold_character(character: str) -> str:
    folded = fold(character)
    return folded if len(folded) == 1 else character


def terms(text: str) -> list[str]:
    """Returns the search terms of a text, with repeats. Both Chinese scripts give the same terms."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    found: list[str] = []
    for run, word in _TOKEN.findall(_THOUSANDS.sub("", text)):
        found += _run_terms(run) if run else _word_terms(word[:_MAX_WORD_LENGTH])
    return found


def is_unspaced(term: str) -> bool:
    """Returns whether a term is a character or a pair of them, not a word."""
    return not term.isascii() and _TOKEN.findall(term[0]) == [(term[0], "")]


def is_pair(term: str) -> bool:
    """Returns whether a term is two neighbouring characters, which need not be a word."""
    return len(term) == 2 and is_unspaced(term)


def chinese_share(text: str) -> float:
    """Returns the share of a text that is in an unspaced script. A word counts as two characters."""
    if text.isascii():
        return 0.0
    pieces = _TOKEN.findall(text)
    characters = sum(len(run) for run, _ in pieces)
    return characters / max(1, characters + 2 * sum(1 for _, word in pieces if word and not word.isdigit()))


def _word_terms(word: str) -> tuple[str, ...]:
    if word in _STOP_WORDS:
        return ()
    if "'" in word:
        head, _, tail = word.partition("'")
        return _word_terms(head if len(tail) <= 2 else head + tail)
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    if not word.isalpha():
        return tuple(dict.fromkeys([word, *(part for part in _PART.findall(word) if len(part) > 2)]))
    with _stemming:
        return (_stemmer.stemWord(_FORMS.get(word, word)),)


def _run_terms(run: str) -> list[str]:
    """Returns the run's terms, plus those of its regional synonyms, so that either region's word matches."""
    simplified = _simplifier.convert(run)
    written = _grams(simplified)
    common = _SYNONYM.sub(lambda word: _SYNONYMS[word[0]], simplified)
    if common == simplified:
        common = _OF_TAIWAN.sub(lambda word: _MAINLAND[word[0]], simplified)
    if common == simplified:
        return written
    known = set(written)
    return written + [gram for gram in _grams(common) if gram not in known]


def _grams(run: str) -> list[str]:
    found: list[str] = []
    for piece in _CHINESE_STOP_WORD.split(run):
        for at, character in enumerate(piece):
            if character not in _WEAK_CHARACTERS and not "\u3041" <= character <= "\u30fc":
                found.append(character)
            if at + 1 < len(piece):
                found.append(piece[at : at + 2])
    return found


def words(text: str) -> list[str]:
    """Returns the folded words without apostrophes. Each Chinese character or punctuation mark is one word."""
    return _WORD.findall(fold(text).replace("'", "").replace("’", ""))


class Lexicon:
    """Matches labelled phrases, given as word lists. The longest phrase at a position wins.

    Phrases labelled `ignored` exist to hide the shorter ones inside them, as "happy to" hides "happy".
    """

    def __init__(self, lists: Mapping[str, str], *, negatable: bool = False) -> None:
        self._negatable = negatable
        labels: dict[tuple[str, ...], list[str]] = {}
        for label, phrases in lists.items():
            for phrase in listed(phrases):
                own = labels.setdefault(tuple(words(phrase)), [])
                if label != _IGNORED:
                    own.append(label)
        self._by_first_word: dict[str, list[tuple[list[str], list[str]]]] = {}
        for said in sorted(filter(None, labels), key=len, reverse=True):
            self._by_first_word.setdefault(said[0], []).append((list(said), labels[said]))

    def labels(self, said: list[str]) -> list[str]:
        """Returns the label of each phrase among the words, in order and with repeats."""
        return [label for _, labels in self._find(said) for label in labels]

    def phrases(self, said: list[str], label: str) -> list[str]:
        """Returns the phrases of one label among the words, as text."""
        return [
            (" " if phrase[0].isascii() else "").join(phrase) for phrase, labels in self._find(said) if label in labels
        ]

    def _find(self, said: list[str]) -> Iterator[tuple[list[str], list[str]]]:
        covered = 0
        for start in [place for place, word in enumerate(said) if word in self._by_first_word]:
            for phrase, labels in self._by_first_word[said[start]] if start >= covered else ():
                if said[start : start + len(phrase)] == phrase:
                    if not (self._negatable and _negated(said[max(covered, start - 2) : start])):
                        yield phrase, labels
                    covered = start + len(phrase)
                    break


def _negated(before: Sequence[str]) -> bool:
    return bool(before) and (before[-1] in _NEGATIONS or (before[-1] in _SOFTENERS and before[0] in _NEGATIONS))


def letters(text: str) -> str:
    """Returns a text's letters and digits, in one case and one Chinese script."""
    return _NOT_LETTERS.sub("", fold(text))


def wording_digest(text: str) -> str:
    """Returns a digest that ignores letter case, script, spacing and punctuation."""
    return digest(letters(text) or text)[:12]


def _glossary() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Returns the English for each Chinese word, in Simplified characters, and the Chinese for each English term."""
    english_for: dict[str, list[str]] = {}
    chinese_for: dict[str, list[str]] = {}
    for group in ",".join(load_data("glossary").values()).split(","):
        english = [word for word in group.split() if word.isascii()]
        chinese = [word for word in group.split() if not word.isascii()]
        for word in chinese:
            english_for.setdefault(word, []).extend(english)
        for term in dict.fromkeys(terms(" ".join(english))):
            chinese_for.setdefault(term, []).extend(chinese)
    return english_for, chinese_for


ENGLISH_FOR, CHINESE_FOR = _glossary()
CHINESE_WORD = _any_of(ENGLISH_FOR)
"""Matches the longest word of the glossary in folded text."""
