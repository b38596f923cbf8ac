"""Runs slow work on a thread, so that the app doesn't stall."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from ..core.api import Memory

Result = TypeVar("Result")


async def on_a_thread(memory: Memory, work: Callable[[Memory], Result]) -> Result:
    """Returns the result of `work`, which gets a connection of its own: threads can't share one."""

    def run() -> Result:
        with memory.reopen() as own:
            return work(own)

    return await asyncio.to_thread(run)


async def on_a_daemon_thread(work: Callable[[], Result]) -> Result:
    """Returns the result of `work`, which quitting doesn't wait for."""
    outcome = Future[Result]()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
