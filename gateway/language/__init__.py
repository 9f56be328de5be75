"""Reads English and Chinese text: its words, dates, sentences and Markdown. It does no I/O."""
