"""Builds the parser from the commands, with the flags that they share."""

from argparse import (
    SUPPRESS,
    Action,
    ArgumentParser,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Callable
from importlib import import_module
from keyword import iskeyword
from textwrap import wrap
from typing import Any

from .arguments import add_arguments, count
from .commands import GROUPS, LISTS, MODULES, WRITERS


class Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to import

        print(f"memtui {version('memtui')}")
        parser.exit()


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="memtui",
        usage="memtui [COMMAND] [--project DIR | --all] [--json] ...",
        description="Browse and curate your AI coding agents' memory. No command opens the app.",
        epilog=_overview(),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    _add_project_flags(parser)
    parser.set_defaults(run=_runner("open_app", "open_app"), project=None, all=False, command="")
    subparsers = parser.add_subparsers(metavar="COMMAND", prog="memtui", help=SUPPRESS)
    commands = {}
    for group, summaries in GROUPS.items():
        for name, summary in summaries.items():
            command = subparsers.add_parser(name, help=summary, description=f"{summary}.")
            commands[name] = command
            run = _runner(MODULES.get(name, MODULES[group]), name)
            command.set_defaults(run=run, command=name, default_of=command.get_default)
            if name in ("demo", "hook", *GROUPS["Get help"]):
                continue
            _add_project_flags(command)
            if name != "mcp":
                command.add_argument("--json", action="store_true", help="print one JSON value")
            if name in WRITERS:
                command.add_argument("-y", "--yes", action="store_true", help="never ask")
            if name in LISTS:
                command.add_argument(
                    "--limit", type=count, default=LISTS[name], metavar="N", help="at most N rows"
                )
    add_arguments(commands)
    return parser


def _add_project_flags(parser: ArgumentParser) -> None:
    flags = parser.add_mutually_exclusive_group()
    flags.add_argument(
        "--project", metavar="DIR", default=SUPPRESS, help="this project, not the working folder's"
    )
    flags.add_argument("--all", action="store_true", default=SUPPRESS, help="every project")


def _overview() -> str:
    """Names only, so that the whole help fits a screen of 80 by 24."""
    margin = max(map(len, GROUPS)) + 2
    lines = []
    for group, names in GROUPS.items():
        rows = wrap(" ".join(names), 79 - margin)
        lines += [f"{'' if n else group:<{margin}}{row}" for n, row in enumerate(rows)]
    lines.append("`memtui commands` says what each does; `memtui COMMAND --help` gives its flags.")
    return "\n".join(lines)


def _runner(module: str, function: str) -> Callable[[Namespace], None]:
    """Imports a command only when it runs."""
    function += "_" * iskeyword(function)
    return lambda options: getattr(import_module(f".{module}", __package__), function)(options)
