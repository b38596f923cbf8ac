"""Scans for suggestions in a process of its own. A thread would make the app wait for the GIL."""

import asyncio
import pickle
import sys
from contextlib import suppress
from pathlib import Path

from ..core.errors import MemtuiError
from ..core.paths import Home
from ..core.review.scan import Scan, scan
from ..core.store.database import open_store
from ..core.store.view import View

ALL_PROJECTS = "all"


async def scan_apart(home: Home, view: View) -> Scan:
    """Cancelling it ends the process, which writes nothing."""
    project = ALL_PROJECTS if view.project_id is None else str(view.project_id)
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, home.data, home.settings, project),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        answer, complaint = await child.communicate()
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.terminate()
            await child.communicate()
    if child.returncode:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        raise MemtuiError(f"The search for suggestions failed: {cause or 'it was stopped'}")
    found: Scan = pickle.loads(answer)
    return found


def _main(data: str, settings: str, project: str) -> None:
    try:
        with open_store(Home(Path(data), Path(settings))) as store:
            found = scan(store, View(None if project == ALL_PROJECTS else int(project)))
    except MemtuiError as error:
        sys.exit(str(error))
    pickle.dump(found, sys.stdout.buffer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
