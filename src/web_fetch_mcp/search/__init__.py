"""Web search: the providers, and what is done with their results."""
