"""Defines what rule files can say, and loads and checks them."""
