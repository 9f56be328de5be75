"""Keeping the history of recalls, and learning from how the user takes them."""

import datetime as dt
import logging
from collections.abc import Sequence
from typing import Literal

from gateway.assemble.recall.block import memory_in
from gateway.assemble.recall.keywords import keywords
from gateway.assemble.recall.moment import Recall
from gateway.errors import StateError
from gateway.memory.lexicon import Lexicon, words
from gateway.resources import load_data
from gateway.state.recalls import RecallHistory

log = logging.getLogger(__name__)

Reaction = Literal["taken", "ignored", "refused"]

WELCOME_FACTORS: dict[Reaction, float] = {"taken": 1.25, "ignored": 0.8, "refused": 0.1}
LEAST_WELCOME = 0.02
MOST_WELCOME = 2.0
REACTION_WITHIN = dt.timedelta(days=1)
"""Words that come later than this are no answer to the recall."""
SHARED_KEYWORDS = 2
SHORT_ANSWER = 5
"""In an answer of at most this many keywords, one shared with the memory is enough."""
_MOST_READ = 1000

_REACTIONS = Lexicon(load_data("recall")["reactions"])


def note_recall(history: RecallHistory, recall: Recall, now: dt.datetime) -> None:
    """Start the cooldown of a recall that was really sent, and log its place: a log should hold no memory text."""
    if not recall.chunks:
        return
    places = " + ".join(f"{chunk.path}:{chunk.start}" for chunk in recall.chunks)
    log.info("[Proactive Recall] %s score=%.2f chance=%.2f (%s)", places, recall.score, recall.chance, recall.reason)
    try:
        history.add([chunk.key for chunk in recall.chunks], now)
    except StateError as error:
        log.warning("A recall could not be noted, so it may come again soon. %s", error)


def note_reaction(
    history: RecallHistory, keys: Sequence[str], recalled_text: str, answer: str, now: dt.datetime
) -> None:
    """Learn from the human's next words. `recalled_text` is the block, or the text of its memories."""
    factor = WELCOME_FACTORS[reaction_to(recalled_text, answer)]
    try:
        history.react(
            keys, now - REACTION_WITHIN, lambda welcome: min(MOST_WELCOME, max(LEAST_WELCOME, welcome * factor))
        )
    except StateError as error:
        log.warning("The reaction to a recall could not be noted. %s", error)


def reaction_to(recalled_text: str, answer: str) -> Reaction:
    answer = answer[:_MOST_READ]
    cues = _REACTIONS.labels(words(answer))
    if "refused" in cues:
        return "refused"
    said = keywords(answer)
    shared = set(said).intersection(keywords(memory_in(recalled_text)[:_MOST_READ]))
    return "taken" if cues or len(shared) >= (1 if len(said) <= SHORT_ANSWER else SHARED_KEYWORDS) else "ignored"
