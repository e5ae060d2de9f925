"""A real Gitea on loopback, with one user, who can fill it through its API."""

import base64
import getpass
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx2

from .programs import free_port, listening, need

_CONFIGURATION = """
RUN_USER = {user}
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}{prefix}/
LOCAL_ROOT_URL = http://127.0.0.1:{port}{prefix}/
USE_SUB_URL_PATH = true
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    def __init__(self, url, token):
        self.url, self.token = url, token

    def request(self, method, path, **body):
        options = {"headers": {"Authorization": f"token {self.token}"}, "trust_env": False, "timeout": 60}
        return httpx2.request(method, f"{self.url}/api/v1{path}", json=body, **options)

    def call(self, method, path, **body):
        reply = self.request(method, path, **body)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def post(self, path, /, **body):
        return self.call("POST", path, **body)

    def commit(self, repository, files, **options):
        changes = [
            {"operation": "create", "path": path, "content": base64.b64encode(text.encode()).decode()}
            for path, text in files.items()
        ]
        return self.post(f"/repos/{repository}/contents", files=changes, **options)["commit"]["sha"]


@contextmanager
def gitea_server(folder, prefix=""):
    """`prefix` is the path that it lives under."""
    program, port, configuration = Path(need("gitea")).resolve(), free_port(), folder / "app.ini"
    configuration.write_text(_CONFIGURATION.format(user=getpass.getuser(), folder=folder, port=port, prefix=prefix))
    command = [program, "--config", configuration]
    # It needs git, which conda-forge puts beside it.
    environment = os.environ | {"HOME": str(folder), "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}

    def run(words):
        return subprocess.run([*command, *words.split()], env=environment, check=True, capture_output=True, text=True)

    run("migrate")
    run("admin user create --admin --username ann --email a@example.org --random-password --must-change-password=false")
    printed = run("admin user generate-access-token --username ann --scopes all --raw").stdout
    token = re.search(r"^[0-9a-f]{40}$", printed, re.M)[0]  # on a slow machine, it prints warnings too
    with listening([*command, "web"], port, env=environment):
        yield Gitea(f"http://127.0.0.1:{port}{prefix}", token)
