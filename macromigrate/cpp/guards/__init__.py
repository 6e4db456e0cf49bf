"""Holds the reasons to leave a check that concern its macro and its names, and not its place."""
