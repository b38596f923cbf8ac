"""The commands that agents run: `hook` and `mcp`. A hook waits for each import here."""

from __future__ import annotations

from ...core.paths import Home
from ...hooks import entry

TYPE_CHECKING = False  # importing `typing` would slow the hook
if TYPE_CHECKING:
    from argparse import Namespace


def run_hook(*arguments: str) -> None:
    """Runs a hook without the parser, whose exit 2 for wrong usage would block a prompt."""
    home = Home.default()
    entry.main(str(home.data), str(home.settings), *arguments)


def hook(options: Namespace) -> None:
    run_hook(options.host, options.event or "")


def mcp(options: Namespace) -> None:
    from ...hooks.mcp.server import serve

    serve(Home.default(), options.project, options.all, options.http, options.host, options.port)
