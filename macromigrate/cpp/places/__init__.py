"""Finds the places where a throw would not do what the check does today, so that the check is left."""
