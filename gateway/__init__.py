"""Exports what hook authors import."""

from gateway.hook_api import BootstrapContext, BootstrapFile, MemoryView

__all__ = ["BootstrapContext", "BootstrapFile", "MemoryView"]
