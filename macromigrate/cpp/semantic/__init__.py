"""Answers questions about names: their types, and the headers and macros behind them."""
