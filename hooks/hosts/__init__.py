"""What memtui knows about each agent's own files and programs."""

import os
import re
from pathlib import Path

from ...core.model import PERSON
from . import claude, codex, copilot, gemini, opencode

HOSTS = {agent.HOST.name: agent.HOST for agent in (claude, codex, gemini, copilot, opencode)}
SESSION_ID = re.compile(r"[A-Za-z0-9_-]{1,128}")  # nothing that means more in a path or a glob
# What each agent sets for the commands that it runs.
AGENT_VARIABLES = {
    "CLAUDECODE": "claude",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "GEMINI_CLI": "gemini",
    "COPILOT_CLI": "copilot",
    "OPENCODE": "opencode",
}


def history_folders() -> list[Path]:
    """Where the agents on this machine have left transcripts: folders, files or a database."""
    return [path for host in HOSTS.values() for path in host.history() if os.path.exists(path)]


def session_files(host: str, session: str, transcript: Path | None) -> list[Path]:
    """What to read after a hook of this session, its sub-agents' transcripts included."""
    if transcript and not os.path.isfile(transcript):
        transcript = None
    found = [transcript] if transcript else []
    if host in HOSTS and SESSION_ID.fullmatch(session):
        found += HOSTS[host].session_files(session, transcript)
    return [path for path in dict.fromkeys(found) if os.path.exists(path)]


def current_actor() -> str:
    """The agent that this process runs inside, or else the person."""
    return next((host for name, host in AGENT_VARIABLES.items() if os.environ.get(name)), PERSON)
