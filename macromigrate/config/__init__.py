"""Reads the settings, and finds where a project begins."""
