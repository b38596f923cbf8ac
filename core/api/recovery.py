"""What must work without an open store: checking it, and going back to a backup."""

import tempfile
from pathlib import Path

from ..config.load import Config
from ..maintenance.backup import Backup, inspect_backup, restore_backup
from ..maintenance.finding import Finding, failed_check
from ..maintenance.lost_store import Loss, find_loss
from ..paths import Home
from ..store.backups import backup_in, known_backups, last_backup, made_at, opened_copy
from ..store.open import open_store
from .context import Caller

__all__ = [
    "Backup",
    "Finding",
    "Loss",
    "backup_in",
    "check_store",
    "failed_check",
    "find_loss",
    "inspect_backup",
    "known_backups",
    "last_backup",
    "made_at",
    "restore_store",
]


def check_store(home: Home) -> list[Finding]:
    """Runs doctor's checks on the store alone, without those on the agents."""
    from ..maintenance import checks

    return [*checks.check_store(home)]


def restore_store(home: Home, backup: Backup, caller: Caller) -> Path | None:
    """Replaces the store with a backup. Returns where the one that it replaced was put."""
    caller.require_person()
    was_lost = find_loss(home) is not None
    kept = restore_backup(home, backup)
    if kept and was_lost and not kept.match("damaged-*"):
        _add_what_was_stored_since(home, kept)
    return kept


def _add_what_was_stored_since(home: Home, stand_in: Path) -> None:
    """Imports the store that stood in for the lost one. No transcript holds all that is in it."""
    from ..exporters.json_export import export_json
    from ..importers.destination import Destination
    from ..importers.run import import_path

    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch, "stored-since-the-loss.json")
        with opened_copy(stand_in) as store:
            export_json(store, export)
        with open_store(home, Config()) as store:
            import_path(store, export, Destination(scratch, is_mine=True))
