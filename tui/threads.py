"""Runs slow work on memory without stalling the app."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from ..core.api import Memory

Result = TypeVar("Result")


async def on_a_thread(memory: Memory, work: Callable[[Memory], Result]) -> Result:
    """Gives `work` a connection of its own, since one stays on the thread that opened it."""

    def run() -> Result:
        with memory.reopen() as own:
            return work(own)

    return await asyncio.to_thread(run)
