"""Settings of compression and forgetting."""

from typing import Literal

from gateway.settings.section import Section


class ForgetSettings(Section):
    strategy: Literal["conservative", "balanced", "aggressive", "custom"] = "balanced"
    """How a memory's value is weighed: conservative, balanced, aggressive or custom."""
