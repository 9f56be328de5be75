"""Keeps the store small: it compresses, sweeps and purges recorded memories."""
