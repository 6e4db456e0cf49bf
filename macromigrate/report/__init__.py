"""Views of the findings."""
