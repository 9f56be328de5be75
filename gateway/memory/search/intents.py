"""Classifies a prompt as a broad request, by its meaning or, without a model, by its words."""

import numpy as np

from gateway.memory.embeddings.encoder import EmbeddingError, Encoder, Floats, direction
from gateway.memory.search.cues import COMMON, FRAMING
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
_QUESTION, _QUESTION_TO_A_LENIENT_MODEL, _ORDER = 1.15, 1.35, 1.55
_FEWEST_WORDS = 3

_ABOUT: dict[str, str] = {name: kind["about"] for name, kind in _DATA["kinds"].items()}
LANDMARKS = (*_KIND_OF, *_ABOUT.values())
"""An encoder embeds these sentences while it loads, so that no request waits for them."""


def kinds_of(question: Question, encoder: Encoder | None) -> list[str]:
    """Returns the names, from `data/broad.yaml`, of the kinds that the question is."""
    said = words(question.focus)
    guessed = [] if has_topic(question) else _CUES.labels(said)
    if encoder and len(said) >= _FEWEST_WORDS:
        guessed += _by_meaning(question, encoder)
    if question.periods:
        # The period says which days are meant. Only what is left to do has no day.
        is_over = all(period.last < question.today for period in question.periods)
        guessed = [kind for kind in guessed if kind == "tasks" and not is_over]
    return list(dict.fromkeys(_NAMES.labels(said) + guessed))


def _by_meaning(question: Question, encoder: Encoder) -> list[str]:
    """Returns the kind of the nearest example, if the question is a paraphrase of it."""
    if encoder.landmarks is None or (question.chinese and not encoder.reads_chinese):
        return []
    try:
        asked = direction(encoder.question(question.focus))
    except EmbeddingError:  # the ranking has already logged it
        return []
    cosines = np.einsum("ij,j->i", encoder.landmarks[: len(_KIND_OF)], asked).tolist()
    cosine, kind = max(zip(cosines, _KIND_OF.values(), strict=True))
    least = _ORDER
    if question.asks and not question.is_job:
        least = _QUESTION_TO_A_LENIENT_MODEL if is_lenient(encoder) else _QUESTION
    return [kind] if kind and (cosine - encoder.scale.unrelated) / encoder.scale.unit >= least else []


def is_lenient(encoder: Encoder) -> bool:
    """Returns whether a model was trained on paraphrases, and so finds any two sentences in the same tone alike."""
    return "paraphrase" in encoder.name


def wanted_by(kind: str, encoder: Encoder) -> Floats | None:
    """Returns the vector of a sentence that resembles the lines which a kind of request wants."""
    return None if encoder.landmarks is None else encoder.landmarks[LANDMARKS.index(_ABOUT[kind])]


def has_topic(question: Question) -> bool:
    """Returns whether the question has any word besides dates and the usual words of a broad request."""
    said = {term for term in terms(question.focus) if not (term in _GENERAL or is_pair(term) or term[0].isdigit())}
    # In an order, such as "check the status", even a common word says what to do.
    return bool(said - COMMON if question.asks and not question.is_job else said)
