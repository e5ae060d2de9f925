"""A worker's life: read a job, do it, write the result. Run as `python -m`."""

import ctypes
import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import BinaryIO

from ..errors import Unreadable, WebFetchError
from ..memory import IDLE_SECONDS, give_back_memory, keep_freed_memory
from .protocol import HEADER, MEMORY_CAP, framed

_RETIRE_ABOVE = 160 * 2**20  # freed memory is seldom given back, so a worker that needed much is replaced
_PR_SET_PDEATHSIG = 1


def main(preloaded: list[str]) -> None:
    """A worker with nothing to preload is a resident one, whose memory is not limited."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal's Ctrl-C is for the parent
    # Libraries may print, or read stdin; the pipes are moved out of their reach.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    keep_freed_memory()
    _confine(MEMORY_CAP if preloaded else None, requests, replies)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(requests, jobs), daemon=True).start()
    gc.disable()
    for module in preloaded:
        import_module(module)
    gc.freeze()
    gc.set_threshold(50_000)  # jobs make many short-lived objects and few cycles
    gc.enable()
    reply = framed(None)  # the first says that the worker is ready
    while True:
        try:
            replies.write(reply)
            replies.flush()
        except OSError:
            os._exit(0)
        reply = framed((*_do(_next(jobs)), bool(preloaded) and _has_grown()))


def _next(jobs: SimpleQueue[bytes]) -> bytes:
    try:
        return jobs.get(timeout=IDLE_SECONDS)
    except Empty:
        give_back_memory()
        return jobs.get()


def _do(job: bytes) -> tuple[object, WebFetchError | None]:
    try:
        function, arguments = pickle.loads(job)
        return function(*arguments), None
    except WebFetchError as expected:
        return None, expected.with_traceback(None)
    except (MemoryError, RecursionError):
        return None, Unreadable("This page is too large or too complex to convert. Use another source.")
    except BaseException as fault:  # a panic in native code is no Exception
        traceback.print_exc()
        return None, Unreadable(f"Converting this page failed ({type(fault).__name__}). Use another source.")


def _receive(requests: BinaryIO, jobs: SimpleQueue[bytes]) -> None:
    """A thread, so that the parent's death is noticed in the middle of a job too."""
    while len(header := requests.read(HEADER.size)) == HEADER.size:
        jobs.put(requests.read(HEADER.unpack(header)[0]))
    os._exit(0)


def _confine(memory_cap: int | None, *pipes: BinaryIO) -> None:
    if sys.platform == "linux":
        import fcntl
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # works even while native code holds the GIL
        if memory_cap:
            with suppress(ValueError):  # a lower limit is already in force
                resource.setrlimit(resource.RLIMIT_DATA, (memory_cap, memory_cap))
        for pipe in pipes:
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)  # most pages then cross in one write


def _has_grown() -> bool:
    if sys.platform == "linux":
        with open("/proc/self/statm", "rb") as status:  # noqa: PTH123
            return int(status.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") > _RETIRE_ABOVE
    elif sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > _RETIRE_ABOVE
    else:
        return False


if __name__ == "__main__":
    main(sys.argv[1:])
