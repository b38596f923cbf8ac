"""Gemini CLI."""

from pathlib import Path

from .base import TIMEOUT, Hooks, Host, Part, Server, Setup, group, relocated, server_entry, skills

EVENTS = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "AfterAgent": "stop",
    "SessionEnd": "stop",
    "PreCompress": "compact",
}
# The automatic trigger fires before every model call, whether or not anything is compressed.
FILTERS = {"PreCompress": {"matcher": "manual"}}


def config_folder() -> Path:
    return relocated("GEMINI_CLI_HOME", Path.home()) / ".gemini"


def _history() -> list[Path]:
    return sorted(config_folder().glob("tmp/*/chats"))


def _session_files(session: str, transcript: Path | None) -> list[Path]:
    # On resume the payload names a stub, so the real file is looked for even beside one.
    return [
        path
        for chats in ([transcript.parent] if transcript else _history())
        for path in (*sorted(chats.glob(f"session-*-{session[:8]}.json*")), chats / session)
    ]


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(config_folder(), ".gemini")
    events = {
        name: group(
            setup.handler(event, name="memtui", timeout=TIMEOUT * 1000), **FILTERS.get(name, {})
        )
        for name, event in EVENTS.items()
    }
    settings = folder / "settings.json"
    return [Hooks(settings, events), Server(settings, server_entry()), *skills(folder)]


HOST = Host(
    "gemini",
    "Gemini CLI",
    config_folder,
    _parts,
    _history,
    _session_files,
    reads_comments=True,
    project_todo=("Trust this folder when Gemini CLI asks.",),
)
