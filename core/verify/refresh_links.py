"""Keeps a project's links in step with its checkout. No fact changes, and no trust."""

import json
from dataclasses import replace
from pathlib import Path

from .. import clock
from ..capture.clean import safe_text
from ..store.database import Store
from ..store.links import Link, linkable_facts, replace_links, stored_links
from ..store.tombstones import Tombstones
from .extract_names import Name, depends_on, is_a_known_tool, names_in
from .locate import Locator


def relink(store: Store, project_id: int, root: Path) -> bool:
    """Updates a project's links, and returns whether any changed. It locks only to write."""
    facts, stored = linkable_facts(store, project_id), stored_links(store, project_id)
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
        # A fact may have been reworded or forgotten during the look.
        unchanged = {row[0] for row in {*facts} & {*linkable_facts(store, project_id)}}
        replace_links(store, removed, [link for link in added if link.fact_id in unchanged])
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
