"""Reads and writes C++ checks."""
