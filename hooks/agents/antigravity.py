"""Antigravity."""

from pathlib import Path

from .base import Host, Part, Setup, first_present


def _folder() -> Path:
    names = ("config", "antigravity", "antigravity-cli", "antigravity-ide")
    return first_present(*(Path.home() / ".gemini" / name for name in names))


def _parts(setup: Setup) -> list[Part]:
    folder = setup.folder(".agents", Path.home() / ".gemini" / "config")
    return [
        setup.shared_server(folder / "mcp_config.json"),
        setup.rules_file(folder / "rules" / "memtui.md", "trigger: always_on")
        if setup.project
        else setup.rules_block(folder.parent / "GEMINI.md"),
    ]


HOST = Host("antigravity", _parts, found_in=_folder, run_for_real=False)
