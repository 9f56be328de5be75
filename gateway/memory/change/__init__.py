"""Corrects and forgets the one line that a model, a command or a plain request names."""
