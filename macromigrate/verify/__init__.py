"""Proves C++ rewrites with the compiler and formatter of the project."""
