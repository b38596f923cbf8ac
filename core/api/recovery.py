"""Going back to a backup, without losing what was stored after the store was lost."""

import tempfile
from pathlib import Path

from ..config.load import Config
from ..exporters.json_export import export_json
from ..importers.destination import Destination
from ..importers.run import import_path
from ..maintenance.backup import Backup, opened_copy, restore_backup
from ..maintenance.lost_store import find_loss
from ..paths import Home
from ..store.database import open_store


def go_back(home: Home, backup: Backup) -> Path | None:
    """Returns where the store that it replaced was put, if there was one."""
    was_lost = find_loss(home) is not None
    kept = restore_backup(home, backup)
    if kept and was_lost and not kept.match("damaged-*"):
        _take_over(home, kept)
    return kept


def _take_over(home: Home, stand_in: Path) -> None:
    """No transcript holds what was remembered by hand, through MCP or in a hook's payload."""
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch, "stored-since-the-loss.json")
        with opened_copy(stand_in) as store:
            export_json(store, export)
        with open_store(home, Config()) as store:
            import_path(store, export, Destination(scratch, is_mine=True))
