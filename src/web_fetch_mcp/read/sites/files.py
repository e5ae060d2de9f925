"""A file from a repository: exact text, a document, an image, or a notebook."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...document import Document, Source
from ...text.markdown import fenced, heading_sections
from ...web.sniff import source_of
from .plan import address
from .writing import as_shown, paragraphs

if TYPE_CHECKING:
    from .api import Api

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_NOTEBOOK_NOTE = "This is the notebook's cells with their text output. Its JSON is at the file's raw address."


def file_of(folder: str, path: str, body: bytes, cut_at: int = 0) -> Source:
    """Forges label files carelessly, so only the name and the bytes count. HTML and feeds are source code here."""
    source = source_of(address(folder, path), "text/plain", body, cut_at)
    if source.kind in ("binary", "gzip"):
        return replace(source, content_type="application/octet-stream")
    return replace(source, kind="text") if source.kind == "feed" else source


async def read_file(api: "Api", source: Source) -> Source | Document:
    if not source.body.strip():
        return Document(source.body.decode(), notes=("The file is empty.",), syntax="text")
    if source.body.startswith(_LFS_POINTER):
        api.notes.append("The file is kept in Git LFS, and this is only the pointer to it.")
        return replace(source, kind="text")
    is_notebook = source.url.endswith(".ipynb") and source.kind == "json"
    return (await api.pool.run(_read_notebook, source) if is_notebook else None) or source


def _read_notebook(source: Source) -> Document | None:
    """None unless it follows nbformat 4."""
    try:
        notebook = json.loads(source.body)
        language = notebook["metadata"].get("language_info", {}).get("name", "")
        markdown = paragraphs(*(_cell(cell, language, source.url) for cell in notebook["cells"]))
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return Document(markdown, sections=heading_sections(markdown), notes=(_NOTEBOOK_NOTE,)) if markdown else None


def _cell(cell: dict[str, Any], language: str, url: str) -> str:
    text = "".join(cell["source"])  # a string, or a list of lines
    if cell["cell_type"] == "markdown" or not text.strip():
        return as_shown(text, url).strip()
    return paragraphs(fenced(text, language), *map(_output, cell.get("outputs", ())))


def _output(output: dict[str, Any]) -> str:
    if output["output_type"] == "error":
        return fenced(f"{output['ename']}: {output['evalue']}", "output")
    data = output.get("data", {})
    if any(kind.startswith("image/") for kind in data):
        return "[Output: an image]"
    text = "".join(output.get("text") or data.get("text/markdown") or data.get("text/plain", ""))
    return fenced(text, "output") if text else f"[Output: {', '.join(data) or 'empty'}]"
