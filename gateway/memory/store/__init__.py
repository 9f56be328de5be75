"""Stores recorded memories as Markdown under `memory/gateway/`."""

from gateway.memory.store.memory import EmotionChange, Memory, Thought, new_id
from gateway.memory.store.store import MemoryStore, StoredMemory, UnknownMemoryError

__all__ = ["EmotionChange", "Memory", "MemoryStore", "StoredMemory", "Thought", "UnknownMemoryError", "new_id"]
