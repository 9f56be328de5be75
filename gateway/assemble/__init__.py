"""From a request to a plan of edits, each with its reason."""
