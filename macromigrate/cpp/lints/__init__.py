"""Mistakes in the target's own calls. Each lint's docstring holds its examples, which a test runs."""
