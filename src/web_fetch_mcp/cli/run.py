"""Runs one command, from loading the settings to leaving the process.

Each command imports only what it needs, since importing is most of start-up.
"""

import asyncio
import gc
import logging
import math
import os
import sys
import traceback
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

from ..document import Picture
from ..errors import BadInput, WebFetchError
from ..runtime.memory import keep_freed_memory
from ..services import Services
from ..settings import Settings

_CLOSING_SECONDS = 10


def run(command: str | None, options: dict[str, Any]) -> NoReturn:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    try:
        settings = Settings.load()
    except BadInput as error:
        sys.exit(str(error))
    for fault in settings.faults.values():
        logging.warning("%s What needs it is turned off.", fault)
    with asyncio.Runner() as runner:
        runner.run(_run_and_exit(settings, command, options))
    raise AssertionError("unreachable")


async def _run_and_exit(settings: Settings, command: str | None, options: dict[str, Any]) -> None:
    services = None
    status = 1
    try:
        if command == "serve":
            from ..server.access import settings_for_serving

            settings = settings_for_serving(settings, options["host"])
        services = Services(settings, workers=1 if command in ("fetch", "recall", "forget", "doctor") else 2)
        status = await _dispatch(services, command, options)
    except WebFetchError as error:
        print(error, file=sys.stderr)
    except asyncio.CancelledError:  # Ctrl-C
        status = 130
    except BrokenPipeError:  # as in `| head`
        status = 0
    except Exception:
        traceback.print_exc()
    finally:
        if services:
            await asyncio.wait([asyncio.create_task(services.close())], timeout=_CLOSING_SECONDS)
        with suppress(OSError):
            sys.stdout.flush()
        # A normal exit would wait for threads that are blocked on stdin, on DNS or on a search engine.
        os._exit(status)


async def _dispatch(services: Services, command: str | None, options: dict[str, Any]) -> int:
    if command in ("fetch", "crawl", "recall"):
        services.pool.warm_up()
        await asyncio.sleep(0)  # the workers then start while this process goes on importing
    if command != "doctor":
        _ = services.redis  # a missing extra stops start-up
    if command is None:
        from ..server.stdio import serve_stdio

        work = serve_stdio(services)
    elif command == "serve":
        from ..server.http import serve_http

        work = serve_http(services, **options)
    elif command == "doctor":
        from .doctor import doctor

        work = doctor(services)
    elif command == "forget":
        from .forget import forget

        work = forget(services, options["target"])
    else:
        work = _print_tool(services, command, options)
    keep_freed_memory()
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    return await work


async def _print_tool(services: Services, command: str, options: dict[str, Any]) -> int:
    from ..tools import call_tool
    from ..tools.base import Call

    output = options.pop("output", None)
    if isinstance(words := options.get("query"), list):
        options["query"] = " ".join(words)
    if command == "crawl":
        from tqdm import tqdm

        with tqdm(unit=" pages", leave=False) as bar:

            async def show(done: float, total: float | None, _: str | None) -> None:
                bar.total = total
                bar.update(done - bar.n)

            reply = await call_tool(Call(services, show, math.inf), "web_crawl", options)
    else:
        reply = await call_tool(Call(services), f"web_{command}", options)
    print(reply.text.removesuffix("\n"), file=sys.stderr if reply.is_error else sys.stdout, flush=True)
    if output or options.get("mode") == "screenshot":
        for number, picture in enumerate(reply.pictures):
            path = output.with_stem(f"{output.stem}-{number + 1}") if output and number else output
            print(f"Saved as {_save(picture, path)}")
    return int(reply.is_error)


def _save(picture: Picture, path: Path | None) -> Path:
    """With no path, under a name that no file has."""
    if not path:
        names = (f"screenshot-{number}.{picture.media_type.partition('/')[2]}" for number in count(1))
        path = next(Path(name) for name in names if not Path(name).exists())
    try:
        path.write_bytes(picture.data)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.", "Give another --output.") from None
    return path
