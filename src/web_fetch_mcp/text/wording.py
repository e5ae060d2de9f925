"""Small pieces of wording that replies and errors share."""

import re

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def one_line(text: str, max_length: int = 200) -> str:
    """Outside text, made safe to stand inside a line of ours."""
    line = text[: max_length * 8]
    line = " ".join((line if line.isprintable() else _UNPRINTABLE.sub(" ", line)).split())
    return line if len(line) <= max_length else f"{line[: max_length - 1]}…"


def byte_count(count: int) -> str:
    if count < 1024:
        return f"{count} bytes"
    return f"{count / 1024:.0f} KB" if count < 2**20 else f"{round(count / 2**20, 1):g} MB"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
