"""Claude Code."""

from pathlib import Path

from ...core.repo.git_files import find_repository
from ..settings_files.document import read_settings
from .base import (
    ROLE,
    TIMEOUT,
    Hooks,
    Host,
    Json,
    OneShot,
    Part,
    Server,
    Setup,
    agent_folder,
    group,
    model_flag,
    our_plugins,
    relocated,
    server_entry,
    skills,
)

EVENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "SubagentStop": "stop",
    "SessionEnd": "stop",
}


def _history() -> list[Path]:
    return [agent_folder("claude") / "projects"]


def _session_files(session: str, transcript: Path | None) -> list[Path]:
    found = (
        [transcript] if transcript else agent_folder("claude").glob(f"projects/*/{session}.jsonl")
    )
    return [path for main in found for path in (main, main.parent / session / "subagents")]


def _scope(project: Path | None) -> tuple[str, ...]:
    """The keys of a project's servers in the user's file. `.mcp.json` would be committed."""
    if not project:
        return ()
    repository = find_repository(str(project))
    return ("projects", Path(repository.root if repository else project).as_posix())


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(".claude")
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


def _one_shot(folder: Path, model: str) -> OneShot:
    """Runs it bare. Not with `--bare`, which ignores a subscription's sign-in."""
    alone = ["--safe-mode", "--no-session-persistence", "--strict-mcp-config", "--tools", ""]
    return OneShot(["-p", *alone, "--system-prompt", ROLE, *model_flag(model)])


def _settings() -> Json:
    return read_settings(agent_folder("claude") / "settings.json")


HOST = Host(
    "claude",
    _parts,
    history=_history,
    session_files=_session_files,
    in_terminal=True,
    resume="claude --resume {}",
    one_shot=_one_shot,
    has_plugin=lambda: True in our_plugins(_settings().get("enabledPlugins")),
    disables_all_hooks=lambda: _settings().get("disableAllHooks") is True,
)
