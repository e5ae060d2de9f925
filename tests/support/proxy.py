"""An HTTP and SOCKS5 proxy that knows a few names, all on loopback, and reaches nothing else."""

import base64
import select
import socket
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class Handler(StreamRequestHandler):
    rbufsize = 0
    disable_nagle_algorithm = True

    def handle(self):
        first = self.rfile.read(1)
        self.socks() if first == b"\x05" else self.http(first)

    def socks(self):
        read, login = self.rfile.read, self.server.login
        read(read(1)[0])
        self.wfile.write(b"\x05\x02" if login else b"\x05\x00")
        if login:
            read(1)
            given = f"{read(read(1)[0]).decode()}:{read(read(1)[0]).decode()}"
            self.wfile.write(b"\x01\x00" if given == login else b"\x01\x01")
        host = socket.inet_ntoa(read(4)) if read(4)[3] == 1 else read(read(1)[0]).decode()
        read(2)
        self.relay("SOCKS", host, b"", b"\x05\x00\x00\x01" + bytes(6), b"\x05\x04\x00\x01" + bytes(6))

    def http(self, head):
        while not head.endswith(b"\r\n\r\n"):
            if not (line := self.rfile.readline()):
                return
            head += line
        method, target, _ = head.decode().split(" ", 2)
        refusal = b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n"
        if self.server.login and base64.b64encode(self.server.login.encode()) not in head:
            self.wfile.write(refusal.replace(b"502 Bad Gateway", b"407 Proxy Authentication Required"))
        elif method == "CONNECT":
            self.relay(method, target.rpartition(":")[0], b"", b"HTTP/1.1 200 OK\r\n\r\n", refusal)
        else:
            self.relay(method, urlsplit(target).hostname, head, b"", refusal)

    def relay(self, method, host, opening, success, refusal):
        self.server.asked.append((method, host))
        if host not in self.server.sites:
            self.wfile.write(refusal)
            return
        with socket.create_connection(self.server.sites[host].server_address) as site, suppress(OSError):
            self.wfile.write(success)
            site.sendall(opening)
            other = {site: self.connection, self.connection: site}
            while ready := select.select(list(other), [], [], 30)[0]:
                if not (data := ready[0].recv(65536)):
                    return
                other[ready[0]].sendall(data)


class Proxy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, sites, login=""):
        super().__init__(("127.0.0.1", 0), Handler)
        self.sites, self.login, self.asked = sites, login, []
        self.address = f"{login}{'@' if login else ''}127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
