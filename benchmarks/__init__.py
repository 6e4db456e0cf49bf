"""Measurements on real projects. docs/figures.md has the current results."""
