"""Callers that add next to nothing to what they measure, one for each interface."""

import http.client
import json
import os
import re
import select
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Self

import psutil

FLOOR = [sys.executable, "-m", "benchmarks.floor"]
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
Arguments = dict[str, Any]


class Failed(Exception):
    pass


def _text(message: dict[str, Any]) -> str:
    result = message.get("result") or {"isError": True, "content": [{"text": str(message)}]}
    if result.get("isError"):
        raise Failed(result["content"][0]["text"])
    return result["content"][0]["text"]


class Stdio:
    def __init__(self, command: list[str], environment: dict[str, str] | None = None) -> None:
        started = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._last_id = self.errors = 0
        self.receive(self.send("initialize", HELLO))
        self.notify("notifications/initialized", {})
        self.receive(self.send("tools/list", {}))
        self.start_seconds = time.perf_counter() - started

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()

    def notify(self, method: str, parameters: Arguments, **more: int) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": parameters} | more
        os.write(self.process.stdin.fileno(), json.dumps(message).encode() + b"\n")

    def send(self, method: str, parameters: Arguments) -> int:
        self._last_id += 1
        self.notify(method, parameters, id=self._last_id)
        return self._last_id

    def start(self, tool: str, arguments: Arguments) -> int:
        return self.send("tools/call", {"name": tool, "arguments": arguments})

    def receive(self, wanted: int | None = None) -> dict[str, Any]:
        while True:
            message = json.loads(self.process.stdout.readline())
            if "method" not in message and wanted in (None, message["id"]):
                self.errors += bool("error" in message or message["result"].get("isError"))
                return message

    def call(self, tool: str, arguments: Arguments) -> str:
        return _text(self.receive(self.start(tool, arguments)))

    def call_many(self, tool: str, calls: Iterable[Arguments], at_once: int) -> None:
        running = 0
        for arguments in calls:
            self.start(tool, arguments)
            if (running := running + 1) == at_once:
                self.receive()
                running -= 1
        for _ in range(running):
            self.receive()

    def family(self) -> list[psutil.Process]:
        server = psutil.Process(self.process.pid)
        return [server, *server.children(recursive=True)]

    def megabytes(self, without: str | None = None) -> float:
        """Summed PSS, which counts shared pages once."""
        total = 0
        for process in self.family():
            with suppress(psutil.Error):
                total += 0 if without in process.cmdline() else process.memory_full_info().pss
        return total / 2**20


class Http:
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def call(self, tool: str, arguments: Arguments) -> str:
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        if self._connection.sock and select.select([self._connection.sock], [], [], 0)[0]:
            self._connection.close()  # the server closed it while it was idle
        self._connection.request("POST", "/mcp", json.dumps(message).encode(), headers)
        lines = self._connection.getresponse().read().splitlines()
        return _text(
            json.loads([line for line in lines if re.match(rb"(data: )?\{", line)][-1].removeprefix(b"data: "))
        )
