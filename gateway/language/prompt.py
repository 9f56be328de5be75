"""Reads a prompt: the user's own sentences, and any plain request to remember or forget.

Every other wording of a request is left to the model. The patterns are in `data/prompt.yaml`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gateway.cache import cached
from gateway.language.pleasantries import pleasantries_in
from gateway.language.sentences import clauses, cut, join, sentences, without_quotations
from gateway.language.terms import fold_aligned
from gateway.resources import load_data, pattern, patterns

MAX_CLAUSE_LENGTH = 400
"""Patterns read only this far into a clause, so that text with no punctuation costs no more than prose."""
MAX_SENTENCE_LENGTH = 1200
MAX_SENTENCES = 24
PASTED_LENGTH = 1500
"""In a longer prompt, only the first and last paragraphs are treated as the user's own words."""
MAX_REFERENCED_LENGTH = 600
"""A bare "remember that" records this many characters of the assistant's message."""
MAX_FORGET_LENGTH = 200

_DATA = load_data("prompt")
_CONTRACTIONS = patterns(_DATA["contractions"])
_PATTERNS = patterns(_DATA["patterns"])
# Matches code, quoted mail and tagged blocks, which were pasted by the user or added by a client or the gateway.
_NOT_USERS_WORDS = re.compile(
    r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*|<([A-Za-z][\w-]{0,40})[^<>]{0,200}>.*?(?:</\1>|\Z)", re.S | re.M
)
_QUESTION_MARK = re.compile(r"[?？][\s!?！？)）\"”]*\Z")

_PLAIN = _DATA["plain"]
_LEAD = f"(?:(?:{_PLAIN['lead']})[ ,、:!…-]*){{0,4}}"
_REMEMBER = pattern(f"[-*• ]*{_LEAD}(?:{_PLAIN['remember']})[ ,、:!—–-]*")
_FORGET = pattern(f"{_LEAD}(?:{_PLAIN['forget']})")
_MAY_REMEMBER = pattern(_PLAIN["hint"])
_POINTER = pattern(f"(?:{_PLAIN['pointer']})?(?:[ ,]*(?:{_PLAIN['tail']}))*[ .!。:;~]*")
_TAIL = pattern(f"(?:[ ,]*(?:{_PLAIN['tail']})){{0,3}}[ .!。~]*$")
_SOURCE = pattern(_PLAIN["source"])
_NEVER_MIND = pattern(_PLAIN["never_mind"])
_SECOND_CLAUSE = re.compile(r"(?<!\d),|,(?!\d)|[;?\n。!]")


@dataclass(frozen=True, slots=True)
class Clause:
    """Holds one clause as it was typed, and whether it is a question or a command."""

    text: str
    normalised: str
    """Holds the form that patterns match."""
    asks: bool
    commands: bool

    @property
    def introduces_pasted_text(self) -> bool:
        """Returns whether the clause introduces text to work on, in which "I" may not be the user."""
        colon = ":" if _ends_in_colon(self.text) else ""
        return bool(_PATTERNS["material"].search(self.normalised + colon))


@dataclass(frozen=True)
class Prompt:
    """Holds a user's message. Each part of its reading is worked out when it is first needed."""

    text: str

    @cached_property
    def sentences(self) -> tuple[tuple[Clause, ...], ...]:
        """Returns the clauses of each sentence that the user wrote, up to any text that was given to work on."""
        return tuple(_own_sentences(self.text))

    @property
    def asks_or_commands(self) -> bool:
        return any(clause.asks or clause.commands for sentence in self.sentences for clause in sentence)

    @cached_property
    def has_task(self) -> bool:
        """Returns whether the prompt asks for something, so that what it states may be only background."""
        if len(self.text) > PASTED_LENGTH or self.asks_or_commands:
            return True
        return any(_PATTERNS["wish"].search(clause.normalised) for sentence in self.sentences for clause in sentence)

    @cached_property
    def is_small_talk(self) -> bool:
        return not any(map(str.isalnum, self.text)) or bool(pleasantries_in(self.text))

    @cached_property
    def is_from_a_program(self) -> bool:
        """Returns whether a client or the gateway sent the text in the user's role."""
        return bool(_PATTERNS["machine"].search(self.text))


@cached
def read(text: str) -> Prompt:
    """Returns the reading of a prompt, which all the steps of a turn share."""
    return Prompt(text)


def normalise(folded: str) -> str:
    """Expands contractions and drops filler and end punctuation, so that one pattern matches many phrasings.

    The text must already have passed through `fold_aligned`.
    """
    for full, short in _CONTRACTIONS.items():
        folded = short.sub(full, folded)
    bare = " ".join(folded.split()).strip(" -*•.,;:!?。、~…—–")
    return _PATTERNS["filler"].sub("", bare).strip()


def as_typed(parts: Sequence[Clause]) -> str:
    """Returns the text of some clauses, without the punctuation that joined them to others."""
    return "".join(part.text for part in parts).strip(" \t,;，；、—–-")


def may_ask_to_remember(text: str) -> bool:
    """Returns False for most texts that hold no request to remember. It is a quick first check."""
    return bool(_MAY_REMEMBER.search(text))


def to_remember(message: str, previous: str = "") -> list[str]:
    """Returns the text that each request asks to keep. It is empty for a request that refers to nothing.

    A bare "remember this" means the lines below it, or else what the message said before, or else `previous`.
    """
    if not may_ask_to_remember(message):
        return []
    wanted: list[str] = []
    lines = message.split("\n")
    for number, own in enumerate(_users_words(message).split("\n")):
        opens_a_list = _ends_in_colon(lines[number])
        before, stated = _split_at_command(own)
        if stated is None:
            if opens_a_list or _introduces_pasted_text(own[:MAX_FORGET_LENGTH]):
                break
            continue
        below = "\n".join(lines[number + 1 :]).strip()
        if below and (opens_a_list or not (stated or before)):
            return [*wanted, f"{stated}\n{below}" if stated else below]
        if not stated and not wanted:
            stated = "\n".join([*lines[:number], before]).strip()
        wanted.append(stated or cut(previous, MAX_REFERENCED_LENGTH))
    return wanted


def to_forget(message: str) -> str | None:
    """Returns the words that name what to forget, or None if the whole message is not such a request.

    They are empty for "forget that".
    """
    message = message.strip()
    if len(message) > MAX_FORGET_LENGTH:
        return None
    command = _FORGET.fullmatch(_TAIL.sub("", fold_aligned(message)))
    if command is None:
        return None
    subject = (command["english"] or command["chinese"] or command["fronted"]).strip(" :")
    if _NEVER_MIND.fullmatch(subject) or _SECOND_CLAUSE.search(subject) or len(sentences(message)) > 1:
        return None
    return "" if _POINTER.fullmatch(subject) else _SOURCE.sub("", subject).strip()


def _users_words(prompt: str) -> str:
    """Returns the prompt with everything but the user's own words blanked. Line numbers are preserved."""
    return _NOT_USERS_WORDS.sub(lambda block: "\n" * block[0].count("\n") or " ", prompt)


def _own_sentences(prompt: str) -> Iterator[tuple[Clause, ...]]:
    text = _users_words(prompt).strip()
    if len(text) > PASTED_LENGTH:
        paragraphs = text.replace("\r\n", "\n").split("\n\n")
        text = "\n".join(each[:PASTED_LENGTH] for each in dict.fromkeys([paragraphs[0], paragraphs[-1]]))
    for sentence in sentences(text)[:MAX_SENTENCES]:
        parts = _read_clauses(sentence[:MAX_SENTENCE_LENGTH])
        material = next((index for index, part in enumerate(parts) if part.introduces_pasted_text), None)
        if own := parts[:material]:
            yield tuple(own)
        if material is not None:
            return


def _read_clauses(sentence: str) -> list[Clause]:
    parts = []
    for text in clauses(sentence):
        normalised = normalise(without_quotations(fold_aligned(text))[:MAX_CLAUSE_LENGTH])
        asks = bool(_PATTERNS["question"].search(normalised))
        parts.append(Clause(text, normalised, asks, bool(_PATTERNS["command"].match(normalised))))
    if _QUESTION_MARK.search(without_quotations(sentence)[-8:]) and not any(part.asks for part in parts):
        parts[-1] = replace(parts[-1], asks=True)
    return parts


def _introduces_pasted_text(sentence: str) -> bool:
    return any(part.introduces_pasted_text for part in _read_clauses(sentence))


def _ends_in_colon(text: str) -> bool:
    return text.rstrip().endswith((":", "："))


def _split_at_command(line: str) -> tuple[str, str | None]:
    """Returns what a line says before its command, and what it states from there on, or None if it has no command."""
    parts = sentences(line) if may_ask_to_remember(line) else []
    masked, start = without_quotations(line), 0
    for number, sentence in enumerate(parts):
        start = line.index(sentence, start)
        folded = fold_aligned(masked[start : start + len(sentence)])
        if (command := _REMEMBER.match(folded)) and not folded.endswith(("?", "吗")):
            stated = _continuation(parts[number + 1 :])
            if not _POINTER.fullmatch(folded, command.end()):
                stated.insert(0, sentence[command.end() :])
            return join(parts[:number]), join(stated)
        # Chinese puts a comma where English ends a sentence: "…，记下来".
        said, comma, last = folded.rpartition(",")
        if comma and (command := _REMEMBER.match(last)) and _POINTER.fullmatch(last, command.end()):
            return join([*parts[:number], sentence[: len(said)]]), ""
        if _introduces_pasted_text(sentence):
            break
    return "", None


def _continuation(following: list[str]) -> list[str]:
    """Returns the sentences that go on from a request, up to the first question or order."""
    kept = []
    for sentence in following:
        if command := _REMEMBER.match(fold_aligned(sentence)):
            sentence = sentence[command.end() :]
        elif any(part.asks or part.commands for part in _read_clauses(sentence)):
            break
        if not _POINTER.fullmatch(fold_aligned(sentence)):
            kept.append(sentence)
    return kept
