"""OpenCode, versions 1 and 2. It has no command hooks, so a plugin runs ours."""

import json
import os
from contextlib import suppress
from pathlib import Path

from .. import launcher
from .base import SERVER, Host, OneShot, OwnFile, Part, Server, Setup, relocated

EVENTS = ("start", "prompt", "stop")
PLUGIN = Path(__file__).with_name("opencode.js")
PLACEHOLDER = "{/* filled in by the installer */}"


def _history() -> list[Path]:
    data = relocated("XDG_DATA_HOME", Path.home() / ".local" / "share") / "opencode"
    return [data / (os.environ.get("OPENCODE_DB") or "opencode.db")]


def _settings(folder: Path) -> Path:
    """The file that has our entry, or else the one that the person uses."""
    plain, commented = folder / "opencode.json", folder / "opencode.jsonc"
    with suppress(OSError):
        if f'"{SERVER}"'.encode() in plain.read_bytes():
            return plain
    return commented if os.path.exists(commented) else plain


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(".opencode")
    commands = json.dumps({event: setup.argv(event) for event in EVENTS}, indent=2)
    plugin = PLUGIN.read_text("utf-8").replace(PLACEHOLDER, commands)
    argv, variables = launcher.mcp_command()
    entry = {"type": "local", "command": argv, "environment": variables, "enabled": True}
    return [
        OwnFile(folder / "plugins" / "memtui.js", plugin, "plugin"),
        Server(_settings(setup.project or folder), entry, ("mcp",)),
        *setup.skills(folder),
    ]


def _one_shot(folder: Path, role: str) -> OneShot:
    """Runs version 1. Version 2 can't skip its plugins, and refuses `--pure` before it sends."""
    agent = {"mode": "primary", "prompt": role, "permission": {"*": "deny"}}
    config = {"permission": {"*": "deny"}, "share": "disabled", "agent": {SERVER: agent}}
    return OneShot(
        ["run", "--pure", "--agent", SERVER, "--title", SERVER],
        {"OPENCODE_DB": ":memory:", "OPENCODE_CONFIG_CONTENT": json.dumps(config)},
    )


HOST = Host(
    "opencode",
    _parts,
    reads_comments=True,
    history=_history,
    session_files=lambda *_: _history(),
    id_in_path=0,  # all sessions are in one database
    in_terminal=True,
    resume="opencode -s {}",
    one_shot=_one_shot,
)
