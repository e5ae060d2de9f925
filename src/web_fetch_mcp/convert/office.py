"""Word, Excel and PowerPoint files, their OpenDocument kin, RTF and EPUB."""

import anydoc

from ..document import Document
from ..errors import Unreadable
from ..markdown import heading_sections
from .invisible import strip_invisible


def read_office(body: bytes) -> Document:
    try:
        markdown = strip_invisible(anydoc.to_markdown_bytes(body, ocr="reject"))  # any other `ocr` uploads the file
    except anydoc.EncryptedError:
        raise Unreadable("This document is encrypted, and needs a password. Ask the user for an open copy.") from None
    except anydoc.ResourceLimitError:
        raise Unreadable("This document unpacks to an unsafe size, as a zip bomb does, and was not read.") from None
    except anydoc.ConvertError:
        raise Unreadable(
            "This file is damaged or cut short, or is an archive and no document. "
            "DOCX, XLSX, PPTX, OpenDocument, RTF and EPUB can be read."
        ) from None
    if not markdown.strip():
        raise Unreadable("This document holds no text. It may have only pictures.")
    sections = heading_sections(markdown)
    title = sections[0].title if sections and sections[0].level == 1 else ""
    return Document(markdown, title, sections=sections)
