"""An explicit request to remember, and what it asks to have kept."""

import re

from gateway.memory.compress.cut import cut, join, sentences
from gateway.memory.record.clauses import clauses, spoken
from gateway.memory.record.secrets import REDACTED, names_a_secret
from gateway.memory.record.wording import DATA, level, pattern

LONGEST_POINTED_AT = 600
"""How much of the assistant's message "remember that" keeps as the fact. The rest stays in the situation."""

_REQUEST = pattern(DATA["request"])
_LAST_RESORT = pattern(DATA["last_resort"])
_OF_ANOTHER = pattern(DATA["of_another"])
_HINT = pattern(DATA["request_hint"])
_POLITE = pattern(DATA["polite"])
_NOT_REQUEST = pattern(DATA["not_request"])
_FIGURATIVE = pattern(DATA["figurative"])
_POINTS = pattern(DATA["points"])
_SMALL_TALK = pattern(DATA["small_talk"])
_LOOSE_ENDS = " \t\n,;:，；：、—–-"
_LINK = re.compile(r"[,，]\s*(?:so|and|[这這][个個点點])?\s*\Z")
_LEAD = re.compile(r"(?:\A|(?<=[,，;；:：—–]))[^,，;；:：—–把]*\Z")
_OPENING = re.compile(
    r"\A(?: for (?:me|next time|later)\b(?: that)?|\s*(?:please|了?[啊喔哦吧呀哈囉])(?=[,:，：]))?[\s,:，：、!！—–-]*"
)
_TAG_QUESTION = re.compile(r"(?:(?:[,，]? ?\b(?:ok(?:ay)?|please))? ?[?？]|[,，]?好?[吗嗎][?？]?)\Z")
_FIRST_PERSON = re.compile(r"\b(?:i|my)\b|我")
_LONGEST_INSTRUCTION = 400
_LONGEST_LABEL = len("password")
_STOPS = tuple(".!?;。！？；")
_AND = re.compile(r"[,;，；。\n]|\. | and ")


def requested(prompt: str, previous: str) -> list[str]:
    """The text that each request asks to have kept. It is empty for a request that points at nothing."""
    wanted: list[str] = []
    lines = prompt.split("\n") if _HINT.search(level(prompt)) else []
    said = spoken(prompt).split("\n") if lines else []
    for number, line in enumerate(lines):
        if not _find_in(said[number]) or (own := _in_line(line)) is None or _is_pasted(said, number):
            continue
        above, below = ("\n".join(part).strip() for part in (lines[:number], lines[number + 1 :]))
        if below and (not own or line.rstrip().endswith((":", "："))):
            return [*wanted, f"{own}:\n{below}" if own else below]
        wanted.append(own or (above if not wanted else "") or cut(previous, LONGEST_POINTED_AT))
    return wanted


def _find_in(line: str) -> int | None:
    """Where a line's first request ends."""
    for sentence in sentences(line) if _HINT.search(level(line)) else ():
        if found := _find(sentence):
            return line.find(sentence) + found.end()
    return None


def _is_pasted(lines: list[str], number: int) -> bool:
    """A request inside text that was given to translate or summarise is its author's. An afterthought is the user's."""
    line = lines[number]
    if number and not any(lines[number + 1 :]) and _FIRST_PERSON.search(level(line)):
        return False
    opening = "\n".join([*lines[:number], line[: _find_in(line)]])[:_LONGEST_INSTRUCTION]
    before = [
        part for sentence in sentences(opening.replace("：", ":").replace(":", ":\n")) for part in clauses(sentence)
    ]
    return any(part.brings_material for part in before[:-1])


def _in_line(line: str) -> str | None:
    """What a line states, without the words that ask for it to be kept. None if it has no such words."""
    said = sentences(line)
    requests = list(map(_find, said))
    if not any(requests):
        return None
    kept = (
        _without(sentence, found) if found else sentence if _states(sentence) else ""
        for sentence, found in zip(said, requests, strict=True)
    )
    return join([part if part.endswith(_STOPS) else f"{part};" for part in kept if part]).removesuffix(";")


def is_small_talk(text: str) -> bool:
    return bool(_SMALL_TALK.match(level(text)))


def is_only_secret(text: str) -> bool:
    """Whether nothing is left once the clauses that held a secret, or end by naming one, are set aside."""
    rest = (part for part in _AND.split(text) if REDACTED not in part and not names_a_secret(part[-_LONGEST_LABEL:]))
    return REDACTED in text and all(map(_is_empty, rest))


def _find(sentence: str) -> re.Match[str] | None:
    levelled = level(sentence)
    found = _REQUEST.search(levelled) or _last_resort(levelled)
    if found is None or _FIGURATIVE.search(levelled):
        return None
    lead = levelled[: found.end()]
    if _NOT_REQUEST.search(lead.rpartition(",")[2] or lead):
        return None
    asks = levelled.endswith(("?", "吗", "没", "呢")) and "," not in levelled[found.end() :].partition("?")[0]
    return None if asks and not _POLITE.search(levelled) and ":" not in levelled else found


def _last_resort(levelled: str) -> re.Match[str] | None:
    found = None if "?" in levelled else _LAST_RESORT.search(levelled)
    return None if found and _OF_ANOTHER.search(levelled[: found.start()].rpartition(",")[2]) else found


def _without(sentence: str, request: re.Match[str]) -> str:
    before = _LINK.sub("", sentence[: request.start()])
    after = _TAG_QUESTION.sub("", _OPENING.sub("", sentence[request.end() :]))
    label, _, rest = after.replace("：", ":", 1).partition(":")
    if rest and _is_empty(label):
        after = after[len(label) + 1 :]
    if not _is_empty(after) and "把" not in before:
        before = _LEAD.sub("", sentence[: request.start()])  # "I hope you will", of "I hope you will remember X"
    parts = (part.strip(_LOOSE_ENDS) for part in (before.removeprefix("把"), after))
    return ", ".join(part for part in parts if not _is_empty(part))


def _is_empty(text: str) -> bool:
    return bool(_POINTS.match(level(text))) or is_small_talk(text)


def _states(sentence: str) -> bool:
    parts = clauses(sentence)
    return not is_small_talk(sentence) and not all(part.asks or part.commands for part in parts)
