"""Holds the guards on a check's macro and names. Those on its place are in cpp/places/guards/."""
