"""Scores each line of MEMORY.md as core (sent unasked) or reference (looked up), with trained weights.

Wording alone gives a generous score. Embeddings can only lower it, so without the model no fewer lines are core.
"""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from gateway.cache import SizedLRU, cached
from gateway.language.chunk import Chunk, Kind, is_promoted, without_marks
from gateway.language.terms import chinese_share, fold
from gateway.memory.index.classifier import BUCKETS, Classifier, Features, hashed, hashed_group, load, load_for
from gateway.memory.index.encoder import Embedding, EmbeddingError, Encoder, Floats, direction
from gateway.resources import load_data, patterns

log = logging.getLogger(__name__)

JOB = "core"
THRESHOLD = 0.5
CORE_KINDS: tuple[Kind, ...] = ("safety", "rule", "profile")
ALONE, PLACED, KINDS = 0, 1, slice(2, 5)
"""The columns of a classifier's logits: a rule by its own words, core in its place, and each of the kinds."""
OWN_WORDS = slice(0, None, 3)
"""The columns of the evidence that rest on the line alone, one for each classifier."""

# Scores stay short of 0 and 1 for any likely logit, so that they still order the lines.
_TEMPERATURE = 4
_MAX_CHINESE = 0.2
_MAX_READ = 1000
_BOLD_LINE = re.compile(
    r"(?P<title>[^\w*]{0,4}(?:\*\*|__)[^*\n]{1,60}(?<![.。!！])(?:\*\*|__))(?: ?[(（][^()（）\n]{1,40}[)）])?[:：]?"
)
_MARKUP = re.compile(r"<!--.*?-->|\*+|(?<!\w)_+|_+(?!\w)|[\u2600-\u27bf\ufe0f\u200d\U0001f000-\U0001faff]", re.DOTALL)
_FILE_TITLE = re.compile(r"\.md\b|(?:memory|memories|记忆[库档]?|备忘录?|^notes)(?:$| ?[-—–(:])")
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
_CUES = load_data("core_cues")
_LINE_CLASSES = patterns(_CUES["line"] | _SHAPES, re.UNICODE)
_HEADING_CLASSES = patterns(_CUES["heading"], re.UNICODE)


@dataclass(frozen=True, slots=True)
class PlacedLine:
    """Holds the cleaned text of a line, and of what stands above it."""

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


def read_lines(chunks: Sequence[Chunk]) -> list[PlacedLine]:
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


_clean_title = cached(clean)


def _line(chunk: Chunk, bold: str, promoted: bool) -> PlacedLine:
    titles = [_clean_title(heading) for heading in chunk.headings]
    if titles and _FILE_TITLE.search(titles[0]):
        del titles[0]
    *outer, title = [title for title in (*titles, bold) if title] or [""]
    text, lead = clean(chunk.text), _clean_title(chunk.lead)
    if bold and lead.startswith(bold) and _BOLD_LINE.fullmatch(chunk.lead):
        lead = ""
    return PlacedLine(text, lead, title, " / ".join(outer), bool(chunk.date), promoted or not text)


def wording(line: PlacedLine) -> Features:
    """Returns the line's words, word classes and layout, and in a second set of columns those of its place."""
    label = _LABEL.match(line.text)
    body = _STAMP.sub("", line.text[label.end() :] if label else line.text)
    classes = _classes(line.text, _LINE_CLASSES)
    opening = _tokens(body)[:2]
    own = [
        *hashed_group("word", _words(line.text), 2.0),
        *hashed_group("pair", _pairs(line.text), 1.5),
        *hashed_group("label", _words(label[1]) if label else [], 0.7),
        *hashed("label", _classes(label[1], _HEADING_CLASSES) if label else [], 0.7),
        *hashed("opens", [" ".join(opening[:1]), " ".join(opening), "-" + "".join(opening[:1])[-2:]], 0.5),
        *hashed("class", classes, 1.4),
        *hashed("length", [str(len(line.text.encode("utf-8", "replace")).bit_length())], 0.4),
    ]
    setting = _setting(line)
    place = [*_place(line.lead, line.title, line.outer), *hashed(setting, ["", *classes], 0.5)]
    return own + [(BUCKETS + column, value) for column, value in place]


def passages(line: PlacedLine) -> tuple[str, str, str]:
    """Returns the texts whose embeddings describe a line, its own first. Any but the first may be empty."""
    return line.text, line.title, line.lead or line.outer


def evidence(logits: Floats, lines: Sequence[PlacedLine]) -> Floats:
    """Returns what a classifier's logits say about each line, as the inputs of the final blend.

    The section's mean lets a terse line follow its neighbours.
    """
    alone, placed = logits[:, ALONE], logits[:, PLACED]
    sizes = np.array([len(list(run)) for _, run in groupby(lines, lambda line: (line.outer, line.title))])
    means = np.add.reduceat(np.clip(placed, -4, 4), np.cumsum(sizes) - sizes) / sizes
    return np.stack([alone, placed, np.repeat(means, sizes)], axis=1).astype(np.float32)


def blended(classifier: Classifier, evidence: Floats) -> Floats:
    """Returns each line's logit of being core: in its context or as a plain rule, whichever is higher.

    The classifier's blend has a row for each of the two, which weighs the evidence and ends in a bias.
    """
    ways = np.einsum("ij,kj->ik", evidence, classifier.blend[:, :-1]) + classifier.blend[:, -1]
    return np.asarray(ways.max(axis=1), np.float32)


def _setting(line: PlacedLine) -> str:
    """Names the sort of place that a line is in. A word class weighs differently in each."""
    if _HEADING_CLASSES["others"].search(f"{line.outer} {line.title}"):
        return "others"
    if line.dated:
        return "dated"
    return "titled" if line.title else "bare"


@cached
def _place(lead: str, title: str, outer: str) -> tuple[tuple[int, float], ...]:
    found = hashed("lead", _classes(lead, _LINE_CLASSES), 0.3)
    for name, text, weight in (("title", title, 1.0), ("lead", lead, 0.6), ("outer", outer, 0.6)):
        classes = _classes(text, _HEADING_CLASSES)
        found += hashed_group("above", [*_words(text), *_pairs(text)], weight)
        found += hashed("above class", classes, weight) + hashed(f"{name} class", classes, 0.4)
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


_embeddings: SizedLRU[tuple[str, str], Embedding] = SizedLRU()


@dataclass(frozen=True, slots=True)
class Judgement:
    """Holds what the classifiers make of a line."""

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


def can_read(encoder: Encoder, line: PlacedLine) -> bool:
    """Returns whether the encoder understands the language of the line and of its titles."""
    return encoder.reads_chinese or all(chinese_share(text) <= _MAX_CHINESE for text in passages(line))


def embed(lines: Sequence[PlacedLine], encoder: Encoder) -> Floats:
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


def _judge_lines(lines: Sequence[PlacedLine], encoder: Encoder | None) -> list[Judgement]:
    if not lines:
        return []
    logits = np.stack([_by_wording(line) for line in lines])
    by_wording = evidence(logits, lines)
    final, kinds = blended(load(JOB), by_wording), logits[:, KINDS]
    by_meaning = np.zeros(len(lines), bool)
    if encoder and (classifier := load_for(JOB, encoder)):
        rows = [row for row, line in enumerate(lines) if can_read(encoder, line)]
        read = [lines[row] for row in rows]
        if read and (meaning := _by_meaning(read, encoder, classifier)) is not None:
            both = np.hstack([by_wording[rows], evidence(meaning, read)])
            final[rows] = np.minimum(final[rows], blended(classifier, both))
            by_meaning[rows] = True
    scores = (1 + np.tanh(final / (2 * _TEMPERATURE))) / 2
    return [
        Judgement(float(score), CORE_KINDS[kind] if score >= THRESHOLD else "reference", bool(used))
        for score, kind, used in zip(scores, kinds.argmax(axis=1), by_meaning, strict=True)
    ]


@cached
def _by_wording(line: PlacedLine) -> Floats:
    return load(JOB).of_features(wording(line))


def _by_meaning(lines: Sequence[PlacedLine], encoder: Encoder, classifier: Classifier) -> Floats | None:
    try:
        vectors = embed(lines, encoder)
    except EmbeddingError as error:
        log.warning("%s. The core is chosen by wording alone.", str(error).rstrip("."))
        return None
    return classifier.of_vectors(vectors) + classifier.bias
