"""Writes the new statement."""
