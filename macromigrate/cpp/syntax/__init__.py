"""Finds statements, scopes and expressions, with no knowledge of types."""
