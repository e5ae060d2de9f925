"""What a tool is, for MCP and the command line alike."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ..document import Picture
from ..services import Services
from ..settings import CALL_SECONDS, Settings
from .arguments import Arguments

Progress = Callable[[float, float | None, str | None], Awaitable[None]]  # done, total, message


async def _ignore_progress(done: float, total: float | None, message: str | None) -> None:
    pass


@dataclass(frozen=True, slots=True)
class Call:
    services: Services
    progress: Progress = _ignore_progress
    seconds: float = CALL_SECONDS


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    pictures: tuple[Picture, ...] = ()
    is_error: bool = False


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Call, Any], Awaitable[Reply]]
    is_offered: Callable[[Settings], bool] = lambda _: True
    reaches_the_web: bool = True
