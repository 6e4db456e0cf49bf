"""The message file, and the command that fills it in."""
