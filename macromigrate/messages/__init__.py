"""This package reads and writes the message file, and runs the command that fills it in."""
