"""The row of `sessions` that captured events go into."""

from dataclasses import replace
from sqlite3 import Row

from ..model import EventKind
from ..store.database import Store, insert
from ..store.indexes import EventWriter, refiling
from ..store.project_identity import ensure_project, find_project, project_root
from ..store.sessions import PART
from ..text.display import one_line
from ..transcripts.base import Origin
from ..transcripts.fields import digest
from .clean import safe_text

AN_AGENT = "an agent"  # where a session that one handed in was imported from


class SessionRows:
    def __init__(self, store: Store, writer: EventWriter) -> None:
        self.store, self.writer = store, writer

    def main(self, host: str, origin: Origin) -> Row | None:
        query = "SELECT * FROM sessions WHERE (native_id, host, subagent) = (?, ?, '')"
        row: Row | None = self.store.db.execute(query, (safe_text(origin.session), host)).fetchone()
        return row

    def part_name(self, host: str, origin: Origin) -> str:
        """What is added to its id if the session began in another project than it is now in."""
        main = self.main(host, origin)
        if not main or main["imported_from"] or not origin.folder:
            return ""
        if main["folder"] in ("", origin.folder):
            return ""
        project = find_project(self.store, origin.folder)
        if project and project.id == main["project_id"]:
            return ""
        return PART + digest(project.path if project else project_root(origin.folder))[:6]

    def unsettle_stand_in(self, host: str, origin: Origin) -> None:
        """The real transcript says anew where the session ran and what it is called."""
        self.store.db.execute(
            "UPDATE sessions SET folder = '', title = NULL"
            " WHERE (native_id, host, subagent, imported_from) = (?, ?, ?, ?)",
            (safe_text(origin.session), host, safe_text(origin.subagent), AN_AGENT),
        )

    def ensure(self, host: str, origin: Origin, at: float) -> tuple[int, int]:
        """Its id and its project's. A sub-agent works for its parent's project wherever it runs."""
        store = self.store
        name = (safe_text(origin.session), host, safe_text(origin.subagent))
        known = store.db.execute(
            "SELECT id, project_id, folder FROM sessions"
            " WHERE (native_id, host, subagent) = (?, ?, ?)",
            name,
        ).fetchone()
        if known and (known["folder"] or not origin.folder):
            return known["id"], known["project_id"]
        parent_id = None
        if name[2]:
            parent_id, project_id = self.ensure(host, replace(origin, subagent=""), at)
        else:
            project_id = ensure_project(store, origin.folder).id
        place = (
            project_id,
            origin.folder,
            one_line(safe_text(origin.branch), 200),
            origin.scripted,
        )
        if not known:
            session_id = insert(
                store.db,
                """INSERT INTO sessions (native_id, host, subagent, parent_id, project_id, folder,
                    branch, scripted, opened_at, started_at, ended_at)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                (*name, parent_id, *place, origin.opened_at, at, at),
            )
            return session_id, project_id
        # A folder that comes late changes the session's project.
        self.writer.catch_up()
        earlier = store.tuples("SELECT id FROM events WHERE session_id = ?", (known["id"],))
        with refiling(store, [event_id for (event_id,) in earlier]):
            store.db.execute(
                "UPDATE sessions SET (project_id, folder, branch, scripted) = (?, ?, ?, ?)"
                " WHERE id = ?",
                (*place, known["id"]),
            )
        return known["id"], project_id

    def prompt_kind(self, session_id: int, scripted: bool, trusted: bool) -> EventKind:
        """What later reads a prompt goes by its session's mark, so the two must agree.

        A prompt that the mark would pass off as the person's is stored as a task.
        """
        db = self.store.db
        query = "SELECT scripted, archived FROM sessions WHERE id = ?"
        marked, archived = db.execute(query, (session_id,)).fetchone()
        if marked == scripted or (archived and marked):
            return EventKind.PROMPT
        query = "SELECT id FROM events WHERE session_id = ? AND kind = 'prompt'"
        earlier = [event_id for (event_id,) in db.execute(query, (session_id,))]
        if scripted and (earlier or archived):
            return EventKind.PROMPT if trusted else EventKind.TASK
        if earlier and not trusted:  # the person takes over from a script
            self.writer.catch_up()
            with refiling(self.store, earlier):
                query = "UPDATE events SET kind = 'task' WHERE session_id = ? AND kind = 'prompt'"
                db.execute(query, (session_id,))
        db.execute("UPDATE sessions SET scripted = ? WHERE id = ?", (scripted, session_id))
        return EventKind.PROMPT
