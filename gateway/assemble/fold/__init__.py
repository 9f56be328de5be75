"""Folds old history into stubs and outlines, and gives it back. `planning` decides, and `restore` is the way back."""
