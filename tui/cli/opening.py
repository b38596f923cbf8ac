"""The commands that open the app. Every import here is paid for before its first frame."""

import gc
from argparse import Namespace

from ...core.config import Config
from ...core.errors import MemtuiError
from ...core.store.database import Store, open_store
from ...core.store.view import EVERYTHING, GLOBAL_ONLY
from .asking import on_terminal
from .context import own_store, view_of


def open_app(options: Namespace) -> None:
    with own_store() as store:
        _require_terminal()
        outcome = _run_app(store, options, is_demo=False)
        from ...hooks.publish import refresh_published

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


def _run_app(store: Store, options: Namespace, is_demo: bool) -> str | None:
    gc.disable()  # starting makes many objects and little garbage; the app turns it on again
    from ..app import MemtuiApp

    view = EVERYTHING if is_demo else view_of(store, options)
    if view == GLOBAL_ONLY and options.project:
        raise MemtuiError(f"memtui knows no project at {options.project}.")
    app = MemtuiApp(store, EVERYTHING if view == GLOBAL_ONLY else view, is_demo=is_demo)
    outcome = app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
    return outcome
