"""Reads positioned text, drawn lines and bookmarks from PDFium. Nothing outside this package calls PDFium."""

from .file import PdfFile, damaged

__all__ = ["PdfFile", "damaged"]
