"""Which facts went to which session. The schema itself notes which of them a reply cites."""

from dataclasses import dataclass

from .database import Store


@dataclass(frozen=True)
class Telling:
    fact_id: int
    session: str
    host: str
    via: str  # "brief", "recall" or "mcp"
    at: float
    cited_at: float | None = None


def record_tellings(store: Store, tellings: list[Telling]) -> None:
    """The first time counts. Being told renews nothing."""
    if not tellings:
        return
    with store.writing():
        store.db.executemany(
            "INSERT OR IGNORE INTO tellings VALUES"
            " (:fact_id, :session, :host, :via, :at, :cited_at)",
            map(vars, tellings),
        )


def tellings_of(store: Store, fact_id: int) -> list[Telling]:
    query = "SELECT * FROM tellings WHERE fact_id = ? ORDER BY at"
    return [Telling(**row) for row in store.db.execute(query, (fact_id,))]
