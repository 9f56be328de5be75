"""Fuzzes the gateway's parsers, guided by coverage. See docs/architecture.md."""
