"""This package words the messages, for every language and target."""
