"""Settings of proactive recall."""

from pydantic import Field

from gateway.settings.section import Section


class RecallSettings(Section):
    enabled: bool = True
    """Now and then, ask the model to bring up one memory unprompted."""
    probability: float = Field(0.15, ge=0.05, le=0.5)
    """The base chance of a recall on a turn, from 0.05 to 0.5."""
    cooldown_hours: float = Field(72.0, ge=0, le=24 * 365)
    """How long a recalled memory rests before any conversation may recall it again."""
