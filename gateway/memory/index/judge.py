"""Scores each line of MEMORY.md as core (sent unasked) or reference (looked up), with trained weights.

Wording alone gives a generous score. Embeddings can only lower it, so without the model no fewer lines are core.
"""

import logging
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gateway.cache import SizedLRU
from gateway.language.chunk import Chunk, Kind, is_promoted, without_marks
from gateway.language.terms import chinese_share, fold
from gateway.memory.index.encoder import ENGLISH, MULTILINGUAL, EmbeddingError, Encoder, Floats, direction
from gateway.patterns import deferred
from gateway.resources import DATA, load_data
from gateway.state.embeddings import Embedding

_MAX_READ = 1000
_BOLD_LINE = re.compile(
    r"(?P<title>[^\w*]{0,4}(?:\*\*|__)[^*\n]{1,60}(?<![.。!！])(?:\*\*|__))(?: ?[(（][^()（）\n]{1,40}[)）])?[:：]?"
)
_MARKUP = re.compile(r"<!--.*?-->|\*+|(?<!\w)_+|_+(?!\w)|[\u2600-\u27bf\ufe0f\u200d\U0001f000-\U0001faff]", re.DOTALL)
_FILE_TITLE = re.compile(r"\.md\b|(?:memory|memories|记忆[库档]?|备忘录?|^notes)(?:$| ?[-—–(:])")

WORDING = "wording"
MODELS = {"english": ENGLISH, "multilingual": MULTILINGUAL}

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

log = logging.getLogger(__name__)

THRESHOLD = 0.5
CORE_KINDS: tuple[Kind, ...] = ("safety", "rule", "profile")
# Scores stay short of 0 and 1 for any likely logit, so that they still order the lines.
_TEMPERATURE = 4
_MAX_CHINESE = 0.2


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    lead: str = ""
    """The parent bullet or the table's header."""
    title: str = ""
    """The nearest heading, or the bold line that serves as one. The file's own title does not count."""
    outer: str = ""
    """The headings above `title`."""
    dated: bool = False
    noise: bool = False
    """Whether the line is only markup, or is chat that the agent's runtime promoted into the file."""


def read_lines(chunks: Sequence[Chunk]) -> list[Line]:
    """Returns a line for each chunk of one file."""
    # A long promoted line is cut into several chunks, and only the last has the score.
    promoted = {chunk.end for chunk in chunks if is_promoted(chunk.text)}
    lines = []
    section: tuple[str, ...] = ()
    bold = ""
    for chunk in chunks:
        if chunk.headings != section:
            section, bold = chunk.headings, ""
        if not chunk.lead and (found := _BOLD_LINE.fullmatch(chunk.text)):
            bold = _clean_title(found["title"])
        lines.append(_line(chunk, bold, chunk.end in promoted))
    return lines


def clean(text: str) -> str:
    """Returns the text in lower case and Simplified characters, without emphasis, emoji, comments or marks."""
    return " ".join(_MARKUP.sub("", fold(without_marks(text[:_MAX_READ]))).replace("’", "'").split())


_clean_title = lru_cache(1024)(clean)


def _line(chunk: Chunk, bold: str, promoted: bool) -> Line:
    titles = [_clean_title(heading) for heading in chunk.headings]
    if titles and _FILE_TITLE.search(titles[0]):
        del titles[0]
    *outer, title = [title for title in (*titles, bold) if title] or [""]
    text, lead = clean(chunk.text), _clean_title(chunk.lead)
    if bold and lead.startswith(bold) and _BOLD_LINE.fullmatch(chunk.lead):
        lead = ""
    return Line(text, lead, title, " / ".join(outer), bool(chunk.date), promoted or not text)


@dataclass(frozen=True, slots=True)
class Head:
    weights: NDArray[np.floating]
    """A row for each feature, and a column for each logit."""
    bias: Floats
    blend: Floats
    """A row for each way to be core: in context, or as a plain rule. Each weighs the evidence, and ends in a bias."""

    def final(self, evidence: Floats) -> Floats:
        """Returns each line's logit of being core, by whichever way gives the higher."""
        ways = np.einsum("ij,kj->ik", evidence, self.blend[:, :-1]) + self.blend[:, -1]
        return np.asarray(ways.max(axis=1), np.float32)

    def save(self, name: str) -> None:
        np.savez_compressed(_path(name), weights=self.weights.astype(np.float16), bias=self.bias, blend=self.blend)


@cache
def load_head(name: str) -> Head:
    with np.load(_path(name)) as stored:
        return Head(stored["weights"], stored["bias"], stored["blend"])


def head_for(encoder: Encoder) -> Head | None:
    """Returns the head that was trained on this encoder's model, if there is one."""
    model = encoder.name.rpartition(":")[0]
    return next((load_head(name) for name, known in MODELS.items() if known == model), None)


def _path(name: str) -> Path:
    return DATA / f"core_{name}.npz"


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


_wording_logits: SizedLRU[Line, Floats] = SizedLRU()
_embeddings: SizedLRU[tuple[str, str], Embedding] = SizedLRU()


@dataclass(frozen=True, slots=True)
class Judgement:
    score: float
    """From 0 to 1. At or above `THRESHOLD` the line is core. Higher scores survive the cap first."""
    kind: Kind
    """The guess that `kind.with_kinds` starts from. It is "reference" exactly when the score is below `THRESHOLD`."""
    by_meaning: bool
    """Whether embeddings took part."""
    is_noise: bool = False


def judge(chunks: Sequence[Chunk], encoder: Encoder | None) -> list[Judgement]:
    """Returns a judgement for each chunk. The chunks are those of one file, in order."""
    lines = read_lines(chunks)
    verdicts = iter(_judge_lines([line for line in lines if not line.noise], encoder))
    return [Judgement(0.0, "reference", False, is_noise=True) if line.noise else next(verdicts) for line in lines]


def can_read(encoder: Encoder, line: Line) -> bool:
    """Returns whether the encoder understands the language of the line and of its titles."""
    return encoder.reads_chinese or all(chinese_share(text) <= _MAX_CHINESE for text in passages(line))


def embed(lines: Sequence[Line], encoder: Encoder) -> Floats:
    """Returns a row for each line: the unit vectors of its passages, side by side. Only new texts are embedded."""
    texts = dict.fromkeys(text for line in lines for text in passages(line) if text)
    known = {text: found for text in texts if (found := _embeddings.get((encoder.name, text)))}
    new = [text for text in texts if text not in known]
    for text, embedding in zip(new, encoder.passages(new), strict=True):
        size = 2 * len(text) + embedding.codes.nbytes
        known[text] = _embeddings.put((encoder.name, text), Embedding(embedding.codes), size)
    vectors = {text: direction(embedding) for text, embedding in known.items()}
    vectors[""] = np.zeros_like(vectors[lines[0].text])
    return np.stack([np.concatenate([vectors[text] for text in passages(line)]) for line in lines])


def _judge_lines(lines: Sequence[Line], encoder: Encoder | None) -> list[Judgement]:
    if not lines:
        return []
    logits = np.stack([_by_wording(line) for line in lines])
    by_wording = evidence(logits, lines)
    final, kinds = load_head(WORDING).final(by_wording), logits[:, KINDS]
    by_meaning = np.zeros(len(lines), bool)
    if encoder and (head := head_for(encoder)):
        rows = [row for row, line in enumerate(lines) if can_read(encoder, line)]
        read = [lines[row] for row in rows]
        if read and (meaning := _by_meaning(read, encoder, head)) is not None:
            both = np.hstack([by_wording[rows], evidence(meaning, read)])
            final[rows] = np.minimum(final[rows], head.final(both))
            by_meaning[rows] = True
    scores = (1 + np.tanh(final / (2 * _TEMPERATURE))) / 2
    return [
        Judgement(float(score), CORE_KINDS[kind] if score >= THRESHOLD else "reference", bool(used))
        for score, kind, used in zip(scores, kinds.argmax(axis=1), by_meaning, strict=True)
    ]


def _by_wording(line: Line) -> Floats:
    def compute() -> Floats:
        head, found = load_head(WORDING), wording(line)
        return np.asarray(np.fromiter(found.values(), np.float32) @ head.weights[list(found)] + head.bias, np.float32)

    return _wording_logits.fetch(line, 2 * len(line.text), compute)


def _by_meaning(lines: Sequence[Line], encoder: Encoder, head: Head) -> Floats | None:
    try:
        vectors = embed(lines, encoder)
    except EmbeddingError as error:
        log.warning("%s. The core is chosen by wording alone.", str(error).rstrip("."))
        return None
    return np.asarray(np.einsum("ij,jk->ik", vectors, head.weights.astype(np.float32)) + head.bias, np.float32)
