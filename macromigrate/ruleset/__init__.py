"""Rule files: what they can say, and how they are loaded and checked."""
