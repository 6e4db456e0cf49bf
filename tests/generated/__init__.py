"""This package makes random C++ programs from a seed, and compares how they behave before and after `apply`."""
