"""Who sent a session's prompts, where a hook saw what the transcript doesn't show.

It is kept in files beside the store, so that every later reading of that transcript heeds it.
"""

import json
from enum import StrEnum
from pathlib import Path

from ..files import write_atomically
from ..paths import Home
from ..store.pauses import HOOK_LAG_SECONDS
from ..transcripts.fields import digest


class Sender(StrEnum):
    PERSON = "person"  # unless the transcript says otherwise
    SCRIPT = "script"
    AGENT = "agent"


Runs = list[tuple[float, Sender]]  # who sent the prompts from each time on


def note_run(
    home: Home, host: str, session: str, at: float, sender: Sender, resumed: bool = False
) -> None:
    """Records who sends a session's prompts from now on. The person's alone need no file."""
    runs = runs_of(home, host, session)
    if sender is sender_at(runs, at):
        return
    if resumed and not runs:
        runs = [(0.0, Sender.PERSON)]
    runs = sorted([*runs, (at - HOOK_LAG_SECONDS, sender)])
    write_atomically(_file(home, host, session), json.dumps(runs).encode())


def runs_of(home: Home, host: str, session: str) -> Runs:
    try:
        listed = json.loads(_file(home, host, session).read_bytes())
        return [(float(at), Sender(sender)) for at, sender in listed]
    except (OSError, ValueError, TypeError):
        return []


def sender_at(runs: Runs, at: float) -> Sender:
    """Returns who sent a prompt at that time. The first run also stands for earlier times."""
    begun = [sender for since, sender in runs if since <= at]
    return begun[-1] if begun else runs[0][1] if runs else Sender.PERSON


def _file(home: Home, host: str, session: str) -> Path:
    return home.data / "runs" / f"{digest(f'{host}:{session}')}.json"
