"""Settings of the lean preset."""

from pydantic import Field

from gateway.settings.section import Section, Strings


class LeanSettings(Section):
    files: Strings = ()
    """Bootstrap files, such as TOOLS.md, that shrink to their headings and are loaded on demand."""
    budget_tokens: int = Field(300, ge=0)
    """The most that one turn spends on catalogue entries and parts of those files."""
