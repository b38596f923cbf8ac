"""Copilot CLI."""

from pathlib import Path

from .base import (
    TIMEOUT,
    Hooks,
    Host,
    OneShot,
    Part,
    Server,
    Setup,
    model_flag,
    relocated,
    server_entry,
    skills,
)

EVENTS = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "agentStop": "stop",
    "subagentStop": "stop",
    "sessionEnd": "stop",
    "preCompact": "compact",
}


def config_folder() -> Path:
    return relocated("COPILOT_HOME", Path.home() / ".copilot")


def _history() -> list[Path]:
    return [config_folder() / "session-state"]


def _session_files(session: str, transcript: Path | None) -> list[Path]:
    return [config_folder() / "session-state" / session / "events.jsonl"]


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(config_folder(), ".github")
    events = {name: setup.handler(event, timeoutSec=TIMEOUT) for name, event in EVENTS.items()}
    return [
        Hooks(folder / "hooks" / "memtui.json", events, needs={"version": 1}),
        Server(
            setup.folder(folder / "mcp-config.json", ".mcp.json"),
            # Claude Code reads a project's `.mcp.json` too, and knows only the name "stdio".
            server_entry(type="stdio" if setup.project else "local", tools=["*"]),
        ),
        *skills(folder),
    ]


def _one_shot(folder: Path, model: str) -> OneShot:
    """No flag skips its hooks or its saving, so it gets a home that goes with the call."""
    alone = ["--no-custom-instructions", "--available-tools=none", "--disable-builtin-mcps"]
    arguments = ["-s", *alone, "--no-auto-update", *model_flag(model)]
    return OneShot(arguments, {"COPILOT_HOME": str(folder / "home")})


HOST = Host(
    "copilot",
    "Copilot CLI",
    config_folder,
    _parts,
    _history,
    _session_files,
    project_todo=("Trust this folder when Copilot CLI asks.",),
    one_shot=_one_shot,
)
