"""Every agent's `Host`, found by the name in its row, and the transcripts that they lead to."""

import os
import re
from importlib import import_module
from pathlib import Path

from ...core.agents import AGENTS
from .base import Host

HOSTS: dict[str, Host] = {
    name: import_module(f".{name.replace('-', '_')}", __package__).HOST for name in AGENTS
}
SESSION_ID = re.compile(r"[A-Za-z0-9_-]{1,128}")  # nothing that means more in a path or a glob


def history_folders() -> list[Path]:
    """Where the agents on this machine have left transcripts: folders, files or a database."""
    return [path for places in history_by_agent() for path in places]


def history_by_agent() -> list[list[Path]]:
    """Those places, in one list for each agent that has any."""
    found = ([*filter(os.path.exists, host.history())] for host in HOSTS.values())
    return [places for places in found if places]


def history_places() -> list[Path]:
    """Where agents keep their transcripts, or will. A pause notes the length of each."""
    return [place for host in HOSTS.values() for place in (*host.history(), *host.future_history())]


def session_files(host: str, session: str, transcript: Path | None) -> list[Path]:
    """What to read after a hook of this session, its sub-agents' transcripts included."""
    if transcript and not os.path.isfile(transcript):
        transcript = None
    found = [transcript] if transcript else []
    if host in HOSTS and SESSION_ID.fullmatch(session):
        found += HOSTS[host].session_files(session, transcript)
    return [path for path in dict.fromkeys(found) if os.path.exists(path)]
