"""Keeps a project's links in step with its checkout. No fact changes, and no trust."""

import json
from dataclasses import astuple, replace
from pathlib import Path

from .. import clock
from ..capture.clean import safe_text
from ..store.database import Store
from ..store.tombstones import Tombstones
from .extract_names import Name, depends_on, is_a_known_tool, names_in
from .links import COLUMNS, Link, select_links
from .locate import Locator

LIVE_FACTS = """SELECT id, text, paths FROM facts
    WHERE project_id = ? AND scope = 'project' AND status IN ('current', 'proposed')"""


def relink(store: Store, project_id: int, root: Path) -> bool:
    """Whether any link changed. The store is locked only to write the difference."""
    facts = store.tuples(LIVE_FACTS, (project_id,))
    condition = f"fact_id IN (SELECT id FROM ({LIVE_FACTS}))"
    stored = select_links(store, condition, (project_id,), "code_links")
    known = {(link.fact_id, link.name): link for link in stored}
    locator, tombstones = Locator(store, project_id, root), Tombstones(store)
    fresh = {
        link
        for fact_id, text, globs in facts
        for name in names_in(text, json.loads(globs))
        if (link := _look(locator, fact_id, text, name, known.get((fact_id, name.said))))
    }
    added = [link for link in fresh - {*stored} if _may_be_stored(link.path, tombstones)]
    removed = {*stored} - fresh
    if not (added or removed):
        return False
    with store.writing():
        store.db.executemany(
            "DELETE FROM code_links WHERE fact_id = ? AND kind = ? AND name = ?",
            [(link.fact_id, link.kind, link.name) for link in removed],
        )
        # A fact may have been reworded or forgotten during the look.
        unchanged = {row[0] for row in {*facts} & {*store.tuples(LIVE_FACTS, (project_id,))}}
        store.db.executemany(
            f"REPLACE INTO code_links ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [astuple(link) for link in added if link.fact_id in unchanged],
        )
    return True


def _look(locator: Locator, fact_id: int, text: str, name: Name, last: Link | None) -> Link | None:
    if place := locator.find(name, last):
        if name.plain and not last and not is_a_known_tool(name.said, text):
            return None
        seen_in = locator.tree.git.head or (last.seen_in if last else "")
        return Link(fact_id, place.kind, name.said, place.path, place.line, place.renamed, seen_in)
    if last is None or not locator.is_gone(last):
        return last
    if not depends_on(text, name.said):
        return None
    # The commits so far held no rename of it, so the next look need not read them again.
    seen_in = locator.tree.git.head or last.seen_in
    return replace(last, seen_in=seen_in, gone_at=last.gone_at or clock.now())


def _may_be_stored(path: str, tombstones: Tombstones) -> bool:
    return safe_text(path) == path == tombstones.blanked(path, 0)
