"""Opens the store, and first makes it or brings it up to this version's schema."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from ..config.load import Config, load_config
from ..paths import Home
from .database import Store, as_store_errors
from .migrations import MIGRATIONS, checked_version, migrate
from .pace import long_turn
from .store_file import note_made


def connect(home: Home, config: Config | None = None) -> Store:
    """Returns the store, for the caller to close. An older one is backed up, then upgraded."""
    return Store(home, config or load_config(home), upgrade=_upgrade)


@contextmanager
def open_store(home: Home, config: Config | None = None) -> Iterator[Store]:
    """Yields the store, and puts the failures of a disk or a lock in the block into words."""
    with closing(connect(home, config)) as store, as_store_errors(home.store):
        yield store


def _upgrade(store: Store) -> None:
    home = store.home
    if (version := checked_version(store.db, home.store)) < len(MIGRATIONS):
        from .backups import copy_automatically
        from .carry_over import note_loss  # seldom needed, and slow to import

        # Others wait out the backup of a large store, instead of failing.
        with long_turn(home, store.writing) if version else store.writing():
            version = checked_version(store.db, home.store)
            if 0 < version < len(MIGRATIONS):
                copy_automatically(home, f"version-{version}")
            migrate(store.db, home.store)
            if not version:
                note_loss(store)
    note_made(home)
