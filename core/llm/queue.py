"""Which sessions the model has yet to read, and which of those are worth a call now."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from .. import clock
from ..config.model import ModelSettings
from ..repo.folder_patterns import covers
from ..repo.folders import normalise
from ..store.database import Store
from ..store.view import EVERYTHING, View
from .calls import usage

QUIET_SECONDS = 600
PROMPTS_IN_A_BATCH = 12  # a session that goes on is read once this many have gathered
STUBBORN = 3  # failures, after which a session gets one try a day


@dataclass(frozen=True)
class Waiting:
    session_id: int
    native_id: str
    ended_at: float
    read_to: int  # an event's id
    failures: int


def waiting(store: Store, settings: ModelSettings, view: View = EVERYTHING) -> list[Waiting]:
    """The newest first, but one that failed goes behind the others."""

    @cache
    def may_send(folder: str, project: str, scripted: bool) -> bool:
        here = store.config.for_folder(folder, project)
        barred = covers(settings.exclude, folder, normalise(folder), project)
        return here.sync and not barred and (here.trust_scripted or not scripted)

    rows = store.db.execute(
        f"""SELECT s.id, native_id, ended_at, coalesce(event_id, 0) AS read_to,
            coalesce(failures, 0) AS failed, folder, p.path, scripted
        FROM sessions s JOIN projects p ON p.id = s.project_id
        LEFT JOIN model_progress ON session_id = s.id
        WHERE parent_id IS NULL AND NOT archived AND ended_at >= ? AND {view.sessions("s")}
            AND read_to < (SELECT id FROM events e WHERE e.session_id = s.id AND kind != 'title'
                ORDER BY at DESC, id DESC LIMIT 1)
        ORDER BY failed, ended_at DESC""",
        (settings.since,),
    )
    return [Waiting(*row[:5]) for row in rows.fetchall() if may_send(*row[5:])]


def due(store: Store, settings: ModelSettings, closed: Collection[str] = ()) -> list[Waiting]:
    """What the background may read now. `closed` names sessions whose agent has just quit."""
    used, now = usage(store), clock.now()
    if not settings.is_on or used.calls_today >= settings.daily_calls or now < used.retry_at:
        return []
    return [
        session
        for session in waiting(store, settings)
        if session.failures < STUBBORN or not used.faults_today
        if session.native_id in closed
        or now - session.ended_at >= QUIET_SECONDS
        or _unread_prompts(store, session) >= PROMPTS_IN_A_BATCH
    ]


def _unread_prompts(store: Store, session: Waiting) -> int:
    query = "SELECT count(*) FROM events WHERE session_id = ? AND id > ? AND kind = 'prompt'"
    return int(store.db.execute(query, (session.session_id, session.read_to)).fetchone()[0])


def note_progress(store: Store, session_id: int, read_to: int, failures: int = 0) -> None:
    """The session may have been forgotten meanwhile."""
    store.db.execute(
        "REPLACE INTO model_progress SELECT id, ?, ? FROM sessions WHERE id = ?",
        (read_to, failures, session_id),
    )
