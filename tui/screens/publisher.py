"""Keeps published rules files current while the app is open. No key waits for it."""

from collections.abc import Callable

from textual.widget import Widget

from ...core.errors import MemtuiError
from ...core.store.database import Store, open_store
from ...core.store.published import last_action, list_published


class Publisher:
    def __init__(self, owner: Widget, store: Store, complain: Callable[[str], None]) -> None:
        self._owner, self._store, self._complain = owner, store, complain
        self._seen: tuple[int, int] | None = None  # so the first look mends what a crash left
        self._problems: list[str] = []

    def look(self) -> None:
        """Refreshes the files if memory has changed, by whatever key, dialog or thread."""
        seen, self._seen = self._seen, (self._store.db.total_changes, last_action(self._store))
        if seen != self._seen and list_published(self._store):
            self._owner.run_worker(self._refresh, group="publish", thread=True)

    def _refresh(self) -> None:
        from ...core.exporters.rules_file import refresh_rules_files

        try:
            with open_store(self._store.home, self._store.config) as store:
                problems = refresh_rules_files(store)
        except MemtuiError as error:
            problems = [f"A published file is out of date: {error}"]
        if problems and problems != self._problems:
            self._owner.app.call_from_thread(self._complain, problems[0])
        self._problems = problems
