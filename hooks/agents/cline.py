"""Cline."""

import os
from pathlib import Path

from . import vscode
from .base import Host, Part, Setup, agent_folder, first_present, relocated


def _folders() -> tuple[Path, Path]:
    """Its own, and that of older versions of its extension."""
    older = vscode.config_folder() / "globalStorage" / "saoudrizwan.claude-dev"
    return relocated("CLINE_DATA_DIR", agent_folder("cline") / "data"), older


def _parts(setup: Setup) -> list[Part]:
    if setup.project:
        rules = setup.project / ".clinerules"  # once a file, now a folder
        is_file = os.path.isfile(rules)
        return [setup.rules_block(rules) if is_file else setup.rules_file(rules / "memtui.md")]
    own, older = (data / "settings" / "cline_mcp_settings.json" for data in _folders())
    return [
        *map(setup.shared_server, [own, older] if os.path.isdir(older.parent) else [own]),
        setup.rules_file(agent_folder("cline") / "rules" / "memtui.md"),
    ]


HOST = Host("cline", _parts, found_in=lambda: first_present(*_folders()), run_for_real=False)
