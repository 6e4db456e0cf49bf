"""Settings, and where a project begins."""
