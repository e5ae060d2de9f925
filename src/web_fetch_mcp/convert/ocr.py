"""Recognises the text of a scanned page or an image. It needs the `ocr` extra, whose models come with the package."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..text.invisible import strip_invisible
from .image import flattened, opened
from .pdf.assemble import page_markdown
from .pdf.extract import PdfFile
from .pdf.layout import lay_out
from .pdf.model import Box, Font, PdfPage, Span

_SIDE = 2000  # pixels, the most that the engine takes: A4 at 170 dpi
_MIN_SIDE = 736  # the engine enlarges a shorter side to this, however long that makes the other
_MAX_TILES = 4  # of a long screenshot
_MIN_SCORE = 0.5
_GOOD_SCORE = 0.85
_FONT = Font("recognised")


class _Found(NamedTuple):
    """A line of text."""

    text: str
    corners: NDArray[Any]  # clockwise from the top left
    score: float


def recognise_page(body: bytes, number: int) -> str:
    with PdfFile(body) as file:
        return _markdown(file.picture(number, _SIDE))


def recognise_image(body: bytes) -> str:
    with opened(body) as image:
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        image.thumbnail((_SIDE, _SIDE * _MAX_TILES) if image.height > 2 * image.width else (_SIDE, _SIDE))
        flat = flattened(image)
    return _markdown(flat) + (f"\n\n[Only the first of {pages} pages was read.]" if pages > 1 else "")


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    params = {
        "Global.log_level": "critical",
        "Global.text_score": 0.0,  # low scores tell us that the page is upside down
        "Global.use_cls": False,  # it turns single lines, and would leave such a page in reverse order
        "Rec.rec_batch_num": 1,  # faster on a CPU, since a batch is padded to its longest line
    }
    return RapidOCR(params=params)


def _markdown(image: Image.Image) -> str:
    image, found = _upright(image)
    lines = [line for line in found if line.score >= _MIN_SCORE and line.text]
    if not lines:
        return ""
    page = PdfPage(1, Box(0, 0, image.width, image.height), _spans(lines), is_recognised=True)
    return page_markdown(lay_out([page], full=True).pages[0])[0]


def _upright(image: Image.Image) -> tuple[Image.Image, list[_Found]]:
    """A page may be scanned on its side or upside down."""
    found = _read(image)
    width, height = np.ptp([line.corners for line in found], axis=1).sum(axis=0) if found else (0, 0)
    if height > width:  # the engine has turned each line to the left, and so does this
        image = image.rotate(90, expand=True)
        found = _read(image) if _score(found) >= _GOOD_SCORE else []
        if not found:  # it should have been turned to the right
            image = image.rotate(180)
            return image, _read(image)
    if found and _score(found) < _GOOD_SCORE:
        other = image.rotate(180)
        return max((image, found), (other, _read(other)), key=lambda attempt: _score(attempt[1]))
    return image, found


def _score(found: list[_Found]) -> float:
    return sum(line.score for line in found) / max(len(found), 1)


def _read(image: Image.Image) -> list[_Found]:
    """A tall image is read in tiles that overlap. Each line comes from the tile that has it furthest from an edge."""
    overlap = _SIDE // 10
    found = []
    for top in range(0, max(image.height - overlap, 1), _SIDE - overlap):
        bottom = min(top + _SIDE, image.height)
        tile = Image.new("RGB", (max(image.width, _MIN_SIDE), max(bottom - top, _MIN_SIDE)), image.getpixel((0, top)))
        tile.paste(image.crop((0, top, image.width, bottom)))
        result = _engine()(tile)
        start, end = top + overlap / 2 * (top > 0), bottom - overlap / 2 * (bottom < image.height)
        for index, text in enumerate(getattr(result, "txts", None) or ()):
            corners = result.boxes[index] + (0, top)
            if start <= corners[:, 1].mean() < end:
                found.append(_Found(strip_invisible(text).strip(), corners, result.scores[index]))
    return found


def _spans(lines: list[_Found]) -> list[Span]:
    corners = np.array([line.corners for line in lines])
    dx, dy = (corners[:, 1] - corners[:, 0]).sum(axis=0)
    cos, sin = np.array([dx, dy]) / np.hypot(dx, dy)
    corners = corners @ np.array([[cos, -sin], [sin, cos]])  # undoes the scan's slant
    heights = (corners[:, 2:, 1].mean(axis=1) - corners[:, :2, 1].mean(axis=1)).tolist()
    spans = []
    for line, box, height in zip(lines, corners, heights, strict=True):
        size = 0.8 * height
        left, right, middle = float(box[:, 0].min()), float(box[:, 0].max()), float(box[:, 1].mean())
        padding = min(0.3 * size, (right - left) / 4)
        spans.append(Span(line.text, left + padding, right - padding, middle, size, _FONT, True))
    return spans
