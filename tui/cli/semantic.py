"""Turning semantic recall on and off, and making its vectors now."""

import sys
from argparse import Namespace
from dataclasses import asdict

from ...core.errors import RefusedError
from ...core.search.semantic import setup
from ...core.search.semantic.files import folder_of, is_on
from ...core.search.semantic.vectors import coverage, embed_missing
from ...core.store.database import Store
from ...core.text.display import plural
from ..typed_path import typed_path
from . import display, json_output
from .context import own_store
from .prompts import agreed, progress_bar

FIRST_SECONDS = 20  # enough for the facts; a long history is left to the background


def semantic(options: Namespace) -> None:
    if options.folder and options.action != "on":
        raise RefusedError("A folder goes with `memtui semantic on`.")
    with own_store() as store:
        if options.action == "on" and not _on(store, options):
            return
        if options.action == "off":
            setup.turn_off(store)
        elif options.action == "index" and not is_on(store.home):
            raise RefusedError("Semantic recall is off. `memtui semantic on` turns it on.")
        elif options.action:
            with progress_bar("Making vectors") as progress:
                embed_missing(store, FIRST_SECONDS if options.action == "on" else None, progress)
        _show(store, options)


def _on(store: Store, options: Namespace) -> bool:
    if options.folder:
        setup.turn_on(store.home, typed_path(options.folder))
        return True
    setup.require_hub()
    plan = [
        f"This fetches the model {setup.REPOSITORY} (Apache-2.0, {setup.MEGABYTES} MB)"
        f" from {setup.hub_address()}:",
        *(f"  {name}" for name in setup.HUB_FILES),
        f"It is kept in {folder_of(store.home)} and runs there. None of your data is sent.",
    ]
    if options.json:  # a download is never silent
        print(*plan, sep="\n", file=sys.stderr)
    options.dry_run = False
    if not agreed(options, plan, "Fetch it?", reversible=True):
        return False
    setup.turn_on_from_hub(store.home)
    return True


def _show(store: Store, options: Namespace) -> None:
    covered = coverage(store) if is_on(store.home) else None
    if options.json:
        counts = asdict(covered) if covered else {"facts": 0, "events": 0, "waiting": 0}
        json_output.emit({"on": bool(covered), **counts})
    elif covered is None:
        display.say("Semantic recall is off. `memtui semantic on` adds search by meaning.")
    else:
        held = f"{plural(covered.facts, 'fact')} and {plural(covered.events, 'turn')}"
        display.say(f"Semantic recall is on, with vectors for {held}.")
        if covered.waiting:
            display.say(
                f"{covered.waiting:,} more will be made in the background while agents work,"
                " or now by `memtui semantic index`."
            )
