"""Writes the manual pages. See ../README.md."""
