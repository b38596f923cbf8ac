"""The edits and commands that may have written a file's lines, and the receipts that lack one."""

from dataclasses import dataclass

from .database import IN_LIST, Store
from .events import withdrawn
from .file_lines import FROM_A_LINE, KnownFile


@dataclass(frozen=True)
class Mention:
    """An event that names a file which may hold rules."""

    id: int
    kind: str
    at: float
    text: str
    session_id: int
    host: str
    session: str  # the agent's own id
    subagent: str
    folder: str


@dataclass(frozen=True)
class Uncredited:
    receipt_id: int
    quote: str
    at: float  # when its file was last written, as of the first look that found it


def last_event_id(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM events"))


def mentions(store: Store, project_id: int | None, after: int, since: float = 0) -> list[Mention]:
    """Returns those stored after an id, in sessions that went on after a time. The latest first."""
    sessions = "sessions s CROSS JOIN events e"
    rows = store.tuples(
        f"""SELECT e.id, kind, at, text, s.id, host, native_id, subagent, folder
        FROM {"events e CROSS JOIN sessions s" if after else sessions}
        WHERE s.id = session_id AND e.id > ? AND ended_at >= ? AND coalesce(project_id = ?, 1)
            AND kind IN ('edit', 'command') AND (instr(text, '.md') OR instr(text, 'rules'))
            AND NOT {withdrawn("e")} ORDER BY at DESC""",
        (after, since, project_id),
    )
    return [Mention(*row) for row in rows]


def edits_since(store: Store, project_id: int, since: float) -> list[tuple[str, str]]:
    """Returns the session's folder and the file of each edit in a project since then."""
    query = """SELECT DISTINCT folder, text FROM sessions s CROSS JOIN events ON session_id = s.id
        WHERE project_id = ?1 AND ended_at >= ?2 AND kind = 'edit' AND at >= ?2"""
    return store.tuples(query, (project_id, since))


def uncredited(store: Store, file: KnownFile) -> list[Uncredited]:
    query = f"""SELECT DISTINCT r.id, quote, at FROM receipts r
        WHERE source = ? AND {FROM_A_LINE} AND session_id IS NULL
            AND (fact_id, quote) IN (SELECT fact_id, quote FROM file_lines WHERE file_id = ?)"""
    return [Uncredited(*row) for row in store.tuples(query, (file.path, file.id))]


def credit(store: Store, line: Uncredited, event: Mention) -> None:
    """Ties a line's receipt to an event. Its speaker and its authority stay the file's."""
    store.execute(
        """UPDATE OR IGNORE receipts SET session_id = :session, event_id = :event, agent = :host
        WHERE id = :id AND EXISTS (SELECT 1 FROM events WHERE id = :event)""",
        {"session": event.session_id, "event": event.id, "host": event.host, "id": line.receipt_id},
    )


def note_credited(store: Store, file_ids: list[int], event_id: int) -> None:
    with store.writing():
        query = f"UPDATE followed_files SET credited_to = ? WHERE id {IN_LIST}"
        store.execute(query, (event_id, file_ids))
