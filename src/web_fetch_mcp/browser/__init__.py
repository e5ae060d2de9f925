"""Pages that need JavaScript: a warm Chromium, behind the same guard as every other connection."""
