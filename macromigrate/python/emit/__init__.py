"""These modules write the statement that takes the place of an assert."""
