"""The parser, and the commands that describe it: `commands` and `completion`."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from textwrap import wrap
from typing import Any

from .commands import COMMANDS
from .declare import PROJECT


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
    PROJECT.add_to(parser)
    parser.set_defaults(project=None, all=False, command=None)
    subparsers = parser.add_subparsers(metavar="COMMAND", prog="memtui", help=SUPPRESS)
    every = [command for group in COMMANDS.values() for command in group]
    for command in [one for one in every if one.name == first_word] or every:
        own = subparsers.add_parser(command.name, help=command.help, description=f"{command.help}.")
        own.set_defaults(command=command, default_of=own.get_default, usage_error=own.error)
        own.set_defaults(parse_mixed=own.parse_known_intermixed_args)
        for argument in command.arguments:
            argument.add_to(own)
    return parser


def commands(_: Namespace) -> None:
    for group, members in COMMANDS.items():
        print(f"{group}:", *(f"  {one.name:<10} {one.help}" for one in members), "", sep="\n")
    print("`memtui COMMAND --help` gives a command's flags.")


def completion(options: Namespace) -> None:
    import shtab

    parser = build_parser()
    parsers = [parser]
    for each in parsers:
        for action in each._actions:
            if isinstance(action.choices, dict):
                action.help = "a command"  # hidden from --help, which groups them itself
                parsers += action.choices.values()
            elif action.metavar in ("DIR", "FOLDER", "VAULT"):
                vars(action)["complete"] = shtab.DIRECTORY
            elif action.metavar in ("PATH", "FILE"):
                vars(action)["complete"] = shtab.FILE
    print(shtab.complete(parser, options.shell))


def _overview() -> str:
    """Lists the commands by name alone, so that the whole help fits a screen of 80 by 24."""
    margin = max(map(len, COMMANDS)) + 2
    lines = []
    for group, commands in COMMANDS.items():
        rows = wrap(" ".join(command.name for command in commands), 79 - margin)
        lines += [f"{'' if n else group:<{margin}}{row}" for n, row in enumerate(rows)]
    lines.append("`memtui commands` says what each does; `memtui COMMAND --help` gives its flags.")
    return "\n".join(lines)
