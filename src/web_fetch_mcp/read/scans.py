"""Recognises the text of scanned pages and of images, in a worker of its own, and keeps what it found."""

import asyncio
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

from ..cache.base import Cache, Entry, cache_key
from ..document import Document
from ..errors import Remedy, Unreadable
from ..page import Page
from ..runtime.installation import install_hint
from ..runtime.lru import LruCache
from ..runtime.single_flight import SingleFlight
from ..runtime.tasks import BackgroundTasks
from ..runtime.workers.pool import Pool

_IDLE_SECONDS = 60  # the worker holds a gigabyte
_MAX_KEPT_CHARACTERS = 2**20
_WHOLE_IMAGE = 0  # in place of a page's number


def has_ocr() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def ocr_advice() -> str:
    return f"The ocr extra reads scans. {install_hint('ocr')}"


class Scans:
    def __init__(self, pool: Pool, cache: Cache | None) -> None:
        self._pool = pool
        self._cache = cache
        self._texts: LruCache[str, str] = LruCache(_MAX_KEPT_CHARACTERS)
        self._recognising: SingleFlight[str] = SingleFlight()
        self._ocr_pool: Pool | None = None
        self._running = 0
        self._last_used = 0.0
        self._background = BackgroundTasks()

    async def recognise(self, page: Page, numbers: Iterable[int], deadline: float) -> Page:
        """The PDF with all that was recognised before, and as many of these pages as fit the deadline."""
        texts = {n: text for n in page.scanned_pages if (text := await self._known(page, n)) is not None}
        loop, seconds_per_page = asyncio.get_running_loop(), 0.0
        for number in numbers:
            if number not in texts:
                if (started := loop.time()) + seconds_per_page > deadline:
                    break
                try:
                    async with asyncio.timeout_at(deadline):
                        texts[number] = await self._text_of(page, number)
                except TimeoutError:
                    break
                seconds_per_page = loop.time() - started
        if not texts:
            return replace(page, recognised={})
        return replace(page, document=await self._pool.run(_with_texts, page.document, texts), recognised=texts)

    async def full_text(self, page: Page) -> Document:
        """`mode: full` of a PDF that has scanned pages."""
        return await self._pool.run(_full_text, page.source.body, page.recognised or {})

    async def text_of_image(self, page: Page) -> Document:
        if not has_ocr():
            raise Unreadable("An image's text can only be read by OCR.", ocr_advice(), Remedy.SCREENSHOT)
        text = await self._known(page, _WHOLE_IMAGE)
        text = await self._text_of(page, _WHOLE_IMAGE) if text is None else text
        note = "This text comes from OCR, which can misread letters and digits." if text else "OCR found no text in it."
        return Document(text, notes=(note,))

    async def close(self) -> None:
        await self._background.cancel()
        if self._ocr_pool:
            await self._ocr_pool.close()

    async def _known(self, page: Page, number: int) -> str | None:
        text = self._texts.get(key := _key(page, number))
        if text is None and self._cache and await self._cache.stamp(key):
            value = await self._cache.value(key)
            return None if value is None else value.decode(errors="replace")
        return text

    async def _text_of(self, page: Page, number: int) -> str:
        return await self._recognising.run(_key(page, number), partial(self._run, page, number))

    async def _run(self, page: Page, number: int) -> str:
        if not self._ocr_pool:
            self._ocr_pool = Pool(1, is_resident=True)
            self._background.start(self._close_when_idle(self._ocr_pool))
        self._running += 1
        try:
            text = await self._ocr_pool.run(_recognise, page.source.body, number)
        finally:
            self._running, self._last_used = self._running - 1, time.monotonic()
        self._texts.put(key := _key(page, number), text, len(text) + 100)
        if self._cache and page.may_be_cached(in_shared_cache=self._cache.is_shared):
            await self._cache.put(key, Entry(time.time(), text.encode, page.hops))
        return text

    async def _close_when_idle(self, pool: Pool) -> None:
        while self._running or time.monotonic() - self._last_used < _IDLE_SECONDS:  # noqa: ASYNC110
            await asyncio.sleep(_IDLE_SECONDS / 4)
        self._ocr_pool = None
        await pool.close()


def _key(page: Page, number: int) -> str:
    return cache_key("ocr", f"{page.digest}:{number}")


# These run in workers. They import there, so that the server's own process never loads the libraries.


def _recognise(body: bytes, number: int) -> str:
    from ..convert.ocr import recognise_image, recognise_page

    return recognise_image(body) if number == _WHOLE_IMAGE else recognise_page(body, number)


def _with_texts(document: Document, texts: Mapping[int, str]) -> Document:
    from ..convert.pdf import with_recognised

    return with_recognised(document, texts)


def _full_text(body: bytes, texts: Mapping[int, str]) -> Document:
    from ..convert.pdf import ScannedPdf, read_pdf

    try:
        document = read_pdf(body, full=True)
    except ScannedPdf as scan:
        document = scan.document
    return _with_texts(document, texts) if texts else document
