"""The vaults that we have written, so that `forget` and `lint` can find them."""

from pathlib import Path

from .database import Store


def list_vaults(store: Store) -> list[Path]:
    return [Path(path) for (path,) in store.tuples("SELECT path FROM vaults WHERE listed")]


def add_vault(store: Store, root: Path, token: str) -> None:
    """One that was moved brings along what it owed in its old place."""
    row = {"path": str(root), "token": token}
    query = "SELECT 1 FROM vaults WHERE path = :path AND token = :token AND listed"
    if not store.db.execute(query, row).fetchone():
        store.db.execute(
            """INSERT INTO vaults (path, token, owes_erasure) VALUES (:path, :token,
                (SELECT coalesce(max(owes_erasure), 0) FROM vaults WHERE token = :token))
            ON CONFLICT (path) DO UPDATE SET token = excluded.token, listed = 1""",
            row,
        )


def unlist_vault(store: Store, root: Path) -> None:
    """Its token stays, since the folder may turn up again."""
    store.db.execute("UPDATE vaults SET listed = 0 WHERE path = ?", (str(root),))


def is_our_token(store: Store, token: str) -> bool:
    return bool(store.tuples("SELECT 1 FROM vaults WHERE token = ?", (token,)))


def promise_erasures(store: Store) -> None:
    store.db.execute("UPDATE vaults SET owes_erasure = 1")


def owes_erasure(store: Store, root: Path) -> bool:
    return bool(store.tuples("SELECT 1 FROM vaults WHERE path = ? AND owes_erasure", (str(root),)))


def erasure_done(store: Store, root: Path) -> None:
    store.db.execute("UPDATE vaults SET owes_erasure = 0 WHERE path = ?", (str(root),))
