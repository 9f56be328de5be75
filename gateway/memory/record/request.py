"""Reads a plain request: a sentence of the owner's that opens with "remember", or a message that opens with "forget".

Every other wording is left to the model. The commands are listed under `plain` in `data/record.yaml`.
"""

import re

from gateway.memory.compress.cut import cut, join, sentences
from gateway.memory.record.clauses import clauses, users_words, without_quotations
from gateway.memory.record.wording import DATA, fold_aligned, pattern

MAX_REFERENCED_LENGTH = 600
"""A bare "remember that" records this many characters of the assistant's message."""
MAX_FORGET_LENGTH = 200

_PLAIN = DATA["plain"]
_LEAD = f"(?:(?:{_PLAIN['lead']})[ ,、:!…-]*){{0,4}}"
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
