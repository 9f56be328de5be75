"""Weighted compression of recorded memories. docs/compression.md describes it."""

from gateway.memory.compress.plan import Change, Compressor
from gateway.memory.compress.summary import Summariser

__all__ = ["Change", "Compressor", "Summariser"]
