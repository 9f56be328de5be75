"""Imports the conversations of a ChatGPT or Claude data export as notes. docs/memory.md describes it."""
