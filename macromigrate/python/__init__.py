"""This package rewrites Python's assert statements. Start with migrate.py."""
