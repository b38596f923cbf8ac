"""Gemini CLI."""

import json
from fnmatch import fnmatchcase
from pathlib import Path

from ..settings_files.document import read_settings
from ..settings_files.keys import find
from .base import SERVER, TIMEOUT, Hooks, Host, Json, OneShot, Part, Setup, agent_folder

EVENTS = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "AfterAgent": "stop",
    "SessionEnd": "stop",
    "PreCompress": "compact",
}


def _history() -> list[Path]:
    return sorted(agent_folder("gemini").glob("tmp/*/chats"))


def _session_files(session: str, transcript: Path | None) -> list[Path]:
    # On resume the payload names a stub, so the real file is looked for even beside one.
    return [
        path
        for chats in ([transcript.parent] if transcript else _history())
        for path in (*sorted(chats.glob(f"session-*-{session[:8]}.json*")), chats / session)
    ]


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(".gemini")
    events: dict[str, Json] = {
        name: {"hooks": [setup.handler(event, name=SERVER, timeout=TIMEOUT * 1000)]}
        for name, event in EVENTS.items()
    }
    # The automatic trigger fires before every model call, whether or not anything is compressed.
    events["PreCompress"] = {"matcher": "manual", **events["PreCompress"]}
    settings = folder / "settings.json"
    return [Hooks(settings, events), setup.server(settings), *setup.skills(folder)]


def _one_shot(folder: Path, role: str) -> OneShot:
    """Runs it in a trusted folder, whose settings alone can switch off its tools and hooks."""
    # With no tool it sends an empty list, which Google refuses. This one lists what the call itself
    # started, which is nothing.
    tools = {"core": ["list_background_processes"]}
    off = {"hooksConfig": {"enabled": False}, "tools": tools, "skills": {"enabled": False}}
    alone = ["--extensions", "none", "--allowed-mcp-server-names", "none"]
    return OneShot(
        [*alone, "--prompt", "Answer with the JSON object."],
        {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_SYSTEM_MD": str(folder / "system.md")},
        {".gemini/settings.json": json.dumps(off), "system.md": role},
        lambda: _chats_in(folder),
    )


def _chats_in(folder: Path) -> list[Path]:
    marks = agent_folder("gemini").glob(f"tmp/{folder.name}*/.project_root")
    roots = {mark.parent: Path(mark.read_text("utf-8", "replace").strip()) for mark in marks}
    return [place / "chats" for place, root in roots.items() if root.resolve() == folder.resolve()]


def _has_plugin() -> bool:
    """Whether the extension is there, and the last rule that fits the home has no `!` for off."""
    extensions = agent_folder("gemini") / "extensions"
    rules = find(read_settings(extensions / "extension-enablement.json"), SERVER, "overrides")
    patterns, home = map(str, rules if isinstance(rules, list) else ()), Path.home().as_posix()
    fitting = [rule for rule in patterns if fnmatchcase(f"/{home.strip('/')}/", rule.lstrip("!"))]
    return (extensions / SERVER).is_dir() and not (fitting and fitting[-1].startswith("!"))


HOST = Host(
    "gemini",
    _parts,
    reads_comments=True,
    project_todo=("Trust this folder when Gemini CLI asks.",),
    history=_history,
    future_history=lambda: [agent_folder("gemini") / "tmp"],  # a folder for each project
    session_files=_session_files,
    id_in_path=8,
    in_terminal=True,
    resume="gemini --resume {}",
    one_shot=_one_shot,
    has_plugin=_has_plugin,
)
