"""The agents that get the MCP server and their rules file, and whose sessions aren't captured."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from . import vscode
from .base import (
    Host,
    Part,
    Server,
    Setup,
    app_folder,
    relocated,
    shared_server_entry,
)
from .rules import rules_block, rules_file

WINDSURF_RULES_CHARACTERS = 6000


def _first_present(*folders: Path) -> Path:
    return next(filter(os.path.isdir, folders), folders[0])


def _servers(usual: Path, *in_other_editions: Path) -> list[Part]:
    files = [usual, *(file for file in in_other_editions if os.path.isdir(file.parent))]
    return [Server(file, shared_server_entry()) for file in files]


def _windsurf_folders() -> tuple[Path, Path]:
    """Cascade's, and that of Devin Local, which follows it."""
    return Path.home() / ".codeium" / "windsurf", Path.home() / ".config" / "devin"


def _windsurf(setup: Setup) -> list[Part]:
    if setup.project:
        rules = setup.project / ".windsurf" / "rules" / "memtui.md"
        return [rules_file(setup, rules, "trigger: always_on")]
    cascade, devin = _windsurf_folders()
    return [
        *_servers(cascade / "mcp_config.json", devin / "config.json"),
        rules_block(setup, cascade / "memories" / "global_rules.md", WINDSURF_RULES_CHARACTERS),
    ]


def _cline_folders() -> tuple[Path, Path]:
    """Its own, and that of older versions of its extension."""
    older = vscode.config_folder() / "globalStorage" / "saoudrizwan.claude-dev"
    return relocated("CLINE_DATA_DIR", Path.home() / ".cline" / "data"), older


def _cline(setup: Setup) -> list[Part]:
    if setup.project:
        rules = setup.project / ".clinerules"  # once a file, now a folder
        is_file = os.path.isfile(rules)
        return [rules_block(setup, rules) if is_file else rules_file(setup, rules / "memtui.md")]
    return [
        *_servers(*(data / "settings" / "cline_mcp_settings.json" for data in _cline_folders())),
        rules_file(setup, Path.home() / ".cline" / "rules" / "memtui.md"),
    ]


def _claude_desktop(setup: Setup) -> list[Part]:
    """It has no rules file. The server's own instructions stand in."""
    return [] if setup.project else _servers(app_folder("Claude") / "claude_desktop_config.json")


def _antigravity_folder() -> Path:
    names = ("config", "antigravity", "antigravity-cli", "antigravity-ide")
    return _first_present(*(Path.home() / ".gemini" / name for name in names))


def _antigravity(setup: Setup) -> list[Part]:
    folder = setup.folder(Path.home() / ".gemini" / "config", ".agents")
    return [
        *_servers(folder / "mcp_config.json"),
        rules_file(setup, folder / "rules" / "memtui.md", "trigger: always_on")
        if setup.project
        else rules_block(setup, folder.parent / "GEMINI.md"),
    ]


def _qoder_folder() -> Path:
    return Path.home() / ".qoder"


def _qoder(setup: Setup) -> list[Part]:
    folder = setup.folder(_qoder_folder(), ".qoder")
    return [
        *_servers(folder / "settings.json"),
        rules_file(setup, folder / "rules" / "memtui.md", "trigger: always_on"),
    ]


def _hermes_folder() -> Path:
    return relocated("HERMES_HOME", Path.home() / ".hermes")


def _hermes(setup: Setup) -> list[Part]:
    """`SOUL.md` is all that it reads in every project. One of ours would replace its identity."""
    if setup.project:
        return []
    soul = _hermes_folder() / "SOUL.md"
    has_soul = os.path.isfile(soul) and os.path.getsize(soul)
    return [
        Server(_hermes_folder() / "config.yaml", shared_server_entry(), ("mcp_servers",)),
        *([rules_block(setup, soul)] if has_soul else []),
    ]


def _host(
    name: str,
    title: str,
    folder: Callable[[], Path],
    parts: Callable[[Setup], Sequence[Part]],
    rules_alone_in_a_project: bool = False,
) -> Host:
    todo = f"{title} takes MCP servers only for the user: run `memtui install {name}` as well."
    project_todo = (todo,) * rules_alone_in_a_project
    return Host(name, title, folder, parts, project_todo=project_todo, run_for_real=False)


HOSTS = (
    _host("windsurf", "Windsurf", lambda: _first_present(*_windsurf_folders()), _windsurf, True),
    _host("cline", "Cline", lambda: _first_present(*_cline_folders()), _cline, True),
    _host("claude-desktop", "Claude Desktop", lambda: app_folder("Claude"), _claude_desktop),
    _host("antigravity", "Antigravity", _antigravity_folder, _antigravity),
    _host("qoder", "Qoder", _qoder_folder, _qoder),
    _host("hermes", "Hermes", _hermes_folder, _hermes),
)
