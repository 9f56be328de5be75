"""Gathers every wording that a memory has had, and recognises those wordings in other text."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Sequence
from functools import cached_property

from gateway import tokens
from gateway.language.chunk import Chunk
from gateway.language.phrases import Phrases, fingerprint, words
from gateway.language.sentences import sentences
from gateway.language.terms import HAN, fold, letters, terms
from gateway.memory.store import Memory
from gateway.memory.store.changes import id_of
from gateway.memory.store.memory import context_of, prompt_of
from gateway.memory.write.decider import Decider
from gateway.memory.write.turn import CompletedTurn
from gateway.settings.memory import MemorySettings
from gateway.state.traces import Traces

# These sizes are in UTF-8 bytes. A shorter piece of a text often occurs elsewhere by chance.
_MIN_PROMPT_BYTES = 12
_MIN_SENTENCE_BYTES = 24
_OPENING_BYTES = 48
_MIN_TELLING_LENGTH = 5
_THREE_HAN = re.compile(f"[{HAN}]{{3}}")
_MAX_ECHOES = 20
_REWORDED_SHARE = 2 / 3
_CLAUSE_END = re.compile(r"[.!?;。！？；\n]")


class Wordings:
    """Holds the texts of the memories that a purge erases, and the sentences of their exchanges that repeat them."""

    def __init__(self, texts: Iterable[str], echoes: Iterable[str] = (), telling: Iterable[str] = ()) -> None:
        self.telling = tuple(telling)
        self.texts = tuple(dict.fromkeys(texts))
        parts = (part for text in self.texts for part in sentences(text) if _size(part) >= _MIN_SENTENCE_BYTES)
        self.phrases = tuple(dict.fromkeys([*self.texts, *parts, *echoes]))

    @cached_property
    def exact(self) -> Phrases:
        return Phrases(map(fingerprint, self.texts))

    def are_given_away_by(self, text: str) -> bool:
        """Returns whether the text holds a whole wording, or a rare word from `telling_words`."""
        return self.exact.occur_in(text) or self._telling.occur_in(text)

    def are_quoted_in(self, text: str) -> bool:
        """Returns whether the text holds such a rare word, a wording, or the start of one that was cut short."""
        return self._quotes.occur_in(text)

    def are_repeated_in(self, text: str) -> bool:
        """Returns whether the text quotes a wording, or has a sentence with its longest term and most of the others."""
        if self.are_quoted_in(text):
            return True
        folded = fold(text)
        for longest, own in self._terms:
            # A stem may end differently from its word, as "allergi" does.
            if (longest[:-1] or longest) not in folded:
                continue
            for clause in _CLAUSE_END.split(text):
                said = set(terms(clause))
                if longest in said and len(own & said) >= max(2, _REWORDED_SHARE * len(own)):
                    return True
        return False

    @cached_property
    def _telling(self) -> Phrases:
        return Phrases(map(fingerprint, self.telling))

    @cached_property
    def _quotes(self) -> Phrases:
        return Phrases(map(fingerprint, [*self.phrases, *map(_opening, self.phrases), *self.telling]))

    @cached_property
    def _terms(self) -> list[tuple[str, set[str]]]:
        return _terms_of(self.texts)


def wordings_of(
    versions: Sequence[Memory], same_exchange: Sequence[Memory], staying: Container[str], traces: Traces
) -> Wordings:
    """Returns the wordings of one memory.

    `same_exchange` holds the other memories that were recorded with it. `staying` holds the text of each memory that
    is kept, as `letters` normalises it.
    An edit in a text editor leaves no backup, so a lost first wording is read again from the message that stated it.
    """
    origins = filter(None, map(traces.origin_of, {memory.time for memory in versions}))
    kept = [prompt_of(memory) for memory in (*versions, *same_exchange)]
    prompts = {each.removesuffix("…") for each in (*kept, *(trace.prompt for trace in origins))}
    texts = [memory.text for memory in versions]
    stated = [fact for prompt in sorted(prompts) for fact in _facts(prompt, versions[0])]
    if set(map(letters, stated)).isdisjoint(map(letters, texts)):
        texts += (fact for fact in stated if letters(fact) not in staying)
    context = (text for memory in (*versions, *same_exchange) for text in context_of(memory))
    echoes = [each for each in _echoes(context, texts) if letters(each) not in staying][:_MAX_ECHOES]
    return Wordings(texts, [*(each for each in sorted(prompts) if _is_about(each, texts)), *echoes])


def telling_words(texts: Iterable[str], elsewhere: Iterable[str]) -> list[str]:
    """Returns the rare words that are enough to reveal a memory, such as the name of a medicine.

    Such a word is in no memory or note that stays, and is too rare for the tokenizer to have one token for it. In
    Chinese it is three characters in a row, no two of which make a token. Without the tokenizer's vocabulary, only long
    words and numbers count.
    """
    tokens.load_vocabulary()
    rare = set()
    for found in map(words, texts):
        rare |= {word for word in found if _is_rare_word(word)}
        runs = ("".join(found[at : at + 3]) for at in range(len(found) - 2))
        rare |= {run for run in runs if _THREE_HAN.fullmatch(run) and _is_rare_run(run)}
    staying = fold("\n".join(elsewhere)) if rare else ""
    return sorted(word for word in rare if word not in staying)


def resembling(texts: Iterable[str], others: Iterable[Chunk]) -> tuple[Chunk, ...]:
    """Returns the lines that share a word with the texts, for the user to judge. A shared number counts for most."""
    wanted = {term for text in texts for term in terms(text) if len(term) > 1}
    sharing = [(line, shared) for line in others if (shared := wanted.intersection(terms(line.text)))]
    holders = Counter(term for _, shared in sharing for term in shared)

    def likeness(shared: set[str]) -> tuple[float, float]:
        numbers = (term for term in shared if any(map(str.isdigit, term)))
        return sum(1 / holders[term] for term in numbers), sum(1 / holders[term] for term in shared)

    sharing.sort(key=lambda each: likeness(each[1]), reverse=True)
    closest: dict[str, Chunk] = {}
    for line, _ in sharing:
        closest.setdefault(id_of(line), line)
    return tuple(closest.values())


def _is_rare_word(word: str) -> bool:
    if word.isdecimal():
        return len(word) >= _MIN_TELLING_LENGTH
    if not tokens.is_exact():
        return len(word) >= 2 * _MIN_TELLING_LENGTH
    spellings = (word, word.capitalize())
    return len(word) >= _MIN_TELLING_LENGTH and all(tokens.count(f" {each}") > 1 for each in spellings)


def _is_rare_run(run: str) -> bool:
    has_no_stop_word = all(map(terms, run))
    return has_no_stop_word and tokens.is_exact() and all(tokens.count(pair) > 1 for pair in (run[:2], run[1:]))


def _facts(prompt: str, memory: Memory) -> list[str]:
    decision = Decider(MemorySettings(), lambda: 0.0).on_exchange(CompletedTurn(prompt, "", memory.time))
    return [fact.text for fact in decision.facts] if decision.remember else []


def _is_about(prompt: str, texts: Collection[str]) -> bool:
    """Returns whether a prompt states the memory, which "yes, go ahead" and "remember that" do not."""
    own = set(terms(prompt))
    return _size(prompt) >= _MIN_PROMPT_BYTES and any(own.intersection(terms(text)) for text in texts)


def _echoes(context: Iterable[str], texts: Collection[str]) -> list[str]:
    """Returns the sentences of the context that share a wording's longest term, or two of its terms."""
    wordings = _terms_of(texts)
    said = {each: set(terms(each)) for text in context for each in sentences(text)}
    return [
        sentence
        for sentence, own in said.items()
        if len(own) > 1 and any(longest in own or len(own & found) > 1 for longest, found in wordings)
    ]


def _terms_of(texts: Iterable[str]) -> list[tuple[str, set[str]]]:
    """Returns each text's longest term, and all its terms."""
    return [(max(found, key=len), set(found)) for found in map(terms, texts) if found]


def _opening(text: str) -> str:
    kept, size = [], 0
    for word in words(text):
        if size < _OPENING_BYTES:
            kept.append(word)
            size += _size(word)
    return " ".join(kept)


def _size(text: str) -> int:
    return sum(len(word.encode()) for word in words(text))
