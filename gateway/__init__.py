"""What hook authors import."""

from gateway.assemble.context import BootstrapContext, BootstrapFile, MemoryView

__all__ = ["BootstrapContext", "BootstrapFile", "MemoryView"]
