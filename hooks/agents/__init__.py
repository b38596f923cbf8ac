"""What memtui knows about each agent's own files and programs."""

import os
import re
from pathlib import Path

from ...core.model import PERSON
from ..caller import agents_around
from . import claude, codex, copilot, cursor, gemini, mcp_only, opencode, vscode, zcode

CAPTURED = [
    agent.HOST for agent in (claude, codex, gemini, copilot, opencode, cursor, vscode, zcode)
]
HOSTS = {host.name: host for host in (*CAPTURED, *mcp_only.HOSTS)}
SESSION_ID = re.compile(r"[A-Za-z0-9_-]{1,128}")  # nothing that means more in a path or a glob
SESSION_VARIABLES = {
    "claude": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_THREAD_ID",
    "copilot": "COPILOT_AGENT_SESSION_ID",
}


def history_folders() -> list[Path]:
    """Where the agents on this machine have left transcripts: folders, files or a database."""
    return [path for places in history_by_agent() for path in places]


def history_by_agent() -> list[list[Path]]:
    """Some agents have a folder for each project."""
    found = ([*filter(os.path.exists, host.history())] for host in HOSTS.values())
    return [places for places in found if places]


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
    return next(iter(agents_around()), PERSON)


def current_session(agent: str) -> str:
    """The agent's own id for the session that started this process, or "" if it doesn't say."""
    return os.environ.get(SESSION_VARIABLES.get(agent, ""), "")
