"""`hook`. `main` runs it without the parser, whose exit 2 for wrong usage would block a prompt."""

from argparse import Namespace

from ...core.paths import Home
from ...hooks import entry


def run_hook(*arguments: str) -> None:
    home = Home.default()
    entry.main(str(home.data), str(home.settings), *arguments)


def hook(options: Namespace) -> None:
    run_hook(options.host, options.event or "")
