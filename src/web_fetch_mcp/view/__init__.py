"""Document to reply. Pure functions."""
