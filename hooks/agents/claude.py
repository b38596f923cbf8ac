"""Claude Code."""

from pathlib import Path

from ...core.repo.git_files import find_repository
from ..settings_files.document import read_settings
from .base import TIMEOUT, Hooks, Host, OneShot, Part, Setup, agent_folder, our_plugins, relocated

EVENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "SubagentStop": "stop",
    "SessionEnd": "stop",
}


def _projects() -> Path:
    return agent_folder("claude") / "projects"


def _session_files(session: str, transcript: Path | None) -> list[Path]:
    found = [transcript] if transcript else _projects().glob(f"*/{session}.jsonl")
    return [path for main in found for path in (main, main.parent / session / "subagents")]


def _server_keys(project: Path | None) -> tuple[str, ...]:
    """Where servers go in the user's file. A project's `.mcp.json` would be committed."""
    if not project:
        return ("mcpServers",)
    repository = find_repository(str(project))
    return ("projects", Path(repository.root if repository else project).as_posix(), "mcpServers")


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(".claude")
    settings = folder / ("settings.local.json" if setup.project else "settings.json")
    # Other agents run these hooks too and may ignore `args`, so only Windows gets them: there the
    # shell is Git Bash or PowerShell, and no command line suits both.
    events = {
        name: {"hooks": [setup.handler(event, takes_args=True, timeout=TIMEOUT)]}
        for name, event in EVENTS.items()
    }
    servers = relocated("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    server = setup.server(servers, _server_keys(setup.project), type="stdio", alwaysLoad=True)
    return [Hooks(settings, events), server, *setup.skills(folder)]


def _one_shot(folder: Path, role: str) -> OneShot:
    """Runs it bare. Not with `--bare`, which ignores a subscription's sign-in."""
    alone = ["--safe-mode", "--no-session-persistence", "--strict-mcp-config", "--tools", ""]
    return OneShot(["-p", *alone, "--system-prompt", role])


def _setting(name: str) -> object:
    return read_settings(agent_folder("claude") / "settings.json").get(name)


HOST = Host(
    "claude",
    _parts,
    history=lambda: [_projects()],
    session_files=_session_files,
    in_terminal=True,
    resume="claude --resume {}",
    one_shot=_one_shot,
    has_plugin=lambda: True in our_plugins(_setting("enabledPlugins")),
    disables_all_hooks=lambda: _setting("disableAllHooks") is True,
)
