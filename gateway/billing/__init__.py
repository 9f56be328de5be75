"""Knows what tokens cost, and keeps the count of what was spent."""
