"""Plays an agent's past transcripts through the gateway, and bills them with and without it. See docs/limits.md."""
