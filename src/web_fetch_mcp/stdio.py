"""Serves one client over stdin and stdout, until it hangs up or sends a signal."""

import asyncio

from mcp.server.stdio import stdio_server

from .server import McpServer
from .services import Services
from .signals import stop_signal


async def serve_stdio(services: Services) -> int:
    server = McpServer(services)

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    stopped = stop_signal()
    # After a signal the task is left as it is: it waits on a thread that waits on stdin, and cannot be cancelled.
    serving = asyncio.create_task(serve())
    serving.add_done_callback(lambda _: stopped.set())
    await stopped.wait()
    if serving.done():
        serving.result()
    return 0
