"""ZCode. It deletes a hook's transcript when the hook ends, so its turns come from the hooks."""

from .base import TIMEOUT, Hooks, Host, Json, Part, Setup, agent_folder

EVENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "stop",
    "PostToolUseFailure": "stop",
    "Stop": "stop",
}


def _process(argv: list[str]) -> Json:
    return {"type": "process", "command": argv[0], "args": argv[1:], "timeoutMs": TIMEOUT * 1000}


def _parts(setup: Setup) -> list[Part]:
    settings = setup.folder(".zcode", agent_folder("zcode") / "cli") / "config.json"
    events = {name: {"hooks": [_process(setup.argv(event))]} for name, event in EVENTS.items()}
    return [
        Hooks(settings, events, ("hooks", "events"), switch=("hooks", "enabled")),
        setup.server(settings, ("mcp", "servers"), type="stdio"),
        setup.rules_block(setup.folder(".") / "AGENTS.md"),
    ]


HOST = Host("zcode", _parts, run_for_real=False)
