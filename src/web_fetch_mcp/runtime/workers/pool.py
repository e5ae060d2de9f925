"""Hands jobs to workers, and replaces a worker whose job was abandoned or fatal."""

import asyncio
import os
import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple

from ...errors import Remedy, WebFetchError, WorkerFailed
from ..memory import IDLE_SECONDS, MemoryGauge
from ..tasks import BackgroundTasks
from .protocol import HEADER, framed

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")
Worker = asyncio.subprocess.Process

_MAX_WORKERS = 6
_MEMORY_CAP = 1024 * 2**20
_STALL_SECONDS = 0.05  # no job has ended for this long, so the workers are on heavy pages
_SPARE_LIFE_SECONDS = IDLE_SECONDS + 1  # by then a worker has given back what it can
_MAX_BUSY_GROWTH, _MAX_IDLE_GROWTH = 160 * 2**20, 20 * 2**20  # over a worker's memory when it started
_GRACE_SECONDS = 0.1  # an abandoned job may end by itself, which is cheaper than a new worker
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


class Pool:
    def __init__(self, warm: int, *, preload: Sequence[str] = (), is_resident: bool = False) -> None:
        """A resident pool is one worker that holds a model: it has no memory cap, and finishes every job."""
        self._warm = warm
        self._is_resident = is_resident
        self._preload = preload
        self._workers: dict[Worker, MemoryGauge] = {}
        self._cannot_start = False
        self._starting = 0
        self._idle: deque[Worker] = deque()  # the most recently used, whose caches are hot, on the right
        self._waiting: deque[asyncio.Future[Worker]] = deque()
        self._freed = asyncio.Event()
        self._last_freed = 0.0
        self._background = BackgroundTasks()
        self._trimming: asyncio.TimerHandle | None = None

    def warm_up(self) -> None:
        for _ in range(self._warm - len(self._workers) - self._starting):
            self._add_worker()

    async def run(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        result: Result = await self._run_on(await self._acquire(), function, arguments)
        return result

    async def run_when_quiet(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """For work that no reply waits for. It never takes the last free worker, unless there is only one."""
        self.warm_up()
        while self._count_idle() < (1 if self._cannot_start else min(2, self._warm)):
            if self._cannot_start and not self._workers and not self._starting:
                raise _start_failure()
            self._freed.clear()
            try:
                await asyncio.wait_for(self._freed.wait(), 1)
            except TimeoutError:
                self._grow()
        result: Result = await self._run_on(self._idle.popleft(), function, arguments)
        return result

    async def close(self) -> None:
        self._warm = 0
        if self._trimming:
            self._trimming.cancel()
        await self._background.cancel()
        await asyncio.gather(*map(_kill, self._workers))

    async def _acquire(self) -> Worker:
        if self._count_idle():
            return self._idle.pop()
        self.warm_up()
        loop = asyncio.get_running_loop()
        turn: asyncio.Future[Worker] = loop.create_future()
        self._waiting.append(turn)
        try:
            while not (await asyncio.wait([turn], timeout=_STALL_SECONDS))[0]:
                if loop.time() - self._last_freed > _STALL_SECONDS:
                    self._grow()
            return turn.result()
        except asyncio.CancelledError:
            if not turn.cancel() and not turn.exception():
                self._release(turn.result())
            raise

    def _count_idle(self) -> int:
        for worker in [worker for worker in self._idle if worker.returncode is not None]:
            self._idle.remove(worker)
            self._retire(worker)
        return len(self._idle)

    async def _run_on(self, worker: Worker, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        assert worker.stdin
        started = time.monotonic()
        worker.stdin.write(framed((function, arguments)))
        try:
            size = await _read_header(worker)
        except asyncio.CancelledError:
            self._background.start(self._wind_down(worker))
            raise
        except (asyncio.IncompleteReadError, OSError):
            size = 0
        return await self._collect(worker, size, time.monotonic() - started > _STALL_SECONDS)

    async def _collect(self, worker: Worker, size: int, was_long: bool) -> Any:
        must_retire = True
        try:
            result, error = await _read_message(worker, size)
            must_retire = was_long and self._has_grown(worker, _MAX_BUSY_GROWTH)
        except (EOFError, OSError):
            error = WorkerFailed("A worker crashed, or ran out of memory.")
        finally:
            (self._retire if must_retire else self._release)(worker)
        if error:
            raise error
        return result

    async def _wind_down(self, worker: Worker) -> None:
        try:
            size = await asyncio.wait_for(_read_header(worker), None if self._is_resident else _GRACE_SECONDS)
        except (EOFError, OSError):  # TimeoutError is an OSError
            self._retire(worker)
        else:
            with suppress(WebFetchError):
                await self._collect(worker, size, was_long=True)

    def _release(self, worker: Worker) -> None:
        loop = asyncio.get_running_loop()
        self._last_freed = loop.time()
        while self._waiting:
            if not (turn := self._waiting.popleft()).done():
                turn.set_result(worker)
                return
        self._idle.append(worker)
        self._freed.set()
        if not self._trimming:
            self._trimming = loop.call_later(_SPARE_LIFE_SECONDS, self._trim)

    def _trim(self) -> None:
        loop = asyncio.get_running_loop()
        rest_left = self._last_freed + _SPARE_LIFE_SECONDS - loop.time()
        self._trimming = loop.call_later(max(1, rest_left), self._trim) if rest_left > 0 else None
        if self._trimming:
            return
        while self._idle and len(self._workers) > self._warm:
            self._retire(self._idle.popleft())
        # Replace one at a time, so that a warm worker is always there. Its replacement schedules the next check.
        if grown := next((worker for worker in self._idle if self._has_grown(worker, _MAX_IDLE_GROWTH)), None):
            self._idle.remove(grown)
            self._retire(grown)

    def _has_grown(self, worker: Worker, limit: int) -> bool:
        """Freed memory is seldom all given back, and libraries never are, so a grown worker is replaced."""
        return not self._is_resident and self._workers[worker].growth() > limit

    def _retire(self, worker: Worker) -> None:
        self._workers.pop(worker, None)
        with suppress(ProcessLookupError):
            worker.kill()
        self._background.start(_kill(worker))
        self.warm_up()

    def _grow(self) -> None:
        if not self._starting and len(self._workers) < (1 if self._is_resident else _MAX_WORKERS):
            self._add_worker()

    def _add_worker(self) -> None:
        self._starting += 1
        self._background.start(self._start_worker())

    async def _start_worker(self) -> None:
        worker = None
        try:
            # -P keeps the current folder, which is the user's project, off the import path.
            memory_cap = 0 if self._is_resident else _MEMORY_CAP
            command = (sys.executable, "-P", "-m", f"{__package__}.process", str(memory_cap), *self._preload)
            worker = await asyncio.create_subprocess_exec(
                *command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _ENVIRONMENT,
                limit=2**22,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            pid = await _read_message(worker, await _read_header(worker))  # in a Windows venv, Python is its child
            self._workers[worker] = MemoryGauge(pid)
            self._cannot_start = False
            self._release(worker)
        except (EOFError, OSError):
            self._cannot_start = True
            self._freed.set()
            while self._waiting and not self._workers:
                if not (turn := self._waiting.popleft()).done():
                    turn.set_exception(_start_failure())
        finally:
            self._starting -= 1
            if worker and worker not in self._workers:
                await _kill(worker)


def _start_failure() -> WorkerFailed:
    return WorkerFailed("The server's workers cannot start; its log has the reason.", Remedy.RESTART)


async def _read_header(worker: Worker) -> int:
    assert worker.stdout
    return int(HEADER.unpack(await worker.stdout.readexactly(HEADER.size))[0])


async def _read_message(worker: Worker, size: int) -> Any:
    assert worker.stdout
    return pickle.loads(await worker.stdout.readexactly(size))


async def _kill(worker: Worker) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
    await worker.communicate()
