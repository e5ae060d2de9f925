"""What people have filled in or typed over a page. It is kept in annotations, apart from the page's own text."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2.raw as pdfium

from ....text.invisible import strip_invisible
from ..model import Box

_MAX_ANNOTATIONS = 2000  # of one page
_NOT_SHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_NOT_COMMENTS = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_WIDGET, pdfium.FPDF_ANNOT_FREETEXT)
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_WRITTEN = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)


def filled_in(page: Any, form: Any) -> Iterator[tuple[str, Box]]:
    """Each value and its place. `form` is PDFium's form environment, if the file has a form."""
    for annotation in _annotations(page):
        text = " ".join(strip_invisible(_shown_text(annotation, form)).split())
        if text and not pdfium.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
            rect = pdfium.FS_RECTF()
            pdfium.FPDFAnnot_GetRect(annotation, rect)
            (left, right), (top, bottom) = sorted((rect.left, rect.right)), sorted((-rect.top, -rect.bottom))
            yield text, Box(left, top, right, bottom)


def has_comments(page: Any) -> bool:
    """Sticky notes, and remarks on marked text or shapes. A viewer shows them only on request."""
    return any(
        pdfium.FPDFAnnot_GetSubtype(annotation) not in _NOT_COMMENTS
        and _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents").strip()
        for annotation in _annotations(page)
    )


def _annotations(page: Any) -> Iterator[Any]:
    for index in range(min(pdfium.FPDFPage_GetAnnotCount(page), _MAX_ANNOTATIONS)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def _shown_text(annotation: Any, form: Any) -> str:
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != pdfium.FPDF_ANNOT_WIDGET or not form:
        return ""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKED:
        return "[x]" if pdfium.FPDFAnnot_IsChecked(form, annotation) else "[ ]"
    is_password = pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
    if kind not in _WRITTEN or is_password:
        return ""
    options = range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
    chosen = [option for option in options if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, option)]
    labels = [_string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, option) for option in chosen]
    return ", ".join(labels) or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(function: Callable[..., int], *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
