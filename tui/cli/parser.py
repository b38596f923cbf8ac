"""Builds the parser from the commands, with the flags that they share."""

from argparse import SUPPRESS, Action, ArgumentParser, RawDescriptionHelpFormatter
from textwrap import wrap
from typing import Any

from .commands import COMMANDS
from .declare import Command, count


class Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to import

        print(f"memtui {version('memtui')}")
        parser.exit()


def build_parser(first_word: str = "") -> ArgumentParser:
    """Builds the parser of every command, or more quickly, of the one that `first_word` names."""
    parser = ArgumentParser(
        prog="memtui",
        usage="memtui [COMMAND] [--project DIR | --all] [--json] ...",
        description="Browse and curate your AI coding agents' memory. No command opens the app.",
        epilog=_overview(),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=Version, nargs=0, help="show the version and exit")
    _add_project_flags(parser)
    parser.set_defaults(project=None, all=False, command=None)
    subparsers = parser.add_subparsers(metavar="COMMAND", prog="memtui", help=SUPPRESS)
    every = [command for group in COMMANDS.values() for command in group]
    for command in [one for one in every if one.name == first_word] or every:
        own = subparsers.add_parser(command.name, help=command.help, description=f"{command.help}.")
        own.set_defaults(command=command, default_of=own.get_default, usage_error=own.error)
        _add_shared_flags(own, command)
        command.add_arguments(own)
    return parser


def _add_shared_flags(parser: ArgumentParser, command: Command) -> None:
    if command.per_project:
        _add_project_flags(parser)
    if command.per_project and command.json:
        parser.add_argument("--json", action="store_true", help="print one JSON value")
    if command.writes:
        parser.add_argument("-y", "--yes", action="store_true", help="never ask")
    if command.lists:
        parser.add_argument(
            "--limit", type=count, default=command.limit, metavar="N", help="at most N rows"
        )


def _add_project_flags(parser: ArgumentParser) -> None:
    flags = parser.add_mutually_exclusive_group()
    flags.add_argument(
        "--project", metavar="DIR", default=SUPPRESS, help="this project, not the working folder's"
    )
    flags.add_argument("--all", action="store_true", default=SUPPRESS, help="every project")


def _overview() -> str:
    """Lists the commands by name alone, so that the whole help fits a screen of 80 by 24."""
    margin = max(map(len, COMMANDS)) + 2
    lines = []
    for group, commands in COMMANDS.items():
        rows = wrap(" ".join(command.name for command in commands), 79 - margin)
        lines += [f"{'' if n else group:<{margin}}{row}" for n, row in enumerate(rows)]
    lines.append("`memtui commands` says what each does; `memtui COMMAND --help` gives its flags.")
    return "\n".join(lines)
