"""Codex."""

import re
from contextlib import suppress
from pathlib import Path

from ..settings_files.document import read_settings, real_path
from ..settings_files.keys import Keys, find
from .base import TIMEOUT, Hooks, Host, Json, Part, Setup, agent_folder, our_plugins
from .claude import EVENTS

TIMEOUTS = {"SessionEnd": 3}  # the most that Codex allows there
HEADER_BYTES = 2048


def _history() -> list[Path]:
    return [agent_folder("codex") / "sessions", agent_folder("codex") / "archived_sessions"]


def _session_files(session: str, transcript: Path | None) -> list[Path]:
    live, archived = _history()
    name = f"rollout-*-{session}*.jsonl*"  # it has one more for each rewind, and may be compressed
    found = [transcript] if transcript else [*live.glob(f"*/*/*/{name}"), *archived.glob(name)]
    # A sub-agent's file is filed under the day it began, and names its parent in the first line.
    for day in sorted(live.glob("[0-9]*/[0-9]*/[0-9]*"))[-2:]:
        for path in sorted(day.glob("rollout-*.jsonl")):
            with suppress(OSError), path.open("rb") as file:
                if f'"{session}"'.encode() in file.readline(HEADER_BYTES):
                    found.append(path)
    return found


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(".codex")
    events = {
        name: {"hooks": [setup.handler(event, timeout=TIMEOUTS.get(name, TIMEOUT))]}
        for name, event in EVENTS.items()
    }
    server = setup.server(folder / "config.toml", ("mcp_servers",))
    return [Hooks(folder / "hooks.json", events), server, *setup.skills(folder)]


def _settings() -> Json:
    return read_settings(agent_folder("codex") / "config.toml")


def _has_plugin() -> bool:
    tables = our_plugins(_settings().get("plugins"))
    return any(find(table, "enabled") is not False for table in tables)


def _is_approved(file: Path, keys: Keys) -> bool:
    """Whether Codex lists an approval for this file and position. Its hash isn't checked."""
    approvals = find(_settings(), "hooks", "state")
    event = re.sub("(?<=.)(?=[A-Z])", "_", str(keys[1])).lower()
    place = ":".join(str(key) for key in keys if isinstance(key, int))
    names = (f"{path}:{event}:{place}" for path in (file, real_path(file)))
    return any(
        find(approvals, name, "trusted_hash") and find(approvals, name, "enabled") is not False
        for name in names
    )


HOST = Host(
    "codex",
    _parts,
    todo=("Open Codex and approve memtui's hooks. Until then it skips them without a word.",),
    project_todo=("Trust this project when Codex asks.",),
    history=_history,
    session_files=_session_files,
    in_terminal=True,
    resume="codex resume {}",
    has_plugin=_has_plugin,
    is_approved=_is_approved,
)
