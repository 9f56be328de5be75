"""What kind of talk is going on. A memory is welcome in a heart-to-heart, and a nuisance while debugging."""

import re
from typing import Literal

from gateway.assemble.recall.moment import Moment
from gateway.memory.lexicon import Lexicon, words
from gateway.memory.traits import feelings_in
from gateway.resources import load_data

Scene = Literal["emotional", "ordinary", "small talk", "technical"]

SCENE_FACTORS: dict[Scene, float] = {"emotional": 1.5, "ordinary": 1.0, "small talk": 0.5, "technical": 0.3}
TECHNICAL_CUES = 2
"""One such word proves little: a door has a code, and a play a script."""
_MOST_READ = 400

_TECHNICAL = Lexicon({"technical": load_data("recall")["technical"]})
_CODE = re.compile(r"`|\w\(\)|[a-z]_[a-z]|\w\.(?:py|js|ts|rs|go|sh|sql|json|ya?ml)\b|[a-z]Error\b|=>|==|\);| --[a-z]")


def scene_of(moment: Moment) -> Scene:
    if moment.kind == "casual":
        return "small talk"
    newest = moment.prompt[:_MOST_READ]
    before = "".join(moment.earlier[-1:])[:_MOST_READ]
    # The newest words decide; the turn before speaks only when they show nothing.
    return _shown_by(newest) or _shown_by(before) or "ordinary"


def _shown_by(text: str) -> Scene | None:
    said = words(text)
    if _CODE.search(text) or len(_TECHNICAL.labels(said)) >= TECHNICAL_CUES:
        return "technical"
    return "emotional" if feelings_in(said) else None
