"""Keeps a clicked page read-only. It watches the page's connections, so no script or worker can go around it."""

import h11

from ..text.wording import one_line

READ_METHODS = ("GET", "HEAD")
_DATA_FRAMES = (0, 1, 2)  # RFC 6455's opcodes for a message; the others are pings and the like


class WriteRefused(Exception):
    pass


class ReadOnlyGate:
    def __init__(self) -> None:
        self.is_closed = False  # from the first click on
        self._refused: dict[str, None] = {}

    def refuse(self, what: str) -> None:
        self._refused[one_line(what.partition("?")[0], 80)] = None

    @property
    def note(self) -> str:
        refused = one_line(", ".join(self._refused), 400)
        return refused and f"After a click the page may only read, so this was refused: {refused}."


class GatedConnection:
    """Filters what the browser sends on one connection, in plain HTTP/1.1."""

    def __init__(self, gate: ReadOnlyGate, host: str) -> None:
        self._gate = gate
        self._host = host
        self._parser = h11.Connection(h11.SERVER)
        self._is_socket = False

    def __call__(self, data: bytes) -> bytes:
        """The bytes to send on. Raises WriteRefused, or h11's error for anything that is not HTTP."""
        if self._is_socket:
            if self._gate.is_closed and data[0] & 0x0F in _DATA_FRAMES:
                self._gate.refuse(f"a WebSocket message to {self._host}")
            return b"" if self._gate.is_closed else data
        self._parser.receive_data(data)
        while isinstance(event := self._parser.next_event(), h11.Event):
            if isinstance(event, h11.Request):
                if self._gate.is_closed and event.method.decode() not in READ_METHODS:
                    self._gate.refuse(f"{event.method.decode()} {self._host}{event.target.decode(errors='replace')}")
                    raise WriteRefused
                self._is_socket = any(name == b"upgrade" for name, _ in event.headers)
            elif isinstance(event, h11.EndOfMessage):  # browsers send no more until they have the answer
                self._parser = h11.Connection(h11.SERVER)
        return data
