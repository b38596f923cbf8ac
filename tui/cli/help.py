"""`commands` and `completion`."""

from argparse import Namespace

from .commands import COMMANDS
from .parser import build_parser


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
