"""Labelled pages made from Debian's documentation packages, where the generator's markup says what is content."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import turbohtml

from training.corpus import Record

PAGE_SIZES = range(3_000, 400_000)  # bytes


class Manual(NamedTuple):
    package: str
    generator: str
    content: str  # a selector
    chrome: str = "nav"  # what stands inside the content, and is not part of it


_DOCBOOK = ("docbook", "body", ".navheader, .navfooter, .footer, table.navigation")
_DOXYGEN = ("doxygen", ".headertitle, div.contents", ".ttc, .dynheader, .dyncontent")
_MKDOCS = ("mkdocs", "div[role=main]")
TRAINING = [
    Manual("python3.11-doc", "sphinx", "div.body"),
    Manual("python-django-doc", "sphinx", "#yui-main"),
    Manual("python-pandas-doc", "sphinx", "main", ".prev-next-area"),
    Manual("postgresql-doc-15", *_DOCBOOK),
    Manual("debian-reference-zh-cn", *_DOCBOOK),
    Manual("python-typer-doc", *_MKDOCS),
    Manual("mkdocs-doc", *_MKDOCS),
    Manual("rust-doc", "rustdoc", "#main-content", ".out-of-band, .srclink"),
    Manual("libcommons-lang3-java-doc", "javadoc", "main"),
    Manual("libeigen3-doc", *_DOXYGEN),
    Manual("nodejs-doc", "other", "#apicontent"),
    Manual("git-doc", "other", "#header, #content"),
]
HELD_OUT = [
    Manual("python-sqlalchemy-doc", "sphinx", "#docs-body"),
    Manual("python-requests-doc", "sphinx", "div.body"),
    Manual("libglib2.0-doc", *_DOCBOOK),
    Manual("python-uvicorn-doc", *_MKDOCS),
    Manual("python-djangorestframework-doc", "mkdocs", "#main-content"),
    Manual("python-markdown-doc", "mkdocs", "div.body"),
    Manual("rust-web-doc", "rustdoc", "#main-content", "rustdoc-toolbar, a.src"),
    Manual("openjdk-17-doc", "javadoc", "main"),
    Manual("libsigc++-3.0-doc", *_DOXYGEN),
    Manual("libjsoncpp-doc", *_DOXYGEN),
]


def manual_pages(folder: Path, manuals: list[Manual], count: int) -> Iterator[Record]:
    """Up to `count` pages of each, in the corpus's format. Each package is unpacked into a folder of its name."""
    for manual in manuals:
        paths = sorted(path for path in (folder / manual.package).rglob("*.html") if not path.is_symlink())
        paths = [path for path in paths if path.stat().st_size in PAGE_SIZES and not _is_listing(path)]
        if not paths:
            raise FileNotFoundError(f"No pages of {manual.package} in {folder}")
        # Weighted by size, or the thousands of one-line pages in an API reference would crowd out the rest.
        draw = random.Random(manual.package)
        paths.sort(key=lambda path: draw.expovariate(path.stat().st_size ** 0.5))
        yield from islice(filter(None, (_labelled(path, manual) for path in paths)), count)


def _is_listing(path: Path) -> bool:
    """Generated indexes and highlighted source files."""
    is_source = not {"src", "src-html", "_modules", "class-use"}.isdisjoint(path.parts)
    return is_source or path.stem.endswith("_source") or path.stem.startswith(("genindex", "functions_", "index-"))


def _labelled(path: Path, manual: Manual) -> Record | None:
    html = path.read_text("utf-8", "replace")
    tree = turbohtml.parse(html).remove(f"script, style, {manual.chrome}")
    text = "\n".join(content.to_text() for content in tree.select(manual.content))
    page = {"id": path.name, "url": manual.package, "set": "manuals", "kind": manual.generator}
    return page | {"html": html, "text": text, "manual": manual} if len(text) > 200 else None
