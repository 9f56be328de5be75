"""Indexes a workspace by keywords and by meaning, and searches it."""
