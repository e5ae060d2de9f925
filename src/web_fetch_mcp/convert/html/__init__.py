"""HTML to a Document. `pipeline` has the steps in order, and each step is a module."""

from .pipeline import fragment_markdown, page_data, page_links, read_html, unseen_tags

__all__ = ["fragment_markdown", "page_data", "page_links", "read_html", "unseen_tags"]
