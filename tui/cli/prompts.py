"""Asks before a plan is carried out, and shows its progress."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ...core.api import Progress
from ...core.errors import RefusedError
from . import display
from .context import SHOWN_BAR, on_terminal

YES = ("y", "yes")
UNCHANGED = "Nothing was changed."


def may_ask(options: Namespace) -> bool:
    """Whether someone is there to answer, and no flag says not to ask."""
    return on_terminal() and not (options.yes or options.json)


def answer_to(question: str) -> str:
    """Asks, and returns the answer in lower case. The end of the input is a "no"."""
    try:
        return input(question).strip().lower()
    except EOFError:
        return "no"


def agreed(
    options: Namespace, plan: Sequence[str], question: str, reversible: bool = False
) -> bool:
    """Shows a plan, and returns whether to carry it out. An empty question means nothing to do.

    What can't be undone needs a yes, typed or given as `--yes`.
    """
    if plan and not options.json:
        display.say("\n".join(plan))
    if getattr(options, "dry_run", False) or not question:
        return False
    if options.yes:
        return True
    if not may_ask(options):
        if reversible:
            return True
        raise RefusedError("This can't be undone, and there is no one to ask. Add --yes.")
    answer = answer_to(f"{question} [{'Y/n' if reversible else 'y/N'}] ")
    if answer in YES or (reversible and not answer):
        return True
    display.say(UNCHANGED)
    return False


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Yields the function to report progress to. The bar is drawn only on a terminal."""
    with labelled_progress(label) as progress:
        yield lambda done, total: progress(done, total, label)


@contextmanager
def labelled_progress(first_label: str) -> Iterator[Callable[[int, int, str], None]]:
    """Does the same for a bar whose label changes."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(first_label, total=None)

        def show(done: int, total: int, label: str) -> None:
            bar.update(task, completed=done, total=total, description=label)

        token = SHOWN_BAR.set(show)
        try:
            yield show
        finally:
            SHOWN_BAR.reset(token)


@contextmanager
def download_bar() -> Iterator[Progress]:
    """Does the same for bytes, with their speed and the time that is left."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich import progress as parts
    from rich.console import Console

    columns = parts.DownloadColumn(), parts.TransferSpeedColumn(), parts.TimeRemainingColumn()
    console = Console(stderr=True)
    with parts.Progress(
        "Downloading", parts.BarColumn(), *columns, console=console, transient=True
    ) as bar:
        task = bar.add_task("", total=None, visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=True)
