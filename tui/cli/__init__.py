"""The `memtui` command. Only opening the app imports Textual."""

import io
import os
import sys
from collections.abc import Sequence

from ...core.errors import MemtuiError
from ...core.text import one_line, printable
from .parser import build_parser

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a legacy console can't show every character
    options = build_parser().parse_args(arguments)
    try:
        options.run(options)
        sys.stdout.flush()
    except MemtuiError as error:
        print(f"memtui: {printable(one_line(str(error)))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("memtui: interrupted. Nothing is lost: run it again to carry on.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
