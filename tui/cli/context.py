"""Opens memory for a command, as its flags say."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace

from ...core.api import EVERYTHING, Memory
from ...core.errors import MemtuiError
from ...core.paths import Home
from ...core.text.display import printable
from ...hooks.memory import local_caller, open_memory

# The progress bar on show, which takes how much is done, how much there is, and a label.
SHOWN_BAR: ContextVar[Callable[[int, int, str], None] | None] = ContextVar("bar", default=None)


def _show_judging(done: int, total: int) -> None:
    if bar := SHOWN_BAR.get():
        bar(done, total, "Comparing")


def warn(problem: str) -> None:
    print(f"memtui: {printable(problem)}", file=sys.stderr)


@contextmanager
def opened(options: Namespace, ignore_settings: bool = False) -> Iterator[Memory]:
    """Opens memory as `--project` and `--all` say."""
    caller, view = local_caller(options.project or "", warn), EVERYTHING if options.all else None
    caller = replace(caller, judging=_show_judging)
    with open_memory(Home.default(), caller, view, ignore_settings) as memory:
        if not ignore_settings and memory.capture.replaces_lost_store():
            warn("the store was lost, and this is a new one. See `memtui status`.")
        yield memory
        if sys.stderr.isatty():  # a script would swallow the news
            _tell_of_clean_ups(memory)


def _tell_of_clean_ups(memory: Memory) -> None:
    """Says once what was done to memory in the background."""
    with suppress(MemtuiError):  # the store is busy or closed, or an agent is asking
        while done := memory.capture.clean_up_news():
            from ..format import words

            warn(words.clean_up_news(done))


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
    """Returns memory with every project in view, unless `--project` names one."""
    return memory if options.project else memory.within(EVERYTHING)


def on_terminal() -> bool:
    """Whether a person is there to answer."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())
