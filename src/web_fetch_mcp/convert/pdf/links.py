"""The links of a PDF, with their labels."""

from ...document import Document
from ...text.pdf_pages import page_number, pages_in
from ...text.wording import one_line
from .extract import PdfFile


def read_links(body: bytes, content: Document) -> list[tuple[str, str]]:
    """Labels and addresses, for the pages that `content` has."""
    found = []
    with PdfFile(body) as file:
        for page in pages_in(content.sections):
            links = file.links(page_number(page))
            shown = "".join(content.markdown[page.start : page.end].split()) if links else ""
            for label, address in links:
                letters = "".join(label.split())
                is_label = letters in shown and not (letters.startswith(("http", "www.")) and letters in address)
                found.append((one_line(label) if is_label else "", address))  # hidden text must not come back here
    return found
