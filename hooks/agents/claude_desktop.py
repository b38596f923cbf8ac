"""Claude Desktop. It has no rules file, so the MCP server's own instructions stand in."""

from pathlib import Path

from .base import Host, Part, Setup, app_folder


def _folder() -> Path:
    return app_folder("Claude")


def _parts(setup: Setup) -> list[Part]:
    return [] if setup.project else [setup.shared_server(_folder() / "claude_desktop_config.json")]


HOST = Host("claude-desktop", _parts, found_in=_folder, run_for_real=False)
