"""The reasons to leave a check as it is."""
