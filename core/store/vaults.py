"""The vaults that we have written, so that `forget` and `lint` can find them."""

from pathlib import Path

from .database import Store


def list_vaults(store: Store) -> list[Path]:
    return [Path(path) for path in store.column("SELECT path FROM vaults WHERE listed")]


def add_vault(store: Store, root: Path, token: str) -> None:
    """Lists a vault. One that was moved still owes any erasure from its old place."""
    row = {"path": str(root), "token": token}
    query = "SELECT 1 FROM vaults WHERE path = :path AND token = :token AND listed"
    if not store.exists(query, row):
        store.db.execute(
            """INSERT INTO vaults (path, token, owes_erasure) VALUES (:path, :token,
                (SELECT coalesce(max(owes_erasure), 0) FROM vaults WHERE token = :token))
            ON CONFLICT (path) DO UPDATE SET token = excluded.token, listed = 1""",
            row,
        )


def unlist_vault(store: Store, root: Path) -> None:
    """Stops looking for a vault. Its token stays, since the folder may turn up again."""
    store.db.execute("UPDATE vaults SET listed = 0 WHERE path = ?", (str(root),))


def is_our_token(store: Store, token: str) -> bool:
    return store.exists("SELECT 1 FROM vaults WHERE token = ?", (token,))


def promise_erasures(store: Store) -> None:
    """Notes that a `forget` has yet to reach each vault."""
    store.db.execute("UPDATE vaults SET owes_erasure = 1")


def owes_erasure(store: Store, root: Path) -> bool:
    return store.exists("SELECT 1 FROM vaults WHERE path = ? AND owes_erasure", (str(root),))


def erasure_done(store: Store, root: Path) -> None:
    store.db.execute("UPDATE vaults SET owes_erasure = 0 WHERE path = ?", (str(root),))
