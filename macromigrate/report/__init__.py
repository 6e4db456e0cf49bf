"""Shows the findings as text, diffs, JSON, SARIF and HTML."""
