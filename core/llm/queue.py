"""Which sessions the model has yet to read, and which of those are worth a call now."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from .. import clock
from ..config.model import ModelSettings
from ..repo.folder_patterns import covers
from ..repo.folders import normalise
from ..store.database import Store
from ..store.events import count_prompts_after
from ..store.model_calls import unread_sessions, usage
from ..store.pauses import Pause, pauses_in_force
from ..store.view import EVERYTHING, View

QUIET_SECONDS = 600
PROMPTS_IN_A_BATCH = 12  # a session that goes on is read once this many have gathered
STUBBORN = 3  # failures, after which a session goes last, and gets one try a day


@dataclass(frozen=True)
class Waiting:
    session_id: int
    native_id: str
    host: str
    project_id: int
    ended_at: float
    read_to: int  # an event's id
    last_event: int
    failures: int


def waiting(
    store: Store, settings: ModelSettings, view: View = EVERYTHING, first: int | None = None
) -> list[Waiting]:
    """Returns the unread sessions that may be sent, in the order in which to read them.

    The project `first` leads, and then those that were worked on last. A project's sessions go in
    order of time, so that a later decision meets the one that it replaces.
    """

    @cache
    def may_send(folder: str, project: str, scripted: bool) -> bool:
        here = store.config.for_folder(folder, project)
        barred = covers(settings.exclude, folder, normalise(folder), project)
        return here.sync and not barred and (here.trust_scripted or not scripted)

    pauses = pauses_in_force(store)

    def is_paused(project_id: int, native_id: str) -> bool:
        covering = (Pause(p, s) for p in (None, project_id) for s in (None, native_id))
        return bool(pauses) and not pauses.isdisjoint(covering)

    columns = (
        "id",
        "native_id",
        "host",
        "project_id",
        "ended_at",
        "read_to",
        "last_event",
        "failed",
    )
    queue = [
        Waiting(*(row[name] for name in columns))
        for row in unread_sessions(store, view, settings.since)
        if may_send(row["folder"], row["path"], row["scripted"])
        if not is_paused(row["project_id"], row["native_id"])
    ]
    latest = {session.project_id: session.ended_at for session in queue}

    def place(session: Waiting) -> tuple[bool, bool, float, int]:
        project = session.project_id
        return session.failures >= STUBBORN, project != first, -latest[project], project

    return sorted(queue, key=place)


def due(store: Store, settings: ModelSettings, closed: Collection[str] = ()) -> list[Waiting]:
    """Returns what the background may read now. `closed` names sessions that just ended."""
    used, now = usage(store), clock.now()
    if not settings.is_on or used.calls_today >= settings.daily_calls or now < used.retry_at:
        return []
    return [
        session
        for session in waiting(store, settings)
        if session.failures < STUBBORN or not used.faults_today
        if session.native_id in closed
        or now - session.ended_at >= QUIET_SECONDS
        or count_prompts_after(store, session.session_id, session.read_to) >= PROMPTS_IN_A_BATCH
    ]
