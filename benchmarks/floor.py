"""The floor: the SDK and the HTTP client doing our I/O, and nothing else."""

import sys

import httpx2
from mcp.server import MCPServer

app = MCPServer("floor", log_level="WARNING")
clients = []


@app.tool(structured_output=False)
async def reply(size: int, urls: tuple[str, ...] = ()) -> str:
    if urls and not clients:
        clients.append(httpx2.AsyncClient(trust_env=False))
    for url in urls:
        await clients[0].get(url)
    return ("A line of the reply.\n" * (size // 21 + 1))[:size]


if __name__ == "__main__":
    if sys.argv[1:]:
        app.run("streamable-http", port=int(sys.argv[1]), stateless_http=True)
    else:
        app.run()
