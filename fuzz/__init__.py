"""Coverage-guided fuzzing of the gateway's parsers. See docs/fuzzing.md."""
