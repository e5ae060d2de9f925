"""The cache in a SQLite file. Writes happen on a thread, behind the reply."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ..errors import StoreError
from ..runtime.sqlite import connect, file_identity, is_damage, is_locked, scrub, transaction
from .base import Entry
from .migrations import MIGRATIONS

_MAX_PENDING = 100  # if the disk falls further behind, pages go uncached
_LINGER_SECONDS = 0.1  # one transaction for many pages, and none that competes with a reply for the interpreter
_DISK_ERRORS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
log = logging.getLogger(__name__)


class SqliteCache:
    is_shared = False

    def __init__(self, path: Path, max_bytes: int) -> None:
        self._path = path
        self._max_bytes = max_bytes
        self._thread = ThreadPoolExecutor(1, "cache")
        self._writer: sqlite3.Connection | None = None  # the thread's
        self._reader: sqlite3.Connection | None = None  # the event loop's; with a log, reading waits for no one
        self._reader_file = self._writer_file = file_identity(path)
        self._trusted_since = 0.0  # an older entry may be one that a lost write should have replaced
        self._is_closing = False
        self._last_warning = ""
        self._opening = asyncio.wrap_future(self._thread.submit(self._write, {}, {}))
        self._pending: dict[str, Entry | None] = {}
        self._uses: dict[str, float] = {}
        self._flushing: asyncio.Task[None] | None = None

    async def stamp(self, key: str) -> float | None:
        if key in self._pending:
            entry = self._pending[key]
            stamp = entry.stamp if entry else None
        else:
            stamp = await self._read("SELECT stamp FROM entries WHERE key = ?", key)
            stamp = stamp if stamp and stamp > self._trusted_since else None
        if stamp is not None:
            if not self._uses:
                asyncio.get_running_loop().call_later(1, self._flush_soon)
            self._uses[key] = time.time()
        return stamp

    async def value(self, key: str) -> bytes | None:
        if key in self._pending:
            return _value_of(self._pending[key])
        value: bytes | None = await self._read("SELECT value FROM entries JOIN contents USING (id) WHERE key = ?", key)
        return value

    async def put(self, key: str, entry: Entry) -> None:
        self._pending[key] = entry if len(self._pending) < _MAX_PENDING else None
        self._uses[key] = time.time()
        self._flush_soon()

    async def delete(self, key: str) -> None:
        self._pending[key] = None
        self._flush_soon()

    async def erase(self, is_forgotten: Callable[[str], bool]) -> int:
        await self._flush_all()
        return await asyncio.wrap_future(self._thread.submit(self._erase, is_forgotten))

    async def close(self) -> None:
        self._is_closing = True
        await self._flush_all()
        self._uses.clear()
        self._thread.shutdown()
        for database in filter(None, (self._reader, self._writer)):
            database.close()

    async def _read(self, query: str, key: str) -> Any:
        if not self._opening.done():
            await asyncio.wait([self._opening], timeout=1)
        if self._reader_file != (file := file_identity(self._path)):
            self._close_reader()
            self._reader_file = file
        try:
            if not self._reader and self._writer and file:
                self._reader = sqlite3.connect(self._path, timeout=0, isolation_level=None)
            row = self._reader.execute(query, (key,)).fetchone() if self._reader else None
        except sqlite3.Error as error:
            self._close_reader()
            if is_damage(error):
                await asyncio.wrap_future(self._thread.submit(self._recover, error))
            return None
        return row[0] if row else None

    def _close_reader(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None

    def _flush_soon(self) -> None:
        if (self._pending or self._uses) and (not self._flushing or self._flushing.done()):
            self._flushing = asyncio.create_task(self._flush())

    async def _flush(self) -> None:
        while self._pending or self._uses:
            await asyncio.sleep(0 if self._is_closing else _LINGER_SECONDS)
            batch, uses, self._uses = dict(self._pending), self._uses, {}
            error = await asyncio.wrap_future(self._thread.submit(self._write, batch, uses))
            if error and is_locked(error) and not self._is_closing:
                continue  # the batch is still pending
            if error and batch:
                self._trusted_since = time.time()
            for key, entry in batch.items():
                if self._pending[key] is entry:
                    del self._pending[key]

    async def _flush_all(self) -> None:
        await self._opening
        self._flush_soon()
        if self._flushing:
            await self._flushing

    # The rest runs on the thread.

    def _connection(self) -> sqlite3.Connection:
        if self._writer_file != file_identity(self._path):
            self._close_writer()
        if not self._writer:
            self._writer = connect(self._path, MIGRATIONS)
            self._writer_file = file_identity(self._path)
        return self._writer

    def _close_writer(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None

    def _write(self, batch: dict[str, Entry | None], uses: dict[str, float]) -> Exception | None:
        try:
            database = self._connection()
            if batch or uses:
                with transaction(database):
                    self._apply(database, batch, uses)
        except (sqlite3.Error, OSError) as error:
            self._recover(error)
            return error
        return None

    def _apply(self, database: sqlite3.Connection, batch: dict[str, Entry | None], uses: dict[str, float]) -> None:
        for key, entry in batch.items():
            database.execute("DELETE FROM entries WHERE key = ?", (key,))
            if entry and (value := _value_of(entry)) is not None and len(value) <= self._max_bytes:
                row = (key, entry.stamp, uses.pop(key, time.time()), len(value), " ".join(entry.urls))
                added = database.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", row)
                database.execute("INSERT INTO contents VALUES (?, ?)", (added.lastrowid, value))
        database.executemany("UPDATE entries SET used = ? WHERE key = ?", ((at, key) for key, at in uses.items()))
        oldest = "(SELECT id FROM entries ORDER BY used LIMIT 1)"
        eviction = f"DELETE FROM entries WHERE id = {oldest} AND (SELECT size FROM total) > ?"
        while database.execute(eviction, (self._max_bytes,)).rowcount:
            pass

    def _recover(self, error: Exception) -> None:
        if str(error) != self._last_warning:
            self._last_warning = str(error)
            log.warning("The cache at %s failed (%s). Fetches go on without it.", self._path, error)
        # Nothing in a damaged file is worth saving. On a full disk it has copies that can no longer be replaced.
        if is_damage(error) or getattr(error, "sqlite_errorcode", 0) & 0xFF in _DISK_ERRORS:
            with suppress(OSError):
                self._delete_file()

    def _delete_file(self) -> None:
        self._close_writer()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)

    def _erase(self, is_forgotten: Callable[[str], bool]) -> int:
        try:
            try:
                database = self._connection()
                with transaction(database):
                    rows = database.execute("SELECT id, urls FROM entries").fetchall()
                    doomed = [(number,) for number, urls in rows if any(map(is_forgotten, urls.split(" ")))]
                    database.executemany("DELETE FROM entries WHERE id = ?", doomed)
                scrub(database)
                return len(doomed)
            except sqlite3.Error:
                self._delete_file()  # it is disposable, and this erases as well
                return 0
        except OSError as error:
            raise StoreError(f"The cache at {self._path} could not be erased: {error}.", "Delete that file.") from None


def stored_bytes(path: Path) -> int:
    """Also checks that the file can be written."""
    try:
        with closing(connect(path, MIGRATIONS)) as database, transaction(database):
            return int(database.execute("SELECT size FROM total").fetchone()[0])
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"{path}: {error}.", "Delete that file, or set STORE_DIR to a writable folder.") from None


def _value_of(entry: Entry | None) -> bytes | None:
    """One entry that cannot be written out must not cost its neighbours."""
    try:
        return entry.value() if entry else None
    except ValueError as error:
        log.warning("A page was not cached (%s).", type(error).__name__)
        return None
