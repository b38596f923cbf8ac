"""Copilot CLI."""

from pathlib import Path

from ..settings_files.document import read_settings
from ..settings_files.keys import find
from .base import SERVER, TIMEOUT, Hooks, Host, OneShot, Part, Setup, agent_folder

EVENTS = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "agentStop": "stop",
    "subagentStop": "stop",
    "sessionEnd": "stop",
    "preCompact": "compact",
}


def _sessions() -> Path:
    return agent_folder("copilot") / "session-state"


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(".github")
    events = {name: setup.handler(event, timeoutSec=TIMEOUT) for name, event in EVENTS.items()}
    servers = setup.folder(".mcp.json", folder / "mcp-config.json")
    return [
        Hooks(folder / "hooks" / "memtui.json", events, needs={"version": 1}),
        # Claude Code reads a project's `.mcp.json` too, and knows only the name "stdio".
        setup.server(servers, type="stdio" if setup.project else "local", tools=["*"]),
        *setup.skills(folder),
    ]


def _one_shot(folder: Path, role: str) -> OneShot:
    """Runs it in a throwaway home, since no flag skips its hooks or its saving."""
    alone = ["--no-custom-instructions", "--available-tools=none", "--disable-builtin-mcps"]
    return OneShot(["-s", *alone, "--no-auto-update"], {"COPILOT_HOME": str(folder / "home")})


def _has_plugin() -> bool:
    listed = read_settings(agent_folder("copilot") / "config.json").get("installedPlugins")
    return isinstance(listed, list) and any(
        find(plugin, "name") == SERVER and find(plugin, "enabled") for plugin in listed
    )


HOST = Host(
    "copilot",
    _parts,
    project_todo=("Trust this folder when Copilot CLI asks.",),
    history=lambda: [_sessions()],
    session_files=lambda session, _: [_sessions() / session / "events.jsonl"],
    connected_by=("vscode",),
    in_terminal=True,
    resume="copilot --resume={}",
    one_shot=_one_shot,
    has_plugin=_has_plugin,
)
