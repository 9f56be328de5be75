"""Scores each line of MEMORY.md as core (sent unasked) or reference (looked up), with trained weights.

Wording alone gives a generous score. Embeddings can only lower it, so without the model no fewer lines are core.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gateway.cache import MEGABYTE, SizedLRU
from gateway.memory.core import features
from gateway.memory.core.heads import WORDING, Head, head_for, load_head
from gateway.memory.core.lines import Line, read_lines
from gateway.memory.embeddings.encoder import EmbeddingError, Encoder, Floats, direction
from gateway.memory.text.chunk import Chunk, Kind
from gateway.memory.text.terms import chinese_share
from gateway.state.embeddings import Embedding

log = logging.getLogger(__name__)

THRESHOLD = 0.5
CORE_KINDS: tuple[Kind, ...] = ("safety", "rule", "profile")
# Scores stay short of 0 and 1 for any likely logit, so that they still order the lines.
_TEMPERATURE = 4
_MAX_CHINESE = 0.2

_wording_logits: SizedLRU[Line, Floats] = SizedLRU(8 * MEGABYTE)
_embeddings: SizedLRU[tuple[str, str], Embedding] = SizedLRU(12 * MEGABYTE)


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
    return encoder.reads_chinese or all(chinese_share(text) <= _MAX_CHINESE for text in features.passages(line))


def embed(lines: Sequence[Line], encoder: Encoder) -> Floats:
    """Returns a row for each line: the unit vectors of its passages, side by side. Only new texts are embedded."""
    texts = dict.fromkeys(text for line in lines for text in features.passages(line) if text)
    known = {text: found for text in texts if (found := _embeddings.get((encoder.name, text)))}
    new = [text for text in texts if text not in known]
    for text, embedding in zip(new, encoder.passages(new), strict=True):
        size = 2 * len(text) + embedding.codes.nbytes
        known[text] = _embeddings.put((encoder.name, text), Embedding(embedding.codes), size)
    vectors = {text: direction(embedding) for text, embedding in known.items()}
    vectors[""] = np.zeros_like(vectors[lines[0].text])
    return np.stack([np.concatenate([vectors[text] for text in features.passages(line)]) for line in lines])


def _judge_lines(lines: Sequence[Line], encoder: Encoder | None) -> list[Judgement]:
    if not lines:
        return []
    logits = np.stack([_by_wording(line) for line in lines])
    evidence = features.evidence(logits, lines)
    final, kinds = load_head(WORDING).final(evidence), logits[:, features.KINDS]
    by_meaning = np.zeros(len(lines), bool)
    if encoder and (head := head_for(encoder)):
        rows = [row for row, line in enumerate(lines) if can_read(encoder, line)]
        read = [lines[row] for row in rows]
        if read and (meaning := _by_meaning(read, encoder, head)) is not None:
            both = np.hstack([evidence[rows], features.evidence(meaning, read)])
            final[rows] = np.minimum(final[rows], head.final(both))
            by_meaning[rows] = True
    scores = (1 + np.tanh(final / (2 * _TEMPERATURE))) / 2
    return [
        Judgement(float(score), CORE_KINDS[kind] if score >= THRESHOLD else "reference", bool(used))
        for score, kind, used in zip(scores, kinds.argmax(axis=1), by_meaning, strict=True)
    ]


def _by_wording(line: Line) -> Floats:
    def compute() -> Floats:
        head, found = load_head(WORDING), features.wording(line)
        return np.asarray(np.fromiter(found.values(), np.float32) @ head.weights[list(found)] + head.bias, np.float32)

    return _wording_logits.fetch(line, 2 * len(line.text), compute)


def _by_meaning(lines: Sequence[Line], encoder: Encoder, head: Head) -> Floats | None:
    try:
        vectors = embed(lines, encoder)
    except EmbeddingError as error:
        log.warning("%s. The core is chosen by wording alone.", str(error).rstrip("."))
        return None
    return np.asarray(np.einsum("ij,jk->ik", vectors, head.weights.astype(np.float32)) + head.bias, np.float32)
