"""The library as the event loop sees it: a bounded queue of pages to index, and recall."""

import asyncio
import logging
from collections import deque
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from ..document import Document
from ..errors import Remedy, StoreError, WebFetchError, WorkerFailed
from ..net.policy import Policy
from ..page import NO_STORE, Page
from ..runtime.lru import LruCache
from ..runtime.workers.pool import Pool
from ..settings import Settings
from ..text.wording import counted
from . import file, lookups, search, writer
from .embedder import Embedder
from .file import LockedLibrary, UnusableLibrary
from .lookups import Landmark
from .search import Question, Recalled
from .writer import MAX_PAGE_SHARE, IndexJob

_MAX_QUEUED = 256
_MAX_QUEUED_CHARACTERS = 16 * 2**20
_BATCH_CHARACTERS = 2**20
_LINGER_SECONDS = 0.5  # one transaction for many pages costs far less than one for each
log = logging.getLogger(__name__)


class Library:
    def __init__(self, settings: Settings, pool: Pool) -> None:
        self.fault = ""  # why the latest pages were not stored
        self._path = settings.library_file
        self._max_bytes = settings.library_max_size
        self._max_length = self._max_bytes // MAX_PAGE_SHARE // 4  # text takes about four times its size on disk
        self._pool = pool
        self.embedder = Embedder(settings, settings.embedding_model) if settings.embedding_model else None
        self._queue: deque[IndexJob] = deque()
        self._queued_characters = 0
        self._added = self._done = self._lost = 0
        self._is_locked = False
        self._recalled: LruCache[tuple[str, int], Landmark] = LruCache(500)
        self._progress = asyncio.Condition()
        self._hurry = asyncio.Event()
        self._indexing: asyncio.Task[None] | None = None
        self._unusable_version: tuple[int, int] | None = None

    async def add(self, page: Page) -> None:
        """Returns at once, unless the queue is full. A page that forbids storing takes its older copy out."""
        if page.unstorable_because not in ("", NO_STORE):
            return
        while self._is_full and not self._is_locked:
            await self._wait_for(self._done + 1)
        if self._is_full:
            self._lost += 1
            return
        document = Document("") if page.unstorable_because else page.document
        job = IndexJob(page.addresses[-1], page.hops, page.peers, page.fetched, document, page.variant)
        if len(document.markdown) > self._max_length:
            job = job._replace(document=_beginning(document, self._max_length), is_cut=True)
        if job not in islice(reversed(self._queue), 8):
            self._queue.append(job)
            self._queued_characters += len(job.document.markdown)
            self._added += 1
        if not self._indexing or self._indexing.done():
            self._indexing = asyncio.create_task(self._index())

    async def flush(self) -> None:
        """Waits for the pages that are queued now."""
        await self._wait_for(self._added)

    async def recall(self, question: Question) -> tuple[list[Recalled], int, list[str]]:
        """The best pages, how many the library holds, and notes."""
        await self.flush()
        nearest, note = await self.embedder.nearest(question.text) if self.embedder else ([], "")
        found, held = await self._pool.run(search.recall, self._path, question, nearest)
        for page in found:
            for quote in page.quotes:
                self._recalled.put((page.url, quote.passage.start), Landmark.of(page.variant, quote.text))
        state = "are not stored yet" if self._is_locked else "were not stored"
        fault = self.fault and f"Recent pages {state}. {self.fault}"
        lost = self._lost and f"{counted(self._lost, 'page')} that this server read could not be stored."
        return found, held, [text for text in (note, fault, lost) if text]

    async def passage_at(self, url: str, offset: int) -> Landmark | None:
        """The passage for which recall gives this offset, if there is one."""
        with suppress(WebFetchError):
            return self._recalled.get((url, offset)) or await self._pool.run(
                lookups.passage_at, self._path, url, offset
            )
        return None

    async def mark_gone(self, urls: list[str], policy: Policy) -> bool:
        """Says whether the library has a copy."""
        if any(job.url in urls for job in self._queue):
            await self.flush()
        with suppress(WebFetchError):
            return await self._pool.run(lookups.mark_gone, self._path, urls, policy)
        return False

    async def load_crawl(self, url: str) -> str | None:
        return await self._pool.run(file.load_crawl, self._path, url)

    async def save_crawl(self, url: str, state: str, life_seconds: float) -> None:
        await self._pool.run(file.save_crawl, self._path, url, state, life_seconds)

    async def close(self) -> None:
        await self.flush()
        if self.embedder:
            await self.embedder.close()
        if self._done and not self.fault:
            with suppress(WebFetchError):
                await self._pool.run(file.settle, self._path)

    @property
    def _is_full(self) -> bool:
        return len(self._queue) >= _MAX_QUEUED or self._queued_characters > _MAX_QUEUED_CHARACTERS

    async def _wait_for(self, count: int) -> None:
        """Gives up after the next failure on a lock, which may be held for ever."""
        async with self._progress:
            while self._done < count:
                self._hurry.set()
                await self._progress.wait()
                if self._is_locked:
                    return

    async def _index(self) -> None:
        while self._queue:
            if self._queued_characters < _BATCH_CHARACTERS and len(self._queue) < _MAX_QUEUED // 2:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._hurry.wait(), _LINGER_SECONDS)
            self._hurry.clear()
            batch, characters = [], 0
            for job in self._queue:
                if characters < _BATCH_CHARACTERS:
                    batch.append(job)
                    characters += len(job.document.markdown)
            await self._write(batch)
            if not self._is_locked:  # otherwise the batch stays in the queue, and is tried again
                for _ in batch:
                    self._queue.popleft()
                self._queued_characters -= characters
                self._done += len(batch)
            async with self._progress:
                self._progress.notify_all()

    async def _write(self, batch: list[IndexJob]) -> None:
        if self._unusable_version and self._unusable_version == self._file_version():
            return  # a write that happened to succeed would alter what the user may want to rescue
        try:
            await self._pool.run_when_quiet(writer.write, self._path, self._max_bytes, batch)
        except WorkerFailed as error:
            self._is_locked = False
            if Remedy.RESTART in error.remedies:
                self._note_fault(error)
            elif len(batch) == 1:
                self._lost += 1
            else:  # one page may be to blame, and must not cost the others
                for job in batch:
                    await self._write([job])
                    if self._is_locked:
                        break
        except StoreError as error:
            self._note_fault(error)
        else:
            self.fault, self._is_locked = "", False
            if self.embedder:
                self.embedder.catch_up()

    def _note_fault(self, error: WebFetchError) -> None:
        if str(error) != self.fault:
            log.warning("%s", error)
        self.fault, self._is_locked = str(error), isinstance(error, LockedLibrary)
        self._unusable_version = self._file_version() if isinstance(error, UnusableLibrary) else None

    def _file_version(self) -> tuple[int, int] | None:
        with suppress(OSError):
            status = self._path.stat()
            return status.st_ino, status.st_mtime_ns
        return None


def _beginning(document: Document, length: int) -> Document:
    sections = [
        section._replace(end=min(section.end, length)) for section in document.sections if section.start < length
    ]
    return replace(document, markdown=document.markdown[:length], sections=tuple(sections))
