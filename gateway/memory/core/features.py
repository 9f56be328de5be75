"""Turns a line into the numbers that the judge's weights apply to. Training and the gateway share this code."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np

from gateway.memory.core.lines import Line
from gateway.memory.embeddings.encoder import Floats
from gateway.patterns import deferred
from gateway.resources import load_data

BUCKETS = 1 << 15
"""A line's own features hash into this many columns, and those of its place into as many more."""

ALONE, PLACED, KINDS = 0, 1, slice(2, 5)
"""The columns of a head's output: the logits of a rule by its own words, of core in its place, and of the kinds."""
OWN_WORDS = slice(0, None, 3)
"""The columns of the evidence that rest on the line alone, one for each head."""

Features = dict[int, float]

_TOKEN = re.compile(r"[a-z]+(?:'[a-z]+)?|\d+|[^\s\x00-\x7f]|[:?\"=]")
_NUMBER = re.compile(r"\d+")
_LABEL = re.compile(r"([^:,.。]{1,30}):(?!\d|//) ?")
_STAMP = re.compile(r"^[\W\d]+")
_SHAPES = {
    "date": r"\d{4}[-/.年]\d|\d ?月 ?\d|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d",
    "opens with a number": r"^\W*\d",
    "long number": r"\d{4}",
    "amount": r"[$€£¥]\d|\d ?[%元万]",
    "address": r"https?:|\w@\w|\d\.\d+\.\d|\w\.(?:com|cn|io|org|net)\b",
    "path": r"[~\w.]/[\w.-]+/|\w\.(?:md|py|json|js|ts|sh|ya?ml|env)\b",
    "code": r"`",
    "fence": r"^(?:```|~~~)",
    "row": r"^\|",
    "checkbox": r"^\[[ x]\]",
    "aside": r"^\(.*\)$",
    "introduces": r":$",
    "no digit": r"^\D*$",
}


def _compile(classes: Mapping[str, str]) -> dict[str, re.Pattern[str]]:
    return {name: deferred("|".join(choices.splitlines())) for name, choices in classes.items()}


_CUES = load_data("core_cues")
_LINE_CLASSES, _HEADING_CLASSES = _compile(_CUES["line"] | _SHAPES), _compile(_CUES["heading"])


def wording(line: Line) -> Features:
    """Returns the line's words, word classes and layout, and those of its place, by column."""
    label = _LABEL.match(line.text)
    body = _STAMP.sub("", line.text[label.end() :] if label else line.text)
    classes = _classes(line.text, _LINE_CLASSES)
    opening = _tokens(body)[:2]
    own = [
        *_group("word", _words(line.text), 2.0),
        *_group("pair", _pairs(line.text), 1.5),
        *_group("label", _words(label[1]) if label else [], 0.7),
        *_each("label", _classes(label[1], _HEADING_CLASSES) if label else [], 0.7),
        *_each("opens", [" ".join(opening[:1]), " ".join(opening), "-" + "".join(opening[:1])[-2:]], 0.5),
        *_each("class", classes, 1.4),
        *_each("length", [str(len(line.text.encode("utf-8", "replace")).bit_length())], 0.4),
    ]
    setting = _setting(line)
    place = [*_place(line.lead, line.title, line.outer), *_each(setting, ["", *classes], 0.5)]
    found: Features = {}
    for offset, features in ((0, own), (BUCKETS, place)):
        for column, value in features:
            found[offset + column] = found.get(offset + column, 0.0) + value
    return found


def passages(line: Line) -> tuple[str, str, str]:
    """Returns the texts whose embeddings describe a line, its own first. Any but the first may be empty."""
    return line.text, line.title, line.lead or line.outer


def evidence(logits: Floats, lines: Sequence[Line]) -> Floats:
    """Returns what a head's logits say about each line, as the inputs of the final blend.

    The section's mean lets a terse line follow its neighbours.
    """
    alone, placed = logits[:, ALONE], logits[:, PLACED]
    sizes = np.array([len(list(run)) for _, run in groupby(lines, lambda line: (line.outer, line.title))])
    means = np.add.reduceat(np.clip(placed, -4, 4), np.cumsum(sizes) - sizes) / sizes
    return np.stack([alone, placed, np.repeat(means, sizes)], axis=1).astype(np.float32)


def _setting(line: Line) -> str:
    """Names the sort of place that a line is in. A word class weighs differently in each."""
    if _HEADING_CLASSES["others"].search(f"{line.outer} {line.title}"):
        return "others"
    return "dated" if line.dated else "titled" if line.title else "bare"


@lru_cache(1024)
def _place(lead: str, title: str, outer: str) -> tuple[tuple[int, float], ...]:
    found = _each("lead", _classes(lead, _LINE_CLASSES), 0.3)
    for name, text, weight in (("title", title, 1.0), ("lead", lead, 0.6), ("outer", outer, 0.6)):
        classes = _classes(text, _HEADING_CLASSES)
        found += _group("above", [*_words(text), *_pairs(text)], weight)
        found += _each("above class", classes, weight) + _each(f"{name} class", classes, 0.4)
    return tuple(found)


def _classes(text: str, classes: Mapping[str, re.Pattern[str]]) -> list[str]:
    return [name for name, pattern in classes.items() if pattern.search(text)] if text else []


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_NUMBER.sub("0", text))


def _words(text: str) -> list[str]:
    """Returns words and Chinese characters. A long word also gives its start, which its other forms share."""
    tokens = _tokens(text)
    return tokens + [token[:5] for token in tokens if len(token) > 5]


def _pairs(text: str) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(_tokens(text))]


def _group(prefix: str, names: Iterable[str], length: float) -> list[tuple[int, float]]:
    """Returns features that together have the given length, so that a long line weighs no more than a short one."""
    unique = list(dict.fromkeys(names))
    return _each(prefix, unique, length / max(len(unique), 1) ** 0.5)


def _each(prefix: str, names: Iterable[str], value: float) -> list[tuple[int, float]]:
    return [(zlib.crc32(f"{prefix}:{name}".encode("utf-8", "replace")) % BUCKETS, value) for name in names]
