"""Writes as code the paragraphs that the preparers marked."""

from collections.abc import Iterable

import anydoc

from ...text.markdown import fenced
from .prepare.code import CODE, TAB


class CodeReader:
    def __init__(self, stand_ins: dict[int, str]) -> None:
        """In a DOC file, the marks come as stand-ins."""
        self._marks = {code: text for code, text in stand_ins.items() if text.startswith((CODE, TAB, "\n"))}

    def plain(self, inline: anydoc.Inline) -> str:
        """Its text, without the mark of code."""
        return _with_plain_spaces(self._marked(inline).replace(CODE, ""))

    def is_code(self, block: anydoc.Block) -> bool:
        """A paragraph with something that a fence cannot hold, such as a footnote, stays a paragraph."""
        if block.list:  # a slide's bullets, or line numbers. Without indentation it may be a real list of names
            lines = [line for item in block.list.items for line in item.blocks]
            are_code = all(line.kind == "paragraph" and self.is_code(line) for line in lines)
            return are_code and any(self.text(line).startswith((" ", TAB)) for line in lines)
        if block.kind != "paragraph" or not (inlines := block.content):
            return False
        return self._marked(inlines[0]).startswith(CODE) and all(map(self._fits_in_code, inlines))

    def text(self, block: anydoc.Block) -> str:
        if block.list:
            return "\n".join(self.text(line) for item in block.list.items for line in item.blocks)
        return self._typed(block.content or [])

    def _marked(self, inline: anydoc.Inline) -> str:
        return (inline.text or "").translate(self._marks) if self._marks else inline.text or ""

    def _fits_in_code(self, inline: anydoc.Inline) -> bool:
        if inline.kind == "link" and (target := inline.target):  # editors make a link of each address that is typed
            return target.kind == "anchor" or self._typed(inline.content or []).rstrip("/") in target.value
        return inline.kind in ("text", "line_break", "anchor") and not (inline.style and inline.style.strike)

    def _typed(self, inlines: Iterable[anydoc.Inline]) -> str:
        return "".join(
            "\n" if inline.kind == "line_break" else self.plain(inline) or self._typed(inline.content or [])
            for inline in inlines
        )


def code_block(code: str, language: str = "") -> str:
    code = _with_plain_spaces(code.replace(CODE, "")).replace(TAB, "\t").rstrip().lstrip("\n")
    return code and fenced(code, language)


def _with_plain_spaces(text: str) -> str:
    """And with plain hyphens, in place of those that do not break."""
    return text.replace("\xa0", " ").replace("\u2011", "-")
