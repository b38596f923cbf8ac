"""The `memtui` command. Only opening the app imports Textual."""

import io
import os
import sys

from ...core.errors import MemtuiError
from ...core.text.display import one_line, printable

INTERRUPTED = 130
CARRY_ON = "interrupted. Nothing is lost: run it again to carry on."
SEARCHES = ("search", "recall")
QUOTE_IT = ". To search for that, put the whole query in quotes, or `--` before it."


def main(arguments: list[str] | None = None) -> int:
    """Runs one command, or opens the app, and returns the exit code."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from .agents import run_hook

        run_hook(*arguments[1:])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a legacy console can't show every character
    try:
        _run(arguments)
        sys.stdout.flush()
    except MemtuiError as error:
        print(f"memtui: {printable(one_line(str(error)))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        print(f"memtui: {str(stop) or CARRY_ON}", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _run(arguments: list[str]) -> None:
    from argparse import Namespace
    from contextlib import suppress

    from .access import require_access

    options = Namespace(project=None, all=False, command=None)
    if arguments:  # the app needn't wait for every command's parser to be built
        from .parser import build_parser

        parser = build_parser(arguments[0])
        words = _with_query_words(arguments)
        options, unknown = parser.parse_known_args(words)
        if unknown and options.command and options.command.name == words[0]:
            # argparse gives up on an optional word that follows a flag: `model read --all claude`.
            with suppress(TypeError):  # it can't mix them for `backup`, which has only one word
                unset = Namespace(project=None, all=False)
                options, unknown = options.parse_mixed(words[1:], unset)
        if unknown:
            advice = QUOTE_IT if arguments[0] in SEARCHES else ""
            parser.error(f"unrecognized arguments: {printable(' '.join(unknown))}{advice}")
    require_access(options)
    if options.command:
        options.command.handler(options)
    else:
        from .open_app import open_app

        open_app(options)


def _with_query_words(arguments: list[str]) -> list[str]:
    """Puts a space before a query's `-without`, so that the parser doesn't take it for a flag."""
    if arguments[0] not in SEARCHES:
        return arguments
    return [
        f" {word}" if word.startswith("-") and word[1:2] != "-" and word != "-h" else word
        for word in arguments
    ]
