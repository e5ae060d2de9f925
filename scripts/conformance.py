"""Runs the official conformance suite, and the TypeScript SDK's client, against the server.

    npm install --prefix tests/js && python -m scripts.conformance

Needs Node 22 or later on PATH; the suite crashes on Node 20.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.client import COMMAND, LOOPBACK, environment
from tests.support.programs import http_server
from tests.support.search import searxng_listing
from tests.support.site import Site, article

# The scenarios that apply to any server. The others need the suite's own fixture tools.
COMMON = ["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"]
SUITES = {
    "0.1.16": COMMON,
    "0.2.0-alpha.12": [*COMMON, "server-session-lifecycle", "caching", "http-header-validation"],
}


def main() -> int:
    with Site() as site, TemporaryDirectory() as folder:
        page = site.add("/", article("Pumps"))
        completion = {"choices": [{"message": {"content": '{"name": "Pumps"}'}}]}
        site.add("/chat/completions", json.dumps(completion), "application/json")
        endpoints = {"SEARXNG_URL": searxng_listing(site, [page]), "LLM_BASE_URL": site.url, "LLM_MODEL": "stand-in"}
        settings = LOOPBACK | endpoints | {"STORE_DIR": folder}
        with http_server(settings, stderr=subprocess.DEVNULL) as server:
            client = Path(__file__).parents[1] / "tests/js/client.js"
            checks = {"TypeScript client": ["node", client, server.url, page, *COMMAND]}
            for version, scenarios in SUITES.items():
                suite = ["npx", "--yes", f"@modelcontextprotocol/conformance@{version}", "server"]
                checks |= {
                    f"{version} {name}": [*suite, "--url", f"{server.url}/mcp", "--scenario", name]
                    for name in scenarios
                }
            failures = 0
            for name, command in checks.items():
                done = subprocess.run(
                    command, cwd=folder, env=environment(settings), capture_output=True, text=True, check=False
                )
                failures += bool(done.returncode)
                summary = done.stdout + done.stderr if done.returncode else done.stdout.strip().rpartition("\n")[2]
                print(f"{'FAIL' if done.returncode else 'ok':5}{name}: {summary}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
