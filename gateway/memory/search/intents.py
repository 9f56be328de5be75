"""Classifies a prompt as a broad request, by its meaning or, without a model, by its words."""

from contextlib import suppress

import numpy as np

from gateway.memory.embeddings.encoder import EmbeddingError, Encoder, Floats, direction
from gateway.memory.search.cues import FRAMING
from gateway.memory.search.question import Question
from gateway.memory.text.lexicon import Lexicon, words
from gateway.memory.text.terms import is_pair, terms
from gateway.resources import load_data

_DATA = load_data("broad")
_KIND_OF = {example: name for name, kind in _DATA["kinds"].items() for example in kind["examples"]}
_KIND_OF |= dict.fromkeys(_DATA["narrow"], "")
_CUES = Lexicon({name: kind["cues"] for name, kind in _DATA["kinds"].items()})
_NAMES = Lexicon({name: kind["names"] for name, kind in _DATA["kinds"].items() if "names" in kind})
_GENERAL = FRAMING.union(terms(_DATA["general"]), *(terms(kind["cues"]) for kind in _DATA["kinds"].values()))
# On the scale where an unrelated text has 0 and an answer 1. A paraphrase is closer than an answer.
_PARAPHRASE, _PARAPHRASE_WITH_A_TOPIC = 1.2, 1.55
_FEWEST_WORDS = 3

_ABOUT: dict[str, str] = {name: kind["about"] for name, kind in _DATA["kinds"].items()}
LANDMARKS = (*_KIND_OF, *_ABOUT.values())
"""An encoder embeds these sentences while it loads, so that no request waits for them."""


def kinds_of(question: Question, encoder: Encoder | None) -> list[str]:
    """Returns the names, from `data/broad.yaml`, of the kinds that the question is."""
    said, topical = words(question.focus), has_topic(question)
    found = _NAMES.labels(said)
    if question.periods:
        # A named period says better than "lately" or "soon" which days are meant.
        return list(dict.fromkeys(found + [kind for kind in _CUES.labels(said) if kind == "tasks" and not topical]))
    if not topical:
        found += _CUES.labels(said)
    least = _PARAPHRASE_WITH_A_TOPIC if topical else _PARAPHRASE
    is_read = encoder and len(said) >= _FEWEST_WORDS and (encoder.reads_chinese or not question.chinese)
    if encoder and is_read and encoder.landmarks is not None:
        with suppress(EmbeddingError):  # the ranking has already logged it
            asked = direction(encoder.question(question.focus))
            cosines = np.einsum("ij,j->i", encoder.landmarks[: len(_KIND_OF)], asked).tolist()
            cosine, kind = max(zip(cosines, _KIND_OF.values(), strict=True))
            if kind and (cosine - encoder.scale.unrelated) / encoder.scale.unit >= least:
                found.append(kind)
    return list(dict.fromkeys(found))


def wanted_by(kind: str, encoder: Encoder) -> Floats | None:
    """Returns the vector of a sentence that resembles the lines which a kind of request wants."""
    return None if encoder.landmarks is None else encoder.landmarks[LANDMARKS.index(_ABOUT[kind])]


def has_topic(question: Question) -> bool:
    """Returns whether the question has any word besides dates and the usual words of a broad request."""
    return any(not (term in _GENERAL or is_pair(term) or term[0].isdigit()) for term in terms(question.focus))
