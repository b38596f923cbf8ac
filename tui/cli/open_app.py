"""The commands that open the app. Every import here is paid for before its first frame."""

import gc
from argparse import Namespace

from ...core.config.load import Config
from ...core.errors import MemtuiError
from ...core.store.database import Store, open_store
from ...core.store.projects import list_projects
from ...core.store.view import EVERYTHING, GLOBAL_ONLY, View
from ..places import Places
from .context import own_store, view_of
from .prompts import on_terminal


def open_app(options: Namespace) -> None:
    with own_store() as store:
        _require_terminal()
        outcome = _run_app(store, options, is_demo=False)
        from ...core.exporters.rules_file import refresh_published

        refresh_published(store)
    if outcome == "demo":
        demo(options)


def demo(options: Namespace) -> None:
    from ...core.demo import demo_home

    _require_terminal()
    with demo_home() as home, open_store(home, Config()) as store:
        _run_app(store, options, is_demo=True)


def _require_terminal() -> None:
    if not on_terminal():
        raise MemtuiError("The app needs a terminal. `memtui --help` lists commands for scripts.")


def starting_place(store: Store, options: Namespace) -> tuple[View, Places]:
    """A project that the command line names beats the one that was last in view."""
    working = view_of(store, options)
    if working == GLOBAL_ONLY and options.project:
        raise MemtuiError(f"memtui knows no project at {options.project}.")
    places = Places(store.home, working)
    if not (options.project or options.all) and (last := places.recall()):
        views = (EVERYTHING, GLOBAL_ONLY, *(View(project.id) for project in list_projects(store)))
        if View(last.project_id) in views:
            return View(last.project_id), places
    return EVERYTHING if working == GLOBAL_ONLY else working, places


def _run_app(store: Store, options: Namespace, is_demo: bool) -> str | None:
    gc.disable()  # starting makes many objects and little garbage; the app turns it on again
    from ..app import MemtuiApp

    view, places = (EVERYTHING, None) if is_demo else starting_place(store, options)
    app = MemtuiApp(store, view, is_demo, places)
    outcome = app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
    return outcome
