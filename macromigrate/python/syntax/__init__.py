"""These modules parse Python, and know nothing of what its names mean."""
