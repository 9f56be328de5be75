"""Settings of how much the gateway keeps about past requests."""

from pydantic import Field

from gateway.settings.section import Section


class LedgerSettings(Section):
    max_days: float = Field(30, gt=0)
    """A conversation is dropped after this long without a turn."""
    max_megabytes: float = Field(256, gt=0)
    """Past this size, for one tenant, the conversations that have been idle longest are dropped."""


class TraceSettings(Section):
    max_days: float = Field(14, gt=0)
    """A trace is dropped after this long. The totals of `gateway stats` stay."""
    max_megabytes: float = Field(256, gt=0)
    """Past this size, for one tenant, the oldest traces are dropped."""
    text: bool = True
    """Keep prompts, snippets and diffs in traces. When off, only figures and reasons are kept."""
