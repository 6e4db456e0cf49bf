"""These modules say what the names and expressions of a parsed file mean."""
