"""python -m benchmarks [NAME ...] [--corpus FOLDER] [--peer COMMAND]"""

import argparse
import shlex
from importlib import import_module
from pathlib import Path

from .bench import Bench

USUAL = ["peers", "features", "targets", "browser", "library", "scaling", "hard", "questions"]
parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("names", nargs="*", default=USUAL, help=f"of {', '.join(USUAL)} (the default), and soak")
parser.add_argument("--corpus", type=Path, help="a folder with pages/*.jsonl.xz; else Python's manual is used")
parser.add_argument("--peer", default="", help="the command that starts mcp-searxng")
options = parser.parse_args()
for name in options.names:
    module = import_module(f"benchmarks.{name}")
    print(f"\n## {name}: {module.__doc__}\n", flush=True)
    with Bench(options.corpus, shlex.split(options.peer)) as bench:
        module.run(bench)
