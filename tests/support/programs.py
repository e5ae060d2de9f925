"""Programs and files that some tests need. Without one a test is skipped, but in CI it fails."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from web_fetch_mcp.browser.finder import find_browser
from web_fetch_mcp.errors import BadInput

from .client import COMMAND, environment, eventually


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need(program):
    return shutil.which(program, path=os.environ["PATH"] + os.pathsep + "/usr/sbin") or lacking(program)


def need_path(path, package):
    return Path(path) if Path(path).exists() else lacking(f"Debian's {package}")


def need_browser():
    try:
        find_browser(None)
    except BadInput:
        lacking("Chromium")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def listening(command, port, **options):
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL} | options
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            eventually(lambda: is_listening(port) or process.poll() is not None, 60)
            assert process.poll() is None, f"{command[0]} did not start"
            yield process
        finally:
            process.terminate()


def redis_server(port, folder):
    return listening([need("redis-server"), "--port", port, "--bind", "127.0.0.1", "--save", "", "--dir", folder], port)


def nginx(configuration, port, folder):
    """Runs a file meant for conf.d/."""
    temporary = "".join(
        f"{name}_temp_path {folder}/{name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    main += f"http {{ access_log off; {temporary}\n{configuration}\n}}"
    (folder / "nginx.conf").write_text(main)
    return listening([need("nginx"), "-p", folder, "-e", folder / "error.log", "-c", folder / "nginx.conf"], port)


@contextmanager
def http_server(settings, host="127.0.0.1", **options):
    port = free_port()
    with listening(
        [*COMMAND, "serve", "--host", host, "--port", port], port, env=environment(settings), **options
    ) as process:
        process.port, process.url = port, f"http://127.0.0.1:{port}"
        yield process
