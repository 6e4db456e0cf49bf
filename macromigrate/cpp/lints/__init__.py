"""These lints find mistakes in the target's own calls. A test runs the examples in each docstring."""
