"""Each module here is one reason to leave an assert as it is. registry.py lists them."""
