"""Windsurf."""

from pathlib import Path

from .base import (
    Host,
    Part,
    Setup,
    agent_folder,
    first_present,
    servers_for_the_user_only,
    shared_servers,
)

RULES_CHARACTERS = 6000


def _folders() -> tuple[Path, Path]:
    """Cascade's, and that of Devin Local, which follows it."""
    return agent_folder("windsurf") / "windsurf", Path.home() / ".config" / "devin"


def _parts(setup: Setup) -> list[Part]:
    if setup.project:
        rules = setup.project / ".windsurf" / "rules" / "memtui.md"
        return [setup.rules_file(rules, "trigger: always_on")]
    cascade, devin = _folders()
    return [
        *shared_servers(cascade / "mcp_config.json", devin / "config.json"),
        setup.rules_block(cascade / "memories" / "global_rules.md", RULES_CHARACTERS),
    ]


HOST = Host(
    "windsurf",
    _parts,
    found_in=lambda: first_present(*_folders()),
    project_todo=servers_for_the_user_only("windsurf"),
    run_for_real=False,
)
