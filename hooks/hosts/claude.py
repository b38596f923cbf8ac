"""Claude Code."""

from pathlib import Path

from . import base
from .base import TIMEOUT, Hooks, Host, Json, Part, Server, Setup, group, relocated

EVENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "SubagentStop": "stop",
    "SessionEnd": "stop",
}


def config_folder() -> Path:
    return relocated("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def _history() -> list[Path]:
    return [config_folder() / "projects"]


def _session_files(session: str, transcript: Path | None) -> list[Path]:
    found = [transcript] if transcript else config_folder().glob(f"projects/*/{session}.jsonl")
    return [path for main in found for path in (main, main.parent / session / "subagents")]


def _handler(setup: Setup, event: str) -> Json:
    # Other agents run these hooks too and may ignore `args`, so it is used only where the shell
    # can't be known: on Windows, that is Git Bash or PowerShell.
    if not base.WINDOWS:
        return setup.handler(event, timeout=TIMEOUT)
    program, *arguments = setup.argv(event)
    return {"type": "command", "command": program, "args": arguments, "timeout": TIMEOUT}


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(config_folder(), ".claude")
    settings = folder / ("settings.local.json" if setup.project else "settings.json")
    # A project's private servers are listed in the user's file; `.mcp.json` would be committed.
    scope = ("projects", setup.project.as_posix()) if setup.project else ()
    return [
        Hooks(settings, {name: group(_handler(setup, event)) for name, event in EVENTS.items()}),
        Server(
            relocated("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json",
            base.server_entry(type="stdio", alwaysLoad=True),
            (*scope, "mcpServers"),
        ),
        *base.skills(folder),
    ]


HOST = Host("claude", "Claude Code", config_folder, _parts, _history, _session_files)
