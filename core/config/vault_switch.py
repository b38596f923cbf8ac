"""Starts and stops keeping a vault current, in config.toml."""

from ..paths import Home
from .edit import change_table
from .vault import VaultSettings


def keep_current(home: Home, settings: VaultSettings) -> None:
    values: dict[str, object] = {"path": settings.path, "projects": [*settings.projects] or None}
    values |= {"per_project": settings.per_project or None, "raw_logs": settings.raw_logs or None}
    change_table(home, "vault", values)


def stop_keeping(home: Home) -> None:
    change_table(home, "vault", {"path": None})
