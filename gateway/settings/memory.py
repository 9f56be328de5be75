"""Settings of recording and of the memory tools."""

from typing import Literal

from gateway.settings.section import Section


class MemorySettings(Section):
    mode: Literal["static_control", "agent_control", "both"] = "static_control"
    """static_control: the gateway searches and records. agent_control: the model does, with tools. Or both."""
    record: bool = True
    """Write what is worth keeping to memory/gateway/. Needs a workspace."""
    print_hint: bool = False
    """Print what was retrieved to the console."""
