"""Defines the settings for how long the ledger and traces are kept."""

from pydantic import Field

from gateway.settings.section import Section


class LedgerSettings(Section):
    max_days: float = Field(30, gt=0)
    """A conversation is deleted after this many days without a turn."""
    max_megabytes: float = Field(256, gt=0)
    """When a tenant's ledger exceeds this size, the least recently used conversations are deleted."""


class TraceSettings(Section):
    max_days: float = Field(14, gt=0)
    """A trace is deleted after this many days. The totals for `gateway stats` are kept."""
    max_megabytes: float = Field(256, gt=0)
    """When a tenant's traces exceed this size, the oldest are deleted."""
    text: bool = True
    """Keeps prompts, snippets and diffs in traces. When it is off, only figures and reasons are kept."""
    bodies: bool = True
    """Also keeps each whole request, as received and as sent, without API keys and images. This needs `text`."""
    on_disk: bool = False
    """Stores prompts and whole requests in the state, with any password in them. Otherwise only RAM holds them."""

    @property
    def keeps_bodies(self) -> bool:
        return self.text and self.bodies
