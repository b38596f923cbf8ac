"""The commands that open the app. Every import here is paid for before its first frame."""

import gc
from argparse import Namespace
from dataclasses import replace

from ...core.api import EVERYTHING, GLOBAL_ONLY, Memory, View
from ...core.errors import MemtuiError
from ...hooks.memory import demo_memory
from ..places import SavedPlaces
from .context import on_terminal, opened


def open_app(options: Namespace) -> None:
    with opened(options) as memory:
        _require_terminal()
        memory.caller = replace(memory.caller, judging=None)  # no key waits for the judge
        places = go_to_starting_place(memory)
        try:
            outcome = _run_app(memory, places)
        finally:
            memory.refresh_published()  # no key waited for the vault
    if outcome == "demo":
        demo(options)


def demo(_: Namespace) -> None:
    _require_terminal()
    with demo_memory() as memory:
        _run_app(memory, None, is_demo=True)


def _require_terminal() -> None:
    if not on_terminal():
        raise MemtuiError("The app needs a terminal. `memtui --help` lists commands for scripts.")


def go_to_starting_place(memory: Memory) -> SavedPlaces:
    """Sets the view. A project that the command line names beats the one that was last in view."""
    memory.require_named_project()
    working = memory.view
    places = SavedPlaces(memory.home, working)
    last = None if memory.caller.project or working == EVERYTHING else places.recall()
    views = (EVERYTHING, GLOBAL_ONLY, *(View(p.id) for p in memory.projects.list())) if last else ()
    if last and View(last.project_id) in views:
        memory.view = View(last.project_id)
    else:
        memory.view = EVERYTHING if working == GLOBAL_ONLY else working
    return places


def _run_app(memory: Memory, places: SavedPlaces | None, is_demo: bool = False) -> str | None:
    gc.disable()  # starting makes many objects and little garbage; the app turns it on again
    from ..app import MemtuiApp

    app = MemtuiApp(memory, is_demo, places)
    outcome = app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
    return outcome
