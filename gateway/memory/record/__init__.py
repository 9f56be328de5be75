"""Deciding what to remember after a reply, and writing it."""
