"""Keeps a project's stack facts in step with its checkout, and checks the others against it."""

import hashlib
from pathlib import Path

from .. import clock
from ..errors import RefusedError
from ..files import write_atomically
from ..repo.branches import is_on_main_line
from ..repo.manifests import signature
from ..stack.survey import survey
from ..store.database import Store
from ..store.view import View
from .stack_report import Report

__all__ = ["Report", "analyze_if_changed", "verify_stack"]


def analyze_if_changed(store: Store, project_id: int, root: str | Path) -> Report | None:
    """For the worker. None if capture is off, or no manifest or fact has changed today."""
    note = store.home.data / "analyzed" / str(project_id)
    files = (signature(Path(root)), is_on_main_line(root), clock.today())
    if note.is_file() and note.read_bytes() == _mark(store, project_id, files):
        return None
    from ..curate.remember import require_capture  # slow: it loads the resolver

    try:
        require_capture(store, project_id, str(root))
    except RefusedError:
        return None
    report = verify_stack(store, project_id, root)
    write_atomically(note, _mark(store, project_id, files))
    return report


def _mark(store: Store, project_id: int, files: object) -> bytes:
    """With what is borne out, since `analyze` in another worktree may have changed that."""
    query = f"""SELECT id, text, status, scope, id IN (SELECT fact_id FROM confirmations)
        FROM facts f WHERE {View(project_id).facts("f")}"""
    return hashlib.sha256(repr((files, store.tuples(query))).encode()).hexdigest().encode()


def verify_stack(store: Store, project_id: int, root: str | Path) -> Report:
    """Learns the checkout's choices, renews what it bears out, and disputes what it contradicts."""
    from .stack_reconciler import Weighing  # slow: it loads the resolver

    seen = survey(root, store.config.excludes_below(Path(root)))
    is_main = is_on_main_line(root)
    with store.writing():
        return Weighing(store, project_id, Path(root), seen, is_main).run()
