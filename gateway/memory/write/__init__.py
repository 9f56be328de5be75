"""Records, corrects, forgets and imports memories."""
