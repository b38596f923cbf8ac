"""Runs long computing in a child process. On a thread, it would make the app wait for the GIL.

The child reads its pickled input. It prints each report of progress as a line of pickle in hex,
then an empty line, then its pickled result. So it ends at its next report if the app was killed.
"""

import asyncio
import json
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.api import EVERYTHING, Memory, Progress, View
from ..core.api.context import no_progress
from ..core.errors import MemtuiError
from ..core.paths import Home
from ..hooks.memory import local_caller, open_memory

if TYPE_CHECKING:
    from ..core.api.capture import Report
    from ..core.api.files import Followed
    from ..core.api.model import HistoryPlan, HistoryRun
    from ..core.api.review import Scan


async def ingest(memory: Memory, progress: Progress) -> "Report":
    """Reads what is new in the agents' history. Cancelling it loses nothing."""
    report: Report = await _run_child("ingest", memory, "Reading failed", progress)
    return report


async def follow(memory: Memory) -> "Followed":
    """Follows every project's rules files and notes. Cancelling it loses nothing."""
    done: Followed = await _run_child("follow", memory, "Rules files weren't followed")
    return done


async def clean_up(memory: Memory) -> None:
    """Does the clean-up after an upgrade. If it is cancelled, the next one carries on."""
    await _run_child("clean_up", memory, "The clean-up after the upgrade stopped")


async def follow_view(memory: Memory) -> None:
    """Follows the rules files and notes in view."""
    await _run_child("follow_view", memory, "Rules files weren't followed")


async def scan(memory: Memory) -> "Scan":
    """Looks for Review's suggestions in the view. It writes nothing."""
    found: Scan = await _run_child("scan", memory, "The search for suggestions failed")
    return found


async def read_history(
    memory: Memory, plan: "HistoryPlan", watch: "Callable[[HistoryRun], None]"
) -> "HistoryRun":
    """Has the person's model read a plan. Cancelling it ends the call, and loses no answer."""
    run: HistoryRun = await _run_child("history", memory, "memtui couldn't go on", watch, plan)
    return run


async def fetch_models(memory: Memory, progress: Progress) -> None:
    """Downloads the local models, and turns them on. Cancelling it changes nothing."""
    await _run_child("models", memory, "The download failed", progress)


async def _run_child(
    job: str,
    memory: Memory,
    failure: str,
    progress: Callable[..., None] = no_progress,
    given: object = None,
) -> Any:
    """Returns the job's result. Cancelling it ends the process."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, job),
        *(memory.home.data, memory.home.settings, json.dumps(memory.view.project_id)),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    assert child.stdin and child.stdout and child.stderr
    try:
        child.stdin.write(pickle.dumps(given))
        child.stdin.close()
        result, errors = await asyncio.gather(_result(child.stdout, progress), child.stderr.read())
        await child.wait()
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.terminate()
            await child.communicate()
    if child.returncode:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise MemtuiError(f"{failure}: {cause or 'it was stopped'}")
    return pickle.loads(result)


async def _result(output: asyncio.StreamReader, progress: Callable[..., None]) -> bytes:
    while step := (await output.readline()).strip():
        progress(*pickle.loads(bytes.fromhex(step.decode())))
    return await output.read()


def _main(job: str, data: str, settings: str, project_id: str) -> None:
    def progress(*report: object) -> None:
        print(pickle.dumps(report).hex(), flush=True)

    given = pickle.load(sys.stdin.buffer)
    home, view = Home(Path(data), Path(settings)), View(json.loads(project_id))
    try:
        with open_memory(home, local_caller(), view) as memory:
            jobs: dict[str, Callable[[], object]] = {
                "ingest": lambda: memory.capture.ingest(progress=progress),
                "follow": lambda: memory.within(EVERYTHING).files.follow(),
                "clean_up": lambda: memory.capture.clean_up(),
                "scan": lambda: memory.review.scan(),
                "follow_view": lambda: memory.files.follow(),
                "history": lambda: memory.model.read_history(given, progress),
                "models": lambda: memory.semantic.turn_on(progress=progress),
            }
            if job == "models":  # so that it takes its half-written files with it
                signal.signal(signal.SIGTERM, lambda *_: sys.exit("it was stopped"))
            result = jobs[job]()
    except MemtuiError as error:
        sys.exit(str(error))
    print(flush=True)
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
