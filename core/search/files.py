"""Finds the sessions that edited a file, and the facts that apply to it."""

import json

from ..recall.facts import glob_covers
from ..store.archive_file import archive_path, edited_files
from ..store.database import IN_LIST, Store
from ..store.indexes import KIND, PROJECT, any_label
from ..store.sessions import LATEST_EDITS, MOST_FILES
from ..text.terms import any_of, index_text
from .query import phrase_of
from .spelling import events_with, newest_events


def sessions_editing(store: Store, paths: list[str], projects: list[int], edits: int) -> list[int]:
    """Returns the ids of the sessions that edited any of these paths, the latest first.

    It reads at most so many `edits`, and the archived sessions.
    """
    phrases = [phrase_of(path) for path in paths]
    # As part of a phrase, `src` or `py` would cost the index a pass over much of the store.
    rarest = (sorted(p.split(), key=lambda word: events_with(store, word))[:2] for p in phrases)
    named = " OR ".join(f"({' AND '.join(any_of([w], fts5=True) for w in two)})" for two in rarest)
    parts = [f"({named})", *any_label(KIND, ["edit"]), *any_label(PROJECT, projects)]
    rows = store.tuples(newest_events("session_id, text", edits), (" AND ".join(parts),))
    archived = _archived_edits(store, projects)
    terms = {text: f" {index_text(text)} " for text in {text for _, text in (*rows, *archived)}}
    wanted = {text for text, held in terms.items() if any(f" {p} " in held for p in phrases)}
    found = [*dict.fromkeys(session for session, text in (*rows, *archived) if text in wanted)]
    if not archived:
        return found
    query = f"SELECT id FROM sessions WHERE id {IN_LIST} ORDER BY ended_at DESC, id DESC"
    return store.column(query, (json.dumps(found),))


def _archived_edits(store: Store, projects: list[int]) -> list[tuple[int, str]]:
    """Returns (session id, file) pairs. A summary names all files, unless the session was long."""
    among = f"project_id IN ({', '.join(map(str, projects))})" if projects else "1"
    edits = []
    for session_id, host, name, events, summed_up in store.tuples(
        f"""SELECT id, host, native_id, archived, coalesce(files, '[]') FROM sessions
        LEFT JOIN summaries ON session_id = id WHERE archived AND {among}"""
    ):
        files = {*json.loads(summed_up)}
        if len(files) >= MOST_FILES or events > LATEST_EDITS:
            files |= edited_files(archive_path(store.home, host, name))
        edits += [(session_id, file) for file in files]
    return edits


def facts_about(store: Store, files: list[str], among: list[int] | None = None) -> list[int]:
    """Returns the ids of the facts whose paths cover one of these files."""

    def covers(glob: str, file: str) -> bool:
        return glob_covers(glob, f"{file}/") or glob.endswith(f"/{file}")

    chosen = "1" if among is None else f"id IN ({','.join(map(str, among))})"
    query = f"SELECT id, paths FROM facts WHERE paths != '[]' AND {chosen}"
    rows = store.db.execute(query) if files else ()
    return [
        fact_id
        for fact_id, globs in rows
        if any(covers(glob, file) for glob in json.loads(globs) for file in files)
    ]
