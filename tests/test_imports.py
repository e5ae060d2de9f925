import subprocess
import sys

IMPORT_THE_SERVER = """
import importlib, pkgutil, sys
for layer in ("server", "tools", "crawl", "read", "search", "llm", "cache", "net", "reply"):
    package = importlib.import_module(f"web_fetch_mcp.{layer}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
print(*sys.modules)
"""


def test_only_workers_load_the_converters():
    """In the server they would stall every call while they load, and stay in its memory."""
    loaded = subprocess.run([sys.executable, "-c", IMPORT_THE_SERVER], capture_output=True, text=True, check=True)
    modules = set(loaded.stdout.split())
    assert "web_fetch_mcp.read.sites.forges.github" in modules
    assert not modules & {"numpy", "pypdfium2", "PIL", "feedparser"}
