"""Answers questions about the names in a file."""
