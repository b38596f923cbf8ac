"""`semantic`: turns the local models on and off, and does their waiting work now."""

import sys
from argparse import Namespace
from dataclasses import asdict

from ...core.api import Memory
from ...core.errors import MemtuiError, RefusedError
from ...core.files import typed_path
from ...core.model import PERSON
from ...core.text.display import plural, printable
from ..format import words
from ..format.local_models import CANCELLED, PURPOSE, download_rows, judge_state
from . import display
from .context import opened
from .prompts import agreed, download_bar, progress_bar

FIRST_SECONDS = 20  # enough for the facts; a long history is left to the background


def semantic(options: Namespace) -> None:
    if options.folder and options.action != "on":
        raise RefusedError("A folder goes with `memtui semantic on`.")
    with opened(options) as memory:
        if options.action == "on" and not _on(memory, options):
            return
        if options.action == "off":
            memory.semantic.turn_off()
        elif options.action:
            _catch_up(memory, FIRST_SECONDS if options.action == "on" else None)
        _show(memory, options)


def _on(memory: Memory, options: Namespace) -> bool:
    if options.folder:
        memory.semantic.turn_on(typed_path(options.folder))
        return True
    download = memory.semantic.plan_download()
    if download.files:
        rows = download_rows(download)
        plan = [PURPOSE, "", *(f"{name:<10}{row}" for name, row in rows.items())]
        if options.json:  # a download is never silent
            print(*map(printable, plan), sep="\n", file=sys.stderr)
        if not agreed(options, plan, "Fetch them?", reversible=True):
            return False
        sys.stdout.flush()
    try:
        with download_bar() as progress:
            memory.semantic.turn_on(progress=progress)
    except KeyboardInterrupt:  # unlike other work, it doesn't carry on the next time
        raise KeyboardInterrupt(CANCELLED) from None
    return True


def _catch_up(memory: Memory, seconds: float | None) -> None:
    """Judges first, or making vectors would start the background on the same facts."""
    fault = None
    try:
        with progress_bar("Comparing facts") as progress:
            memory.semantic.judge(progress)
    except MemtuiError as error:  # search needn't go without its vectors for that
        fault = error
    with progress_bar("Making vectors") as progress:
        memory.semantic.index(seconds, progress)
    if fault:
        raise fault


def _show(memory: Memory, options: Namespace) -> None:
    models = memory.semantic
    judge = {"judge": models.has_judge, "unjudged": models.count_unjudged()}
    if not models.is_on:
        off = "The local models are off. `memtui semantic on` turns them on."
        display.result(options, {"on": False, "facts": 0, "events": 0, "waiting": 0, **judge}, off)
        return
    covered = models.coverage()
    held = f"{plural(covered.facts, 'fact')} and {plural(covered.events, 'turn')}"
    lines = [f"Semantic recall is on, with vectors for {held}."]
    if covered.waiting:
        lines.append(
            f"{covered.waiting:,} more will be made in the background while agents work,"
            " or now by `memtui semantic index`."
        )
    lines.append(judge_state(memory))
    may_tell = options.action and memory.actor == PERSON and not options.json
    while may_tell and (done := memory.capture.clean_up_news()):
        lines.append(words.clean_up_news(done))
    display.result(options, {"on": True, **asdict(covered), **judge}, *lines)
