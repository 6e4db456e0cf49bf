"""Writes a check in the target's terms."""
