"""Each file holds one guard, with examples in its docstring that a test runs. registry.py lists them."""
