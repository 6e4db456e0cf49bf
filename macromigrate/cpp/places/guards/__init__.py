"""One guard to a file. Each docstring holds the guard's examples, which a test runs. registry.py lists them."""
