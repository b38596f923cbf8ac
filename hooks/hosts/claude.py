"""Claude Code."""

from pathlib import Path

from ...core.capture.repository import find_repository
from .base import TIMEOUT, Hooks, Host, Part, Server, Setup, group, relocated, server_entry, skills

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


def _scope(project: Path | None) -> tuple[str, ...]:
    """The user's file lists private servers by repository. `.mcp.json` would be committed."""
    if not project:
        return ()
    repository = find_repository(str(project))
    return ("projects", Path(repository.root if repository else project).as_posix())


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(config_folder(), ".claude")
    settings = folder / ("settings.local.json" if setup.project else "settings.json")
    # Other agents run these hooks too and may ignore `args`, so only Windows gets them: there the
    # shell is Git Bash or PowerShell, and no command line suits both.
    events = {
        name: group(setup.handler(event, takes_args=True, timeout=TIMEOUT))
        for name, event in EVENTS.items()
    }
    return [
        Hooks(settings, events),
        Server(
            relocated("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json",
            server_entry(type="stdio", alwaysLoad=True),
            (*_scope(setup.project), "mcpServers"),
        ),
        *skills(folder),
    ]


HOST = Host("claude", "Claude Code", config_folder, _parts, _history, _session_files)
