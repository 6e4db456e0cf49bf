"""Writes the sentences of the messages, for every language and target."""
