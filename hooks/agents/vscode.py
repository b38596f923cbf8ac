"""GitHub Copilot in VS Code."""

from pathlib import Path

from .base import TIMEOUT, Hooks, Host, Part, Setup, app_folder

EVENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "PreCompact": "compact",
}


def config_folder() -> Path:
    return app_folder("Code") / "User"


def _history() -> list[Path]:
    return sorted(config_folder().glob("workspaceStorage/*/[Gg]it[Hh]ub.copilot-chat/transcripts"))


def _session_files(session: str, transcript: Path | None) -> list[Path]:
    return [] if transcript else [folder / f"{session}.jsonl" for folder in _history()]


def _parts(setup: Setup) -> list[Part]:
    # The Copilot harness and Copilot CLI run this folder's hooks too, and want a version.
    hooks = setup.folder(".github", Path.home() / ".copilot") / "hooks" / "memtui-vscode.json"
    events = {name: setup.handler(event, timeout=TIMEOUT) for name, event in EVENTS.items()}
    servers = setup.folder(".vscode", config_folder()) / "mcp.json"
    instructions = setup.folder(".github/instructions", config_folder() / "prompts")
    return [
        Hooks(hooks, events, needs={"version": 1}),
        setup.server(servers, ("servers",), type="stdio"),
        setup.rules_file(instructions / "memtui.instructions.md", 'applyTo: "**"'),
    ]


HOST = Host(
    "vscode",
    _parts,
    found_in=config_folder,
    reads_comments=True,
    todo=("Trust the MCP server memtui when VS Code asks. Its hooks are a preview feature.",),
    run_for_real=False,
    history=_history,
    session_files=_session_files,
)
