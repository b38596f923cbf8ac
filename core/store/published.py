"""The rules files that we have written, so that they can be kept current and taken away."""

from dataclasses import dataclass

from .database import Store


@dataclass(frozen=True)
class Published:
    path: str
    mode: str
    project_id: int | None
    max_tokens: int
    min_trust: float


def list_published(store: Store) -> list[Published]:
    return [Published(**row) for row in store.db.execute("SELECT * FROM published")]


def add_published(store: Store, published: Published) -> None:
    store.insert("published", vars(published), "REPLACE")


def remove_published(store: Store, path: str) -> None:
    store.db.execute("DELETE FROM published WHERE path = ?", (path,))


def last_action(store: Store) -> int:
    """Returns a number that grows with each change to memory, whoever makes it."""
    return int(store.value("SELECT coalesce(max(id), 0) FROM actions"))
