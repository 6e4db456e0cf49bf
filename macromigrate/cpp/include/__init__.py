"""Decides whether a file may gain the target's header, and which repairs that needs in other files."""
