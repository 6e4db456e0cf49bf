"""Chooses the files of a run, shares them among processes, and writes the results."""
