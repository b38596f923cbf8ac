"""Completes a filter that is being typed: its name, or its value."""

import re

from ..store.database import Store
from ..store.index_labels import KIND, PROJECT, any_label
from ..store.projects import list_projects
from ..store.view import View
from ..text.terms import any_of
from .filters import KINDS
from .query import FILTERS, phrase_of

DATES = ("today", "yesterday", "7d", "30d", "this-week", "last-week", "last-month")
EDITS_READ = 200
MOST = 20
LAST_PIECE = re.compile(r'(?:^|(?<=\s))-?(?:([a-z]+):(?:[^\s",]*,)*)?([^\s":,]*)\Z', re.I | re.A)


def suggestions(store: Store, view: View, query: str) -> tuple[str, list[str]]:
    """Returns the part of the query that stays, and what could follow in place of the rest."""
    if not (piece := LAST_PIECE.search(query)):
        return query, []
    name, start = (piece[1] or "").lower(), piece[2].casefold()
    if name:
        values = _values(store, view, name, start)
    else:
        values = [f"{one}:" for one in FILTERS] if len(start) > 1 else []
    fitting = [value for value in values if value.casefold().startswith(start)]
    if name == "file":
        fitting += [value for value in values if start in value.casefold()]
    quoted = (f'"{value}"' if " " in value else value for value in dict.fromkeys(fitting))
    return query[: piece.start(2)], [value for value in quoted if value != piece[2]][:MOST]


def _values(store: Store, view: View, name: str, start: str) -> list[str]:
    if name == "agent":
        query = f"SELECT host FROM sessions s WHERE {view.sessions('s')} GROUP BY 1"
        return store.column(f"{query} ORDER BY count(*) DESC, 1")
    if name == "project":
        return [project.name for project in list_projects(store)]
    if name == "file":
        return _edited_files(store, view, start)
    return [*{"kind": KINDS, "since": DATES, "until": DATES}.get(name, ())]


def _edited_files(store: Store, view: View, start: str) -> list[str]:
    """Returns the latest edited files, as paths from their project's folder."""
    labels = any_label(KIND, ["edit"])
    labels += any_label(PROJECT, [] if view.project_id is None else [view.project_id])
    phrase = phrase_of(start)
    finished = phrase.rpartition(" ")[0] if start[-1:].isalnum() else phrase
    narrowing = [finished] if finished else []
    if not finished and len(phrase) > 1:  # the stemmer would spoil a longer start
        narrowing = [f"{phrase[:2]}*"]
    rows = store.db.execute(
        """SELECT e.text, p.path FROM event_index CROSS JOIN events e ON e.id = event_index.rowid
        CROSS JOIN sessions s ON s.id = e.session_id CROSS JOIN projects p ON p.id = s.project_id
        WHERE event_index MATCH ? ORDER BY event_index.rowid DESC LIMIT ?""",
        (" AND ".join((*labels, *(any_of([one], fts5=True) for one in narrowing))), EDITS_READ),
    )
    return [text.removeprefix(folder).replace("\\", "/").lstrip("/") for text, folder in rows]
