"""Windsurf."""

import os
from pathlib import Path

from .base import Host, Part, Setup, agent_folder, first_present

RULES_CHARACTERS = 6000


def _folders() -> tuple[Path, Path]:
    """Cascade's, and that of Devin Local, which follows it."""
    return agent_folder("windsurf") / "windsurf", Path.home() / ".config" / "devin"


def _parts(setup: Setup) -> list[Part]:
    if setup.project:
        rules = setup.project / ".windsurf" / "rules" / "memtui.md"
        return [setup.rules_file(rules, "trigger: always_on")]
    cascade, devin = _folders()
    parts: list[Part] = [setup.shared_server(cascade / "mcp_config.json")]
    if os.path.isdir(devin):
        parts.append(setup.shared_server(devin / "config.json"))
    return [*parts, setup.rules_block(cascade / "memories" / "global_rules.md", RULES_CHARACTERS)]


HOST = Host("windsurf", _parts, found_in=lambda: first_present(*_folders()), run_for_real=False)
