"""`semantic`: turns search by meaning on and off, and makes its vectors now."""

import sys
from argparse import Namespace
from dataclasses import asdict

from ...core.api import Memory
from ...core.errors import RefusedError
from ...core.files import typed_path
from ...core.text.display import plural
from . import display
from .context import opened
from .prompts import agreed, progress_bar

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
    plan = [
        f"This fetches the model {download.model} (Apache-2.0, {download.megabytes} MB)"
        f" from {download.hub}:",
        *(f"  {name}" for name in download.files),
        f"It is kept in {download.folder} and runs there. None of your data is sent.",
    ]
    if options.json:  # a download is never silent
        print(*plan, sep="\n", file=sys.stderr)
    if not agreed(options, plan, "Fetch it?", reversible=True):
        return False
    memory.semantic.turn_on()
    return True


def _show(memory: Memory, options: Namespace) -> None:
    if not memory.semantic.is_on:
        off = "Semantic recall is off. `memtui semantic on` adds search by meaning."
        display.result(options, {"on": False, "facts": 0, "events": 0, "waiting": 0}, off)
        return
    covered = memory.semantic.coverage()
    held = f"{plural(covered.facts, 'fact')} and {plural(covered.events, 'turn')}"
    lines = [f"Semantic recall is on, with vectors for {held}."]
    if covered.waiting:
        lines.append(
            f"{covered.waiting:,} more will be made in the background while agents work,"
            " or now by `memtui semantic index`."
        )
    display.result(options, {"on": True, **asdict(covered)}, *lines)
