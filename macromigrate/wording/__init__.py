"""The generated messages, for every language and target."""
