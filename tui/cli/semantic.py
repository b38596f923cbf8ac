"""`semantic`: turns the local models on and off, and makes its vectors now."""

import sys
from argparse import Namespace
from dataclasses import asdict

from ...core.api import Memory
from ...core.errors import RefusedError
from ...core.files import typed_path
from ...core.text.display import plural, printable
from ..format.local_models import CANCELLED, PURPOSE, download_rows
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
            with progress_bar("Making vectors") as progress:
                memory.semantic.index(FIRST_SECONDS if options.action == "on" else None, progress)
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


def _show(memory: Memory, options: Namespace) -> None:
    if not memory.semantic.is_on:
        off = "The local models are off. `memtui semantic on` turns them on."
        state = {"on": False, "judge": False, "facts": 0, "events": 0, "waiting": 0}
        display.result(options, state, off)
        return
    covered = memory.semantic.coverage()
    held = f"{plural(covered.facts, 'fact')} and {plural(covered.events, 'turn')}"
    lines = [f"Semantic recall is on, with vectors for {held}."]
    if covered.waiting:
        lines.append(
            f"{covered.waiting:,} more will be made in the background while agents work,"
            " or now by `memtui semantic index`."
        )
    if has_judge := memory.semantic.has_judge:
        lines.append("The judge is on, and finds conflicts by meaning.")
    else:
        lines.append("The judge, which finds conflicts, is off. `memtui semantic on` adds it.")
    display.result(options, {"on": True, "judge": has_judge, **asdict(covered)}, *lines)
