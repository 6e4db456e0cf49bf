"""Finds asserts, and reads their conditions."""
