"""Trims IDENTITY.md and USER.md for the light bootstrap, and reads names from them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from gateway import tokens
from gateway.cache import cached
from gateway.hook_api import BootstrapFile
from gateway.language.sentences import sentences
from gateway.language.terms import fold

_HEADING = re.compile(r"#{1,6} +(.*)")

IDENTITY_TOKENS = 150
USER_TOKENS = 120
MAX_LINE_LENGTH = 160
"""This is in characters. Three such lines are always kept from USER.md."""
MAX_READ = 20_000
RULES_NAME = "Standing rules"

_NAME = re.compile(r"(?:(?:full|user|user'?s|my) )?name|姓名|名字|名称")
_NICKNAME = re.compile(r"(?:what to )?call (?:them|me|her|him)|preferred name|nickname|goes by|(?:如何|怎么)?称呼|昵称")
# What the trimmed USER.md keeps, most needed first.
_WANTED = (
    re.compile(r"\bname\b|\bi(?:'m| am) |姓名|名字|我叫|我是"),
    re.compile(r"\b(?:languages?|speaks?|english|chinese|mandarin|cantonese)\b|语言|中文|英文|粤语|广东话"),
    re.compile(r"time ?zone|\b(?:tz|utc|gmt)\b|\b(?:asia|europe|america|australia|africa|pacific)/|时区"),
    re.compile(r"\bcall (?:them|me|her|him)\b|\bnickname|\bpreferred name|\bgoes by|称呼|昵称|叫我"),
    re.compile(r"\bpronouns?\b|代词|代名词"),
)
_ALWAYS_KEPT = 3
_FIELD = re.compile(r"[\s>|+-]*([^:：|]{1,40})[:：|](.*)")
_PLACEHOLDER = re.compile(r"[(（\[<].*[)）\]>]|")
_INTRODUCTION = re.compile(r"(?i:\b(?:my|her|his|their|user's) name is) ([A-Z][\w-]+(?: [A-Z][\w-]+)?)|我叫(\w{2,4})\b")
_NAME_SEPARATOR = re.compile(r"[()（）/,，、]")


def kept_sections(text: str, wanted: Mapping[str, int | Literal["all"]]) -> str:
    """Returns the text before the first heading and the wanted sections, each cut to its number of lines."""
    limits = {heading.casefold(): len(text) if lines == "all" else lines for heading, lines in wanted.items()}
    kept, room = [], len(text)
    for line in text.split("\n"):
        if heading := _HEADING.fullmatch(line):
            room = limits.get(heading[1].strip().casefold(), -1) + 1
        if room > 0 and line.strip() and not (line.startswith("<!--") and line.endswith("-->")):
            kept.append(line + "\n")
            room -= 1
    return "".join(kept)


def light_files(files: Sequence[BootstrapFile]) -> list[BootstrapFile]:
    """Returns trimmed copies of IDENTITY.md and USER.md.

    Some agents have no such files. SOUL.md then stands in for the first, and PROFILE.md for the second.
    """
    names = {file.name.lower() for file in files}
    identity = "identity.md" if "identity.md" in names else "soul.md"
    trims = {identity: _trim_identity, "user.md" if "user.md" in names else "profile.md": _trim_user}
    return [
        BootstrapFile(file.name, file.path, trims[file.name.lower()](file.content[:MAX_READ]))
        for file in files
        if file.name.lower() in trims
    ]


def user_name(user_md: str) -> str | None:
    """Returns the name that USER.md gives, as written there."""
    return next(iter(_names(user_md[:MAX_READ])), None)


def names_in(markdown: str) -> tuple[str, ...]:
    """Returns each form of the name in IDENTITY.md or USER.md: "Juniper (小松)" gives two."""
    forms = (form.strip() for name in _names(markdown[:MAX_READ]) for form in _NAME_SEPARATOR.split(name))
    return tuple(dict.fromkeys(filter(None, forms)))


@cached
def _names(markdown: str) -> tuple[str, ...]:
    filled = []
    for line in _lines(markdown):
        field = _FIELD.match(line.replace("*", ""))
        if field and not _PLACEHOLDER.fullmatch(value := field[2].strip(" |_")):
            filled.append((fold(field[1]).strip(), value))
    # Take only the first of each, because a later "Name:" may belong to a partner or a pet.
    found = [next((value for label, value in filled if kind.fullmatch(label)), "") for kind in (_NAME, _NICKNAME)]
    if not any(found) and (introduction := _INTRODUCTION.search(markdown)):
        found = [introduction[1] or introduction[2]]
    return tuple(name[:MAX_LINE_LENGTH] for name in found if name)


def _lines(markdown: str) -> Iterator[str]:
    """Yields the lines, joining each label or heading to a value on the line below it."""
    lines = [line.rstrip() for line in markdown.removeprefix("\ufeff").splitlines() if line.strip()]
    is_joined = False
    for line, following in zip(lines, [*lines[1:], "#"], strict=False):
        is_label = line.startswith("#") or line.rstrip("*").endswith((":", "："))
        if is_joined:
            is_joined = False
        elif is_label and not following.startswith("#") and not _FIELD.match(following):
            yield f"{line.lstrip('# ').rstrip(':：')}{'' if line.endswith('*') else ':'} {following.strip()}"
            is_joined = True
        elif not line.startswith("#"):
            yield line


@cached
def _trim_identity(markdown: str) -> str:
    if tokens.count(markdown) <= IDENTITY_TOKENS:
        return markdown
    lines = [line[:MAX_LINE_LENGTH] for line in _lines(markdown)]
    naming = [place for place, line in enumerate(lines) if _WANTED[0].search(fold(line))]
    return _fit(lines, naming[:1], lines, IDENTITY_TOKENS)


@cached
def _trim_user(markdown: str) -> str:
    lines = [part[:MAX_LINE_LENGTH] for line in _lines(markdown) for part in sentences(line)]
    folded = [fold(line) for line in lines]
    places = [_best_place(folded, wanted) for wanted in _WANTED]
    # If no line clearly gives the name, the first line is the most likely to.
    needed = [places[0] or 0, *(place for place in places[1:_ALWAYS_KEPT] if place is not None)]
    return _fit(lines, needed, [lines[place] for place in places if place is not None], USER_TOKENS) if lines else ""


def _best_place(lines: Sequence[str], wanted: re.Pattern[str]) -> int | None:
    """Returns the index of the first line with the wanted label, or else of the first that mentions it."""
    mentions = [place for place, line in enumerate(lines) if wanted.search(line)]
    labelled = [place for place in mentions if (field := _FIELD.match(lines[place])) and wanted.search(field[1])]
    return next(iter(labelled or mentions), None)


def _fit(lines: Sequence[str], needed: Sequence[int], optional: Sequence[str], budget: int) -> str:
    """Returns the required lines and as many optional ones as the budget allows, in the file's order."""
    kept = {lines[place] for place in needed}
    budget -= sum(tokens.count(line) + 1 for line in kept)
    for line in optional:
        if line not in kept:
            budget -= tokens.count(line) + 1
            if budget >= 0:
                kept.add(line)
    return "\n".join(line for line in dict.fromkeys(lines) if line in kept)
