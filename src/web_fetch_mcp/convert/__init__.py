"""Bytes to Document. Pure functions, which run in the worker processes."""
