"""The sessions and the facts that a file bears on."""

import json

from ..store.archive_file import archive_path, edited_files
from ..store.database import Store
from ..store.index_labels import KIND, PROJECT, any_label, label
from ..store.summaries import LATEST_EDITS, MOST_FILES
from ..text.terms import any_of, index_text
from .query import phrase_of
from .spelling import events_with


def sessions_editing(store: Store, paths: list[str], projects: list[int], edits: int) -> list[int]:
    """Ids, the latest first: from at most so many `edits`, and from the archived sessions."""
    phrases = [phrase_of(path) for path in paths]
    # As part of a phrase, `src` or `py` would cost the index a pass over much of the store.
    rarest = (sorted(p.split(), key=lambda word: events_with(store, word))[:2] for p in phrases)
    named = " OR ".join(f"({' AND '.join(any_of([w], fts5=True) for w in two)})" for two in rarest)
    rows = store.db.execute(
        """SELECT session_id, text FROM event_index CROSS JOIN events e ON e.id = event_index.rowid
        WHERE event_index MATCH ? ORDER BY event_index.rowid DESC LIMIT ?""",
        (
            " AND ".join((f"({named})", f'"{label(KIND, "edit")}"', *any_label(PROJECT, projects))),
            edits,
        ),
    ).fetchall()
    archived = _archived_edits(store, projects)
    terms = {text: f" {index_text(text)} " for text in {text for _, text in (*rows, *archived)}}
    wanted = {text for text, held in terms.items() if any(f" {p} " in held for p in phrases)}
    found = [*dict.fromkeys(session for session, text in (*rows, *archived) if text in wanted)]
    if not archived:
        return found
    query = """SELECT id FROM sessions WHERE id IN (SELECT value FROM json_each(?))
        ORDER BY ended_at DESC, id DESC"""
    return [session_id for (session_id,) in store.tuples(query, (json.dumps(found),))]


def _archived_edits(store: Store, projects: list[int]) -> list[tuple[int, str]]:
    """Sessions and their files. A summary names them all, unless the session was a long one."""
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
    """Ids of the facts whose paths cover one of these files."""

    def covers(glob: str, file: str) -> bool:
        pieces = [piece for piece in glob.removeprefix("./").split("*") if piece.strip("/")]
        named = bool(pieces) and all(piece in f"{file}/" for piece in pieces)
        return named or glob.endswith(f"/{file}")

    chosen = "1" if among is None else f"id IN ({','.join(map(str, among))})"
    query = f"SELECT id, paths FROM facts WHERE paths != '[]' AND {chosen}"
    rows = store.db.execute(query) if files else ()
    return [
        fact_id
        for fact_id, globs in rows
        if any(covers(glob, file) for glob in json.loads(globs) for file in files)
    ]
