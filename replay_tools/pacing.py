"""Waits against absolute deadlines. Sleeping for a frame's length each time runs a quarter slow."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Iterable
from time import perf_counter
from typing import TypeVar

from streamseg.core.errors import InputError

Item = TypeVar("Item")
Progress = Callable[[float], None]

# Even when behind, let a service in the same loop read what has been sent.
_ITEMS_A_TURN = 32


async def paced(items: Iterable[Item], due: Callable[[Item], float]) -> AsyncIterator[Item]:
    """Gives each item `due(item)` seconds after the first is ready."""
    start = None
    for index, item in enumerate(items):
        start = start or perf_counter()
        if (wait := start + due(item) - perf_counter()) > 0 or index % _ITEMS_A_TURN == 0:
            await asyncio.sleep(wait)
        yield item


def check_speed(speed: float) -> None:
    if not 0 < speed < math.inf:
        raise InputError(f"the speed must be above 0, not {speed}")
