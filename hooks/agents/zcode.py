"""ZCode. It deletes a hook's transcript when the hook ends, so its turns come from the hooks."""

from pathlib import Path

from .base import TIMEOUT, Hooks, Host, Json, Part, Server, Setup, group, server_entry
from .rules import rules_block

EVENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "stop",
    "PostToolUseFailure": "stop",
    "Stop": "stop",
}


def config_folder() -> Path:
    return Path.home() / ".zcode"


def _process(argv: list[str]) -> Json:
    return {"type": "process", "command": argv[0], "args": argv[1:], "timeoutMs": TIMEOUT * 1000}


def _parts(setup: Setup) -> list[Part]:
    settings = setup.folder(config_folder() / "cli", ".zcode") / "config.json"
    events = {name: group(_process(setup.argv(event))) for name, event in EVENTS.items()}
    return [
        Hooks(settings, events, ("hooks", "events"), switch=("hooks", "enabled")),
        Server(settings, server_entry(type="stdio"), ("mcp", "servers")),
        rules_block(setup, (setup.project or config_folder()) / "AGENTS.md"),
    ]


HOST = Host("zcode", "ZCode", config_folder, _parts, run_for_real=False)
