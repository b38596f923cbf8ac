"""Which facts went to which session. The schema itself notes which of them a reply cites."""

from collections.abc import Sequence
from dataclasses import dataclass

from .database import IN_LIST, Store


@dataclass(frozen=True)
class Telling:
    fact_id: int
    session: str
    host: str
    via: str  # "brief", "recall" or "mcp"
    at: float
    cited_at: float | None = None


@dataclass(frozen=True)
class Reached:
    """A telling, and where it can be read. A session may be told and never be captured."""

    telling: Telling
    session_id: int | None  # a sub-agent's, if the citing reply is
    title: str
    reply_id: int | None  # the first reply that cited the fact, unless it is archived


def record_tellings(store: Store, tellings: list[Telling]) -> None:
    """Stores that facts were told. Only the first time counts, and it renews nothing."""
    if not tellings:
        return
    with store.writing():
        for telling in tellings:
            store.insert("tellings", vars(telling), "INSERT OR IGNORE")


def count_tellings(store: Store, fact_id: int) -> int:
    return int(store.value("SELECT count(*) FROM tellings WHERE fact_id = ?", (fact_id,)))


def tellings_to(store: Store, session: str) -> list[Telling]:
    query = "SELECT * FROM tellings WHERE session = ? ORDER BY at, fact_id"
    return [Telling(**row) for row in store.execute(query, (session,))]


def sessions_reached(store: Store, fact_id: int, most: int = -1) -> list[Reached]:
    """Returns the sessions that were told a fact: those that cited it first, then the latest."""
    query = "SELECT * FROM tellings WHERE fact_id = ? ORDER BY cited_at IS NULL, at DESC LIMIT ?"
    rows = store.execute(query, (fact_id, most)).fetchall()
    return [_locate(store, Telling(**row)) for row in rows]


def _locate(store: Store, telling: Telling) -> Reached:
    session_id, title = store.execute(
        """SELECT id, coalesce(title, opening, 'Untitled') FROM sessions
        WHERE native_id = ? AND subagent = ''""",
        (telling.session,),
    ).fetchone() or (None, "")
    session_id, reply_id = citing_reply(store, telling) or (session_id, None)
    return Reached(telling, session_id, title, reply_id)


def citing_reply(store: Store, telling: Telling) -> tuple[int, int] | None:
    """Returns the session's id and the event's id of the reply that cited a fact."""
    if telling.cited_at is None:
        return None
    found = store.execute(
        """SELECT s.id, e.id FROM sessions s CROSS JOIN events e ON e.session_id = s.id
        WHERE native_id = ? AND e.at = ? AND kind = 'reply' AND instr(text, 'm' || ?)""",
        (telling.session, telling.cited_at, telling.fact_id),
    ).fetchone()
    return (found[0], found[1]) if found else None


def latest_agent(store: Store, project_id: int, among: Sequence[str]) -> str:
    """Returns the agent `among` these that last worked in a project, or else the first."""
    query = f"""SELECT host FROM sessions WHERE project_id = ? AND host {IN_LIST}
        ORDER BY started_at DESC LIMIT 1"""
    return str(store.value(query, (project_id, [*among])) or among[0])
