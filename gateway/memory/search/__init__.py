"""The index, and how its chunks are ranked, gated and packed."""
