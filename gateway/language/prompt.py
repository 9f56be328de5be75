"""Reads a prompt: its clauses, and any plain request to remember or forget.

Every other wording is left to the model. The commands are listed under `plain` in `data/record.yaml`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gateway.language.sentences import cut, join, sentences
from gateway.language.terms import fold
from gateway.patterns import deferred
from gateway.resources import load_data

DATA: dict[str, Any] = load_data("record")

_NAME = re.compile("@(" + "|".join(sorted(DATA["words"], key=len, reverse=True)) + ")")
# `fold` does not convert the particle 著, because Simplified Chinese also uses that character.
_VARIANTS = str.maketrans("’‘著妳", "''着你")

MAX_CLAUSE_LENGTH = 400
"""Patterns read only this far into a clause, so that text with no punctuation costs no more than prose."""
MAX_SENTENCE_LENGTH = 1200
MAX_SENTENCES = 24
PASTED_LENGTH = 1500
"""In a longer prompt, only the first and last paragraphs are treated as the user's own words."""

MAX_REFERENCED_LENGTH = 600
"""A bare "remember that" records this many characters of the assistant's message."""
MAX_FORGET_LENGTH = 200

_PLAIN = DATA["plain"]
_LEAD = f"(?:(?:{_PLAIN['lead']})[ ,、:!…-]*){{0,4}}"


def pattern(source: str | list[str]) -> re.Pattern[str]:
    """Compiles one regular expression, or an alternation of several, expanding each `@name`."""
    text = source if isinstance(source, str) else "|".join(f"(?:{each})" for each in source)
    while _NAME.search(text):
        text = _NAME.sub(lambda name: DATA["words"][name[1]], text)
    return deferred(text.replace("\n", ""), re.ASCII)


_CONTRACTIONS = [(pattern(short), full) for short, full in DATA["contractions"].items()]
_ANY_CONTRACTION = re.compile(r"'|\b(?:im|ive|cannot|gonna)\b|nt\b|本人|俺", re.ASCII)
_FILLER = pattern(DATA["filler"])
MACHINE = pattern(DATA["machine"])
"""Matches text that a program sent in the user's role."""
_SMALL_TALK = pattern(DATA["small_talk"])


def is_small_talk(text: str) -> bool:
    return bool(_SMALL_TALK.match(fold_aligned(text)))


def fold_aligned(text: str) -> str:
    """Converts text to lower case and Simplified Chinese, preserving every character's offset."""
    folded = fold(text)
    if len(folded) != len(text):
        folded = "".join(one if len(one := fold(character)) == 1 else character for character in text)
    return folded.translate(_VARIANTS)


def normalise(folded: str) -> str:
    """Expands contractions and drops filler and end punctuation, so that one pattern matches many phrasings.

    The text must already have passed through `fold_aligned`.
    """
    if _ANY_CONTRACTION.search(folded):
        for short, full in _CONTRACTIONS:
            folded = short.sub(full, folded)
    return _FILLER.sub("", " ".join(folded.split()).strip(" -*•.,;:!?。、~…—–")).strip()


_QUESTION = pattern(DATA["question"])
_COMMAND = pattern(DATA["command"])
_CLAUSE_START = re.compile(
    r"(?<=[,;])(?!\d{3})|(?<=[—–])|(?<= - )|(?<=[\u3400-\u9fff] )(?=[\u3400-\u9fff])"
    r"|(?<= )(?=(?:and|but|so|because|since|as|given(?: that)?) "
    r"(?:i|we|(?:my|our)(?= (?:\S+ ){1,4}\S)|the password|what|how|can you)\b(?! was))"
    r"|(?<=[a-z] )(?=so (?:please|do|don't|no|keep|skip)\b|(?:can|could) you\b|(?:what|how) (?:should|can|do) i\b)"
    r"|(?<=[^,])(?=所以|但是|可是|请问|有什么|有没有|怎么办)"
)
# Matches code, quoted mail and tagged blocks, which were pasted by the user or added by a client or the gateway.
_NOT_USERS_WORDS = re.compile(
    r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*|<([A-Za-z][\w-]{0,40})[^<>]{0,200}>.*?(?:</\1>|\Z)", re.S | re.M
)
_MATERIAL = pattern(DATA["material"])
_ASKS = re.compile(r"\?[\s!?)\"”]*\Z")
_QUOTED = re.compile(r'"[^"\n]{12,400}"|“[^”\n]{5,400}”|「[^」\n]{5,400}」')
_EDGE_PUNCTUATION = " \t,;，；、—–-"


@dataclass(frozen=True, slots=True)
class Clause:
    """Holds one clause, and whether it is a question or a command."""

    text: str
    """Holds the clause as it was typed."""
    normalised: str
    """Holds the normalised form that the patterns match."""
    asks: bool
    commands: bool

    @property
    def introduces_pasted_text(self) -> bool:
        """Returns whether the clause introduces text to work on, in which "I" may not be the user."""
        is_label = self.text.rstrip().endswith((":", "："))
        return bool(_MATERIAL.search(f"{self.normalised}:" if is_label else self.normalised))


def users_words(prompt: str) -> str:
    """Returns the prompt with everything but the user's own words blanked. Line numbers are preserved."""
    return _NOT_USERS_WORDS.sub(lambda block: "\n" * block[0].count("\n") or " ", prompt)


def own_sentences(prompt: str) -> Iterator[list[Clause]]:
    """Yields the clauses of each sentence that the user wrote, up to any text that was given to work on."""
    text = users_words(prompt).strip()
    if len(text) > PASTED_LENGTH:
        paragraphs = text.replace("\r\n", "\n").split("\n\n")
        text = "\n".join(each[:PASTED_LENGTH] for each in dict.fromkeys([paragraphs[0], paragraphs[-1]]))
    for sentence in sentences(text)[:MAX_SENTENCES]:
        parts = clauses(sentence[:MAX_SENTENCE_LENGTH])
        material = next((index for index, part in enumerate(parts) if part.introduces_pasted_text), None)
        if own := parts[:material]:
            yield own
        if material is not None:
            return


def without_quotations(text: str) -> str:
    """Masks each quotation, and preserves every other character's offset."""
    return _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)


def clauses(sentence: str) -> list[Clause]:
    folded = without_quotations(fold_aligned(sentence))
    starts = sorted({0, *(match.start() for match in _CLAUSE_START.finditer(folded))})
    spans = [(start, end) for start, end in zip(starts, [*starts[1:], len(sentence)], strict=True) if start < end]
    normalised_texts = [normalise(folded[start:end][:MAX_CLAUSE_LENGTH]) for start, end in spans]
    asking = [bool(_QUESTION.search(normalised)) for normalised in normalised_texts]
    if asking and not any(asking) and _ASKS.search(folded[-8:]):
        asking[-1] = True
    return [
        Clause(sentence[start:end], normalised, asks, bool(_COMMAND.match(normalised)))
        for (start, end), normalised, asks in zip(spans, normalised_texts, asking, strict=True)
    ]


def join_clauses(parts: list[Clause]) -> str:
    return "".join(part.text for part in parts).strip(_EDGE_PUNCTUATION)


_REMEMBER = pattern(f"[-*• ]*{_LEAD}(?:{_PLAIN['remember']})[ ,、:!—–-]*")
_FORGET = pattern(f"{_LEAD}(?:{_PLAIN['forget']})")
_MAY_REMEMBER = pattern(_PLAIN["hint"])
_POINTER = pattern(f"(?:{_PLAIN['pointer']})?(?:[ ,]*(?:{_PLAIN['tail']}))*[ .!。:;~]*")
_TAIL = pattern(f"(?:[ ,]*(?:{_PLAIN['tail']})){{0,3}}[ .!。~]*$")
_SOURCE = pattern(_PLAIN["source"])
_NEVER_MIND = pattern(_PLAIN["never_mind"])
_SECOND_CLAUSE = re.compile(r"(?<!\d),|,(?!\d)|[;?\n。!]")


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
    lines, own_lines = message.split("\n"), users_words(message).split("\n")
    for number, (line, own) in enumerate(zip(lines, own_lines, strict=True)):
        before, stated = _split_at_command(line if own == line else own)
        opens_a_list = line.rstrip().endswith((":", "："))
        if stated is None:
            if opens_a_list or any(part.introduces_pasted_text for part in clauses(own[:MAX_FORGET_LENGTH])):
                break
            continue
        below = "\n".join(lines[number + 1 :]).strip() if opens_a_list or not (stated or before) else ""
        if below:
            return [*wanted, "\n".join(filter(None, [stated, below]))]
        above = "" if wanted or stated else "\n".join([*lines[:number], before]).strip()
        wanted.append(stated or above or cut(previous, MAX_REFERENCED_LENGTH))
    return wanted


def to_forget(message: str) -> str | None:
    """Returns the words that name what to forget, or None if the whole message is not such a request.

    They are empty for "forget that".
    """
    message = message.strip()
    if len(message) > MAX_FORGET_LENGTH:
        return None
    folded = _TAIL.sub("", fold_aligned(message))
    command = _FORGET.fullmatch(folded)
    if command is None:
        return None
    group = next(name for name, text in command.groupdict().items() if text is not None)
    subject = command[group].strip(" :")
    if _NEVER_MIND.fullmatch(subject) or _SECOND_CLAUSE.search(subject) or len(sentences(message)) > 1:
        return None
    return "" if _POINTER.fullmatch(subject) else _SOURCE.sub("", subject).strip()


def _split_at_command(line: str) -> tuple[str, str | None]:
    """Returns what a line says before its command, and what it states from there on, or None if it has no command."""
    parts = sentences(line) if may_ask_to_remember(line) else []
    masked, start = without_quotations(line), 0
    for number, sentence in enumerate(parts):
        start = line.index(sentence, start)
        folded = fold_aligned(masked[start : start + len(sentence)])
        if (command := _REMEMBER.match(folded)) and not folded.endswith(("?", "吗")):
            rest = "" if _POINTER.fullmatch(folded, command.end()) else sentence[command.end() :]
            return join(parts[:number]), join([*filter(None, [rest]), *_statements(parts[number + 1 :])])
        # Chinese puts a comma where English ends a sentence: "…，记下来".
        said, comma, last = folded.rpartition(",")
        if comma and (command := _REMEMBER.match(last)) and _POINTER.fullmatch(last, command.end()):
            return join([*parts[:number], sentence[: len(said)]]), ""
        if any(part.introduces_pasted_text for part in clauses(sentence)):
            break
    return "", None


def _statements(following: list[str]) -> list[str]:
    """Returns the sentences that go on from a request, up to the first question or order."""
    kept = []
    for sentence in following:
        if command := _REMEMBER.match(fold_aligned(sentence)):
            sentence = sentence[command.end() :]
        elif any(part.asks or part.commands for part in clauses(sentence)):
            break
        if not _POINTER.fullmatch(fold_aligned(sentence)):
            kept.append(sentence)
    return kept
