"""Codex."""

from contextlib import suppress
from pathlib import Path

from .base import TIMEOUT, Hooks, Host, Part, Server, Setup, group, relocated, server_entry, skills
from .claude import EVENTS

TIMEOUTS = {"SessionEnd": 3}  # the most that Codex allows there
HEADER_BYTES = 2048


def config_folder() -> Path:
    return relocated("CODEX_HOME", Path.home() / ".codex")


def _history() -> list[Path]:
    return [config_folder() / "sessions", config_folder() / "archived_sessions"]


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
    folder = setup.folder(config_folder(), ".codex")
    events = {
        name: group(setup.handler(event, timeout=TIMEOUTS.get(name, TIMEOUT)))
        for name, event in EVENTS.items()
    }
    return [
        Hooks(folder / "hooks.json", events),
        Server(folder / "config.toml", server_entry(), ("mcp_servers",)),
        *skills(folder),
    ]


HOST = Host(
    "codex",
    "Codex",
    config_folder,
    _parts,
    _history,
    _session_files,
    todo=("Open Codex and approve memtui's hooks. Until then it skips them without a word.",),
    project_todo=("Trust this project when Codex asks.",),
)
