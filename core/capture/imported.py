"""Another system's copy of a session stands in only until the agent's own transcript is read."""

from ..store.indexes import EventWriter


def drop_imported_log(writer: EventWriter, session_id: int) -> None:
    """Its turns have other ids than the transcript's, so they would all show twice."""
    query = "UPDATE sessions SET imported_from = NULL WHERE id = ? AND imported_from IS NOT NULL"
    if writer.db.execute(query, (session_id,)).rowcount:
        query = "SELECT id FROM events WHERE session_id = ?"
        for (event_id,) in writer.db.execute(query, (session_id,)).fetchall():
            writer.remove(event_id)
