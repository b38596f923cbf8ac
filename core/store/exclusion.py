"""Keeps excluded folders out of the ways in that don't pass the capture gate."""

from ..errors import RefusedError
from .database import Store
from .project_identity import project_root


def is_excluded(store: Store, folder: str) -> bool:
    """Whether `exclude`, or a `sync = false` that was set for it, keeps a folder out."""
    return store.config.excludes(folder, project_root(folder))


def require_included(store: Store, folder: str) -> None:
    if is_excluded(store, folder):
        raise RefusedError(
            f"{folder} is excluded from memory, by `exclude` or `sync = false` in"
            f" {store.home.config_file} or in a .memtui.toml. Nothing was read."
        )
