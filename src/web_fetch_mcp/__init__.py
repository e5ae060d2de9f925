"""Web search and web reading for AI tools."""

__version__ = "0.2.0"
