"""An open PDF file: its pages as spans and rules, its bookmarks, and pictures of its pages."""

import ctypes
import logging
from contextlib import closing, suppress
from itertools import groupby, islice
from typing import Any, Self

import pypdfium2 as pypdfium
import pypdfium2.raw as pdfium
from PIL import Image

from ....errors import BadInput, Unreadable
from ....text.invisible import strip_invisible
from ....text.markdown import MAX_SECTIONS
from ....text.wording import counted, one_line
from ..model import Bookmark, Box, Font, PdfPage, Span
from .fonts import Fonts
from .forms import filled_in, has_comments
from .glyphs import read_glyphs
from .graphics import Graphics, read_graphics
from .links import text_under, web_links
from .marks import drawn_marks
from .spans import Drawn, spans_of
from .visibility import UNPAINTED, visible

_MAX_STAMP_LENGTH = 80  # characters that a scanner or a filing system may add to a scan
_FORM_FONT = Font("form")
logging.getLogger("pypdfium2").setLevel(logging.ERROR)


class PdfFile:
    def __init__(self, body: bytes) -> None:
        try:
            self._document = pypdfium.PdfDocument(body)
        except pypdfium.PdfiumError as error:
            if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                cause = "This PDF is encrypted, and needs a password."
                raise Unreadable(cause, "Ask the user for an open copy.") from None
            raise damaged() from None
        self._document.init_forms()
        self._fonts = Fonts()
        self.page_count = len(self._document)
        self.attachment_count: int = self._document.count_attachments()
        self.is_xfa_form: bool = self._document.get_formtype() == pdfium.FORMTYPE_XFA_FULL

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._document.close()

    def stated(self, key: str) -> str:
        """A field of the file's metadata, such as `Title`."""
        with suppress(UnicodeDecodeError):
            return one_line(strip_invisible(self._document.get_metadata_value(key)), 500)
        return ""

    def bookmarks(self) -> list[Bookmark]:
        found = []
        for mark in islice(self._document.get_toc(), MAX_SECTIONS):
            target = mark.get_dest()
            with suppress(UnicodeDecodeError):
                title = one_line(strip_invisible(mark.get_title()))
                if title and target and (index := target.get_index()) is not None:
                    found.append(Bookmark(title, min(mark.level + 1, 6), index + 1, _height_of(target)))
        return found

    def page(self, number: int) -> PdfPage:
        self.check(number)
        try:
            with closing(self._document[number - 1]) as page:
                return self._read(page, number)
        except pypdfium.PdfiumError:
            return PdfPage(number, Box(0, 0, 1, 1), is_damaged=True)

    def links(self, number: int) -> list[tuple[str, str]]:
        """The text under each link to the web, and its address. A link that is broken over lines comes once."""
        with suppress(pypdfium.PdfiumError), closing(self._document[number - 1]) as page:
            if found := list(web_links(self._document, page)):
                read_graphics(page, Box(0, 0, 1, 1))  # it switches off the text that is past the limit
                with closing(page.get_textpage()) as text_page:
                    return [
                        (" ".join(dict.fromkeys(text_under(link, text_page) for _, link in parts)), address)
                        for address, parts in groupby(found, lambda each: each[0])
                    ]
        return []

    def picture(self, number: int, side: int) -> Image.Image:
        """The page as a viewer shows it, with its longer side `side` pixels long."""
        self.check(number)
        try:
            with closing(self._document[number - 1]) as page:
                picture: Image.Image = page.render(scale=(side - 0.5) / max(page.get_size())).to_pil()
                return picture.convert("RGB")
        except (pypdfium.PdfiumError, ValueError):
            raise Unreadable(f"Page {number} of this PDF is damaged, and cannot be drawn.") from None

    def check(self, number: int) -> None:
        if not 1 <= number <= self.page_count:
            raise BadInput(f"There is no page {number}: this PDF has {counted(self.page_count, 'page')}.")

    def _read(self, source: Any, number: int) -> PdfPage:
        source.set_rotation(0)  # the text's own direction says which way is up
        left, bottom, right, top = source.get_bbox()
        box = Box(left, -top, right, -bottom)
        graphics = read_graphics(source, box)
        with closing(source.get_textpage()) as text_page:
            glyphs = read_glyphs(text_page, self._fonts)
            is_garbled = glyphs is not None and glyphs.are_garbled
            drawn = spans_of(glyphs, graphics.rules) if glyphs and not is_garbled else []
        shown = visible(source, box, drawn, graphics)
        turns, spans, sideways = _by_direction(shown)
        values = [(value, place) for value, place in filled_in(source, self._document.formenv) if place.overlaps(box)]
        if turns == 0 and not any(value in ("[x]", "[ ]") for value, _ in values):
            values += drawn_marks(graphics.small_shapes, spans)
        for value, place in values:
            _insert_value(spans, value, place.turned(turns))
        return PdfPage(
            number,
            box.turned(turns),
            spans,
            [rule.turned(turns) for rule in graphics.rules],
            turns,
            sideways,
            addresses=[address for address, _ in web_links(self._document, source)],
            is_recognised=any(each.render_mode in UNPAINTED for each in shown),
            needs_ocr=is_garbled or _looks_scanned(graphics, box, sum(len(each.span.text) for each in shown)),
            has_large_picture=any(_is_figure(picture, box) for picture in graphics.pictures),
            has_comments=has_comments(source),
            has_hidden_text=len(shown) < len(drawn),
            is_cut=graphics.has_unread_text or (glyphs is not None and glyphs.is_cut),
        )


def damaged() -> Unreadable:
    return Unreadable("This PDF is damaged or cut short, and cannot be read.", "Look for another copy.")


def _by_direction(drawn: list[Drawn]) -> tuple[int, list[Span], dict[int, list[Span]]]:
    """The turns that make most of the text upright, that text, and the rest by the further turns that it needs."""
    groups: dict[tuple[int, bool], list[Span]] = {}
    for each in drawn:
        groups.setdefault((each.turns, each.is_slanted), []).append(each.span)
    main = max(groups, key=lambda key: sum(len(span.text) for span in groups[key]), default=(0, False))
    upright = groups.pop(main, [])
    others: dict[int, list[Span]] = {}
    for (turns, _), spans in groups.items():
        others.setdefault((turns - main[0]) % 4, []).extend(spans)
    return main[0], upright, others


def _height_of(target: Any) -> float | None:
    has_x, has_y, has_zoom = (ctypes.c_int() for _ in range(3))
    x, y, zoom = (ctypes.c_float() for _ in range(3))
    pdfium.FPDFDest_GetLocationInPage(target, has_x, has_y, has_zoom, x, y, zoom)
    return -y.value if has_y.value else None


def _insert_value(spans: list[Span], value: str, place: Box) -> None:
    """Puts a value on the line of the nearest text beside it, and next to that text in the order of drawing."""
    right = min(place.right, place.left + 5 * len(value) + 10)
    span = Span(value, place.left, right, place.top + min(0.75 * place.height, 14), 10, _FORM_FONT, True)
    top, bottom = place.top - 2, min(place.bottom + 2, place.top + 24)
    beside = [index for index, other in enumerate(spans) if top < other.y - 0.3 * other.size < bottom]
    if not beside:
        spans.insert(max((index + 1 for index, other in enumerate(spans) if other.y < span.y), default=0), span)
        return
    nearest = min(beside, key=lambda index: max(spans[index].left - span.right, span.left - spans[index].right))
    label = spans[nearest]
    is_after = label.left < span.left
    span.y, span.size = label.y, label.size
    label.follows_space |= not is_after
    spans.insert(nearest + is_after, span)


def _is_figure(picture: Box, page: Box) -> bool:
    """A logo or a banner is smaller or thinner, and a background fills the page."""
    shown = picture.intersection(page)
    return 0.06 < shown.area / max(page.area, 1) < 0.9 and shown.height > 0.12 * page.height


def _looks_scanned(graphics: Graphics, page: Box, characters: int) -> bool:
    covered = graphics.picture_area / max(page.area, 1)
    if characters:
        return covered > 0.7 and characters <= _MAX_STAMP_LENGTH
    return covered > 0.02 or graphics.shapes > 100  # letters may be drawn as outlines
