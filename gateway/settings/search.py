"""Settings of the search pass."""

from pydantic import Field

from gateway.settings.section import Section


class SearchSettings(Section):
    enabled: bool = True
    """Search memory on task turns. When off, MEMORY.md is sent whole."""
    budget_tokens: int = Field(1000, ge=0)
    """The most that one turn injects, framing included."""
    meaning: bool = True
    """Search by meaning as well as by keywords."""
