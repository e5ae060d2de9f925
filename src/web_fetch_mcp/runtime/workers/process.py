"""A worker's life: read a job, do it, write the result. Run as `python -m`."""

import ctypes
import gc
import os
import pickle
import select
import signal
import sys
import threading
import traceback
from contextlib import suppress
from functools import partial
from importlib import import_module
from queue import SimpleQueue
from typing import BinaryIO

from ...errors import Remedy, WebFetchError, WorkerFailed
from ..memory import IDLE_SECONDS, give_back_memory, keep_freed_memory
from ..pipes import private_standard_streams
from .protocol import HEADER, framed

_PR_SET_PDEATHSIG = 1
_PIPE_SIZE = 2**19


def main(memory_cap: int, preloaded: list[str]) -> None:
    """A cap of 0 is none."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal's Ctrl-C is for the parent
    requests, replies = private_standard_streams()
    keep_freed_memory()
    _confine(memory_cap)
    _widen(requests, replies)
    if sys.platform == "linux":
        next_job = partial(_wait_for_job, requests)
    else:
        # With no signal for it, only a thread notices the parent's death in the middle of a job.
        jobs: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=_pass_on_jobs, args=(requests, jobs), daemon=True).start()
        next_job = jobs.get
    gc.disable()
    for module in preloaded:
        import_module(module)
    gc.freeze()
    gc.set_threshold(50_000)  # jobs make many short-lived objects and few cycles
    gc.enable()
    reply = framed(os.getpid())  # the first says that the worker is ready
    while True:
        try:
            replies.write(reply)
            replies.flush()
        except OSError:
            os._exit(0)
        reply = framed(_do(next_job()))


def _do(job: bytes) -> tuple[object, WebFetchError | None]:
    try:
        function, arguments = pickle.loads(job)
        return function(*arguments), None
    except WebFetchError as expected:
        return None, expected.with_traceback(None)
    except (MemoryError, RecursionError):
        return None, WorkerFailed("The input is too large or too complex to process.")
    except ImportError:
        traceback.print_exc()
        return None, WorkerFailed("A worker cannot load a part of the server; its log has the reason.", Remedy.RESTART)
    except BaseException as fault:  # a panic in native code is no Exception
        traceback.print_exc()
        return None, WorkerFailed(f"A worker failed ({type(fault).__name__}); the server's log has the details.")


def _read_job(requests: BinaryIO) -> bytes:
    if len(header := requests.read(HEADER.size)) < HEADER.size:
        os._exit(0)
    return requests.read(HEADER.unpack(header)[0])


def _wait_for_job(requests: BinaryIO) -> bytes:
    # The pool sends one job at a time, so none is ever left in the buffer.
    if not select.select([requests], [], [], IDLE_SECONDS)[0]:
        give_back_memory()
    return _read_job(requests)


def _pass_on_jobs(requests: BinaryIO, jobs: SimpleQueue[bytes]) -> None:
    while True:
        jobs.put(_read_job(requests))


def _widen(*pipes: BinaryIO) -> None:
    """So that a page passes in one write. A pipe holds 64 KB by default."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # the user's quota of pipe memory is spent
            for pipe in pipes:
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)


def _confine(memory_cap: int) -> None:
    if sys.platform == "linux":
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if memory_cap:
            with suppress(ValueError):  # a lower limit is already in force
                resource.setrlimit(resource.RLIMIT_DATA, (memory_cap, memory_cap))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
