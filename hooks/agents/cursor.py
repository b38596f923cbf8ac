"""Cursor. Its transcripts lack ids, times and results, so its turns come from the hooks."""

from .base import TIMEOUT, Hooks, Host, Part, Setup

# One name that it doesn't know would silently switch off the whole file.
EVENTS = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "afterAgentResponse": "stop",
    "afterShellExecution": "stop",
    "afterFileEdit": "stop",
    "sessionEnd": "stop",
    "preCompact": "compact",
}


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(".cursor")
    events = {
        name: {"command": setup.handler(event)["command"], "timeout": TIMEOUT}
        for name, event in EVENTS.items()
    }
    return [
        Hooks(folder / "hooks.json", events, needs={"version": 1}),
        setup.shared_server(folder / "mcp.json"),
        setup.rules_file(folder / "rules" / "memtui.mdc", "alwaysApply: true"),
    ]


HOST = Host("cursor", _parts, run_for_real=False)
