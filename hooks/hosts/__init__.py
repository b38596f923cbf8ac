"""What memtui knows about each agent's own files and programs."""

import os
from pathlib import Path

from ...core.model import PERSON
from . import claude

HOSTS = (claude,)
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
    """Where the agents on this machine have left transcripts."""
    return [folder for host in HOSTS for folder in host.history_folders() if folder.is_dir()]


def current_actor() -> str:
    """The agent that this process runs inside, or else the person."""
    return next((host for name, host in AGENT_VARIABLES.items() if os.environ.get(name)), PERSON)
