"""Reads and writes Python asserts."""
