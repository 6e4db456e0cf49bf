"""Follows an exception through the calls of one file, and a callable through its variables."""
