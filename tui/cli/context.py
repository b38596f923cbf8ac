"""Opens memory for a command, and reads the ids that its arguments name."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from ...core.api import EVERYTHING, Home, Memory
from ...core.errors import NotFoundError
from ...core.model import Fact
from ...core.text.display import printable
from ...hooks.memory import local_caller, open_memory


def warn(problem: str) -> None:
    print(f"memtui: {printable(problem)}", file=sys.stderr)


def opened(options: Namespace, ignore_settings: bool = False) -> Memory:
    """Opens memory as `--project` and `--all` say."""
    caller, view = local_caller(options.project or "", warn), EVERYTHING if options.all else None
    memory = open_memory(Home.default(), caller, view, ignore_settings)
    if not ignore_settings and memory.capture.follows_a_loss():
        warn("the store was lost, and this is a new one. See `memtui status`.")
    return memory


@contextmanager
def opened_as_of(options: Namespace, searchable: bool = False) -> Iterator[Memory]:
    """Opens memory, or with `--as-of`, memory as it stood then."""
    with opened(options) as memory:
        if options.as_of is None:
            yield memory
            return
        from ..format.history import dated

        with memory.as_of(options.as_of, searchable=searchable) as past:
            if past.moment and not options.json:
                print(f"Memory as of {dated(past.moment)}:", file=sys.stderr)
            yield past


def whole_unless_named(memory: Memory, options: Namespace) -> Memory:
    """For the commands that cover every project unless `--project` names one."""
    return memory if options.project else memory.within(EVERYTHING)


def number(text: str, noun: str) -> int:
    digits = text.strip("[]").lstrip("#m")  # agents know fact 12 as [m12]
    if not (digits.isascii() and digits.isdigit() and len(digits) < 18):
        raise NotFoundError(f"There is no {noun} {text}. Its id is a number, such as 12.")
    return int(digits)


def fact_named(memory: Memory, text: str) -> Fact:
    return memory.facts.get(number(text, "fact"))
