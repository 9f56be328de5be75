"""The three APIs as one view, and edits to that view as bytes."""
