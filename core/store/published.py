"""The rules files and vaults that we have written, so they can be kept current and taken away."""

from dataclasses import dataclass
from pathlib import Path

from .database import Store


@dataclass(frozen=True)
class Published:
    path: str
    mode: str
    project_id: int | None
    max_tokens: int
    min_trust: float


def list_published(store: Store) -> list[Published]:
    return [Published(**row) for row in store.execute("SELECT * FROM published")]


def add_published(store: Store, published: Published) -> None:
    store.insert("published", vars(published), "REPLACE")


def remove_published(store: Store, path: str) -> None:
    store.execute("DELETE FROM published WHERE path = ?", (path,))


def last_action(store: Store) -> int:
    """Returns a number that grows with each change to memory, whoever makes it."""
    return int(store.value("SELECT coalesce(max(id), 0) FROM actions"))


def list_vaults(store: Store) -> list[Path]:
    return [Path(path) for path in store.column("SELECT path FROM vaults WHERE listed")]


def add_vault(store: Store, root: Path, token: str) -> None:
    """Lists a vault. One that was moved still owes any erasure from its old place."""
    row = {"path": str(root), "token": token}
    query = "SELECT 1 FROM vaults WHERE path = :path AND token = :token AND listed"
    if not store.exists(query, row):
        store.execute(
            """INSERT INTO vaults (path, token, owes_erasure) VALUES (:path, :token,
                (SELECT coalesce(max(owes_erasure), 0) FROM vaults WHERE token = :token))
            ON CONFLICT (path) DO UPDATE SET token = excluded.token, listed = 1""",
            row,
        )


def unlist_vault(store: Store, root: Path) -> None:
    """Stops looking for a vault. Its token stays, since the folder may turn up again."""
    store.execute("UPDATE vaults SET listed = 0 WHERE path = ?", (str(root),))


def is_our_token(store: Store, token: str) -> bool:
    return store.exists("SELECT 1 FROM vaults WHERE token = ?", (token,))


def mark_erasures_pending(store: Store) -> None:
    """Notes that a `forget` has yet to reach each vault."""
    store.execute("UPDATE vaults SET owes_erasure = 1")


def is_erasure_pending(store: Store, root: Path) -> bool:
    return store.exists("SELECT 1 FROM vaults WHERE path = ? AND owes_erasure", (str(root),))


def erasure_done(store: Store, root: Path) -> None:
    store.execute("UPDATE vaults SET owes_erasure = 0 WHERE path = ?", (str(root),))
