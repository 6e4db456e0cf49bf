"""The reasons to leave an assert as it is."""
