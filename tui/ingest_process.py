"""Reads history in a process of its own. A thread would make the app wait for the GIL."""

import asyncio
import json
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from ..core.api import Progress
from ..core.api.capture import Report
from ..core.errors import MemtuiError
from ..core.paths import Home
from ..hooks.memory import local_caller, open_memory


async def read_history(home: Home, progress: Progress) -> Report:
    """Cancelling it ends the process, which loses nothing."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        *(home.data, home.settings),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        limit=1 << 24,
    )
    assert child.stdout
    last = b"it was stopped"
    try:
        async for line in child.stdout:
            if line.startswith(b"["):
                progress(*json.loads(line))
            else:
                last = line
        await child.wait()
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.terminate()
            await child.communicate()
    if not last.startswith(b"{"):
        raise MemtuiError(f"Reading failed: {last.decode(errors='replace').strip()}")
    return Report(**json.loads(last))


def _main(data: Path, settings: Path) -> None:
    try:
        with open_memory(Home(data, settings), local_caller()) as memory:
            report = memory.capture.ingest(
                progress=lambda *step: print(json.dumps(step), flush=True)
            )
    except MemtuiError as error:
        sys.exit(str(error))
    print(json.dumps(asdict(report)))


if __name__ == "__main__":
    _main(*map(Path, sys.argv[1:]))
