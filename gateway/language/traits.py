"""Derives a memory's type, people, feelings and weight from its words when they are not stored."""

import re
from dataclasses import fields, replace

from gateway.language.chunk import Chunk, Traits, is_pinned, read_marks, without_marks
from gateway.language.terms import HAN, Lexicon, fold, words
from gateway.resources import listed, word_lists

MAX_READ = 2000
"""Traits come from a text's first characters, so that a pasted log costs no more than a note."""
MAX_PEOPLE = 5
BASE_IMPORTANCE = {"decision": 0.6, "plan": 0.5, "preference": 0.5, "feeling": 0.45, "event": 0.45, "fact": 0.4}
ADDED_IMPORTANCE = {"milestone": 0.35, "stressed": 0.25, "notable": 0.15}
EMOTIONAL_IMPORTANCE = 0.1
FIRST_FEELING = 0.6
FURTHER_FEELING = 0.15
"""Each further word of feeling, and an intensifier, adds this much emotional weight."""

_DATA = word_lists("traits")
FEELINGS = Lexicon(_DATA["feelings"], negatable=True)
_WEIGHT = Lexicon(_DATA["weight"], negatable=True)
_TYPES = Lexicon(_DATA["types"])
_RELATIVES = Lexicon({name: f"@{name}" for name in listed(_DATA["relatives"])})
_INTENSIFIERS = Lexicon({"strong": _DATA["intensifiers"]})
_NOT_NAMES = frozenset(listed(_DATA["not_names"]))
_AFTER_NAMES = frozenset(listed(_DATA["after_names"]))
_BEFORE_THINGS = frozenset(listed(_DATA["before_things"]))
_CAPITALISED = re.compile(r"(?<![A-Za-z0-9])[A-Z][a-zà-ÿ]{1,20}(?: [A-Z][a-zà-ÿ]{1,20}){0,2}(?![A-Za-z0-9])")
_SENTENCE_START = re.compile(r"(?:^|(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)[.!?:;|\n])[\s*_\"“(-]*$")
_LIKE_A_PERSON = re.compile(r"['’]s |: |( is| was) (\w+ing|so|very|worried|nervous|happy|sad|proud|excited)\b| and I\b")
_CHINESE_NAME = re.compile(
    rf"[{_DATA['surnames']}](?:{_DATA['titles']})"
    rf"|(?<![大最很太较缩从国])[小阿](?![{_DATA['not_nicknames']}])[{HAN}]"
    rf"|(?<![{HAN}])(?:(?![{_DATA['not_in_chinese_names']}])[{HAN}]){{2,3}}(?={_DATA['after_chinese_names']})"
)
_MARKABLE = frozenset(field.name for field in fields(Traits)) - {"id", "time"}


def traits_of(chunk: Chunk) -> Traits:
    """Returns a recorded memory's stored traits, or a note's derived traits with its inline marks applied."""
    if chunk.traits:
        return chunk.traits
    marked = {name: value for name, value in read_marks(chunk.text).items() if name in _MARKABLE}
    marked["pinned"] = is_pinned(chunk)
    if is_struck_out(chunk.text):
        marked["superseded"] = True
    if "feelings" in marked:
        marked.setdefault("emotion", FIRST_FEELING)
    return replace(derive(without_marks(chunk.text)), **marked)


def is_outdated(chunk: Chunk) -> bool:
    """Tells whether a line is superseded or struck out."""
    superseded = chunk.traits.superseded if chunk.traits else read_marks(chunk.text).get("superseded")
    return bool(superseded) or is_struck_out(chunk.text)


def is_struck_out(text: str) -> bool:
    return text.lstrip("-*+ ").startswith("~~") and text.rstrip(" .。").endswith("~~")


def derive(text: str) -> Traits:
    """Returns the type, people, feelings, importance and emotional weight that a text suggests."""
    text = text[:MAX_READ]
    said = words(text)
    feelings = feelings_in(said)
    cued = _TYPES.labels(said)
    type_ = next((name for name in _DATA["types"] if name in cued), "feeling" if feelings else "fact")
    importance = BASE_IMPORTANCE[type_] + sum(ADDED_IMPORTANCE[cue] for cue in set(_WEIGHT.labels(said)))
    emotion = 0.0
    if feelings:
        importance += EMOTIONAL_IMPORTANCE
        emotion = FIRST_FEELING + FURTHER_FEELING * (len(feelings) - 1 + bool(_INTENSIFIERS.labels(said)))
    people = [*_english_names(text), *_chinese_names(text), *_RELATIVES.labels(said)]
    return Traits(
        type=type_,
        people=tuple(dict.fromkeys(people))[:MAX_PEOPLE],
        feelings=tuple(dict.fromkeys(feelings)),
        importance=round(min(1.0, importance), 2),
        emotion=round(min(1.0, emotion), 2),
    )


def feelings_in(said: list[str]) -> list[str]:
    """Returns the feeling of each emotional phrase among the words, unless the phrase is negated."""
    return FEELINGS.labels(said)


def _english_names(text: str) -> list[str]:
    names = []
    for match in _CAPITALISED.finditer(text):
        run = match[0].split()
        name = [word for word in run if word.lower() not in _NOT_NAMES]
        before, after = text[max(0, match.start() - 12) : match.start()], text[match.end() : match.end() + 24]
        if not name or _BEFORE_THINGS.intersection([*before.lower().split()[-1:], run[0].lower()]):
            continue
        if name[0] == run[0] and _SENTENCE_START.search(before) and not _reads_as_subject(after):
            name = name[1:]
        if name:
            names.append(" ".join(name))
    return names


def _reads_as_subject(after: str) -> bool:
    return bool(_LIKE_A_PERSON.match(after) or _AFTER_NAMES.intersection(after.split()[:1]))


def _chinese_names(text: str) -> list[str]:
    if text.isascii():
        return []
    folded = fold(text)
    # Folding seldom changes a text's length. Where it does not, a name keeps the script that it was written in.
    source = text if len(folded) == len(text) else folded
    found = (source[match.start() : match.end()] for match in _CHINESE_NAME.finditer(folded))
    return [name for name in found if not _RELATIVES.labels(words(name))]
