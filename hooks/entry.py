"""The hook. It hands its payload to the worker, prints what the agent is told, and exits 0.

Every import here is paid at every turn of every session.
"""

import os
import sys

from . import caller, spool
from .spool import LARGEST_PAYLOAD, SETTINGS

STDIN_WAIT_SECONDS = 3


def main(data: str, settings: str, host: str = "", event: str = "", *_: str) -> None:
    """Handles one hook call, and ends the process."""
    try:
        _handle(data, settings, host, event)
    except BaseException as error:
        spool.note_fault(data, spool.fault_of(error, host))
    os._exit(0)  # nothing is left to clean up, and a closed pipe must not change the code


def _handle(data: str, settings: str, host: str, event: str) -> None:
    if os.environ.get("MEMTUI_PROBE"):  # `doctor` asks whether this command reaches us
        from ..core.store import rank  # noqa: F401 (a moved library fails here)

        os.write(1, f"memtui ok {data}\n".encode(errors="replace"))
        return
    payload = _read_stdin()
    if not host.replace("-", "").replace("_", "").isalnum():
        spool.note_fault(data, "A hook was run without an agent's name, such as `claude`.")
        return
    variables = {name: os.environ[name] for name in SETTINGS if os.environ.get(name)}
    signs = tuple(caller.signs(host, event))
    # A plain `stop` is handed over unread.
    if event != "stop" or variables or b'"memtui_' in payload:
        from .respond import respond

        if (work := respond(data, settings, host, event, payload, variables, signs)) is None:
            return
        event, payload = work
    spool.add(data, host, event, payload, signs)
    spool.wake(data, settings)


def _read_stdin() -> bytes:
    if sys.platform == "win32":
        return sys.stdin.buffer.read(LARGEST_PAYLOAD)
    chunks, size, was_blocking = [], 0, os.get_blocking(0)
    os.set_blocking(0, False)
    try:
        while size < LARGEST_PAYLOAD and (chunk := _next_chunk()):
            chunks.append(chunk)
            size += len(chunk)
    finally:
        os.set_blocking(0, was_blocking)  # a terminal is shared with its shell
    return b"".join(chunks)


def _next_chunk() -> bytes:
    try:
        return os.read(0, 1 << 20)
    except BlockingIOError:
        import select  # seldom needed: the input is mostly there before Python has started

        # An agent that leaves the pipe open must not be left waiting for us.
        return os.read(0, 1 << 20) if select.select([0], [], [], STDIN_WAIT_SECONDS)[0] else b""
