"""Web search and web reading for AI tools."""

__version__ = "0.1.0"
