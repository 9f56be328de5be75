"""Judges whether a statement is a lasting fact about the user, with the weights that training/statements.py fits.

One linear head reads the wording. If a bundled embedding model is loaded, a second reads the meaning.
"""

import logging
import re
import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gateway.memory.core.heads import MODELS
from gateway.memory.embeddings.encoder import EmbeddingError, Encoder, direction
from gateway.memory.record.statements import Statement
from gateway.memory.record.wording import DATA, pattern
from gateway.memory.text.lexicon import HAN
from gateway.resources import DATA as DATA_FOLDER

log = logging.getLogger(__name__)

WEIGHTS = DATA_FOLDER / "record_heads.npz"
WORDING = "wording"
BUCKETS = 1 << 16
"""Features hash into this many columns."""
CERTAIN = 4.0
"""If the wording's log-odds are this far from 0, the statement is not embedded."""

Features = dict[int, float]

_HAN = re.compile(f"[{HAN}]")
_TOKEN = re.compile(rf"[a-z]+|\d+|[{HAN},]")
_STEM_LENGTH = 5
_CLASSES = {name: pattern(source) for name, source in DATA["classes"].items()}


def log_odds(statement: Statement, encoder: Encoder | None) -> float:
    """Returns a number that is above 0 if the statement is more likely a lasting fact than not."""
    heads = _heads()
    by_wording = _sum(heads[WORDING], shape(statement) | wording(statement))
    name = next((name for name, model in MODELS.items() if encoder and encoder.name.startswith(f"{model}:")), None)
    if not (encoder and name and can_read(encoder, statement)) or abs(by_wording) >= CERTAIN:
        return by_wording
    try:
        vector = direction(encoder.passages([statement.normalised])[0])
    except EmbeddingError as error:
        log.warning("%s. What to record is decided by wording alone.", str(error).rstrip("."))
        return by_wording
    by_meaning = _sum(heads[name], shape(statement)) + float(heads[name][BUCKETS:] @ vector)
    return (by_wording + by_meaning) / 2


def can_read(encoder: Encoder, statement: Statement) -> bool:
    """Returns whether the encoder understands the statement's language."""
    return encoder.reads_chinese or not _HAN.search(statement.normalised)


def shape(statement: Statement) -> Features:
    """Returns the features that both heads read: cues and word classes, alone and by language and task."""
    text = statement.normalised
    names = [
        "bias",
        *dict.fromkeys(f"cue {cue.reason} {cue.weight >= 0.5}" for cue in statement.cues),
        *(name for name, words in _CLASSES.items() if words.search(text)),
    ]
    setting = f"{statement.has_task} {bool(_HAN.search(text))}"
    return _hashed("shape", names, 0.4) | _hashed(f"shape {setting}", names, 0.25)


def wording(statement: Statement) -> Features:
    """Returns the statement's word n-grams as features. Each Chinese character counts as a word."""
    tokens = ["0" if token.isdigit() else token[:_STEM_LENGTH] for token in _TOKEN.findall(statement.normalised)]
    marked, found = ["^", *tokens, "$"], Features()
    for size in (1, 2, 3):
        runs = list(dict.fromkeys(" ".join(marked[at : at + size]) for at in range(len(marked) - size + 1)))
        # The n-grams of each size form a unit vector, so that a long statement weighs no more than a short one.
        found |= _hashed("run", runs, max(len(runs), 1) ** -0.5)
    return found


def _hashed(prefix: str, names: Sequence[str], value: float) -> Features:
    return {zlib.crc32(f"{prefix}:{name}".encode()) % BUCKETS: value for name in names}


def _sum(weights: NDArray[np.float16], features: Features) -> float:
    return float(weights[list(features)] @ np.fromiter(features.values(), np.float32))


@cache
def _heads() -> dict[str, NDArray[np.float16]]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)
