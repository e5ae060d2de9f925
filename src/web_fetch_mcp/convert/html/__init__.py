"""HTML to a Document: what a reader sees (`visibility`), the part that matters (`selection`), as Markdown (`render`)."""

from web_fetch_mcp.convert.html.reader import fragment_markdown, page_data, page_links, read_html

__all__ = ["fragment_markdown", "page_data", "page_links", "read_html"]
