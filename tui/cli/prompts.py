"""Showing a plan before it is carried out, and its progress while it is."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ...core.errors import RefusedError
from . import display


def on_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def agreed(
    options: Namespace, plan: Sequence[str], question: str, reversible: bool = False
) -> bool:
    """With no question there is nothing to do. What can't be undone needs a yes from someone."""
    if not options.json:
        display.say("\n".join(plan))
    if options.dry_run or not question:
        return False
    if options.yes:
        return True
    if options.json or not on_terminal():
        if reversible:
            return True
        raise RefusedError("This can't be undone, and there is no one to ask. Add --yes.")
    try:
        answer = input(f"{question} [{'Y/n' if reversible else 'y/N'}] ").strip().lower()
    except EOFError:
        answer = "no"
    if answer in ("y", "yes") or (reversible and not answer):
        return True
    display.say("Nothing was changed.")
    return False


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
