"""Implements proactive recall, which occasionally asks the model to mention a memory."""
