"""Takes the facts that one write changed to the local judge, here or in the background."""

from collections.abc import Callable

from ..errors import StoreError
from ..judging.waiting import (
    Judged,
    clear_fault,
    is_judging_due,
    look_again,
    note_fault,
)
from ..semantic.files import judge_folder
from ..semantic.judge import VERSION
from ..store.database import Store, as_store_errors
from ..store.journal import last_change
from ..store.judged import waiting_ids
from ..store.pace import Progress
from ..store.verdicts import reshaped_since


class Changes:
    """Made before a write. With no `progress`, the caller doesn't wait for the judge."""

    def __init__(self, store: Store, progress: Progress | None) -> None:
        self._store, self.judged = store, Judged()
        self._had_judge = judge_folder(store.home) is not None
        self._progress = progress if self._had_judge and not store.db.in_transaction else None
        if self._progress:
            self._backlog, self._mark = {*waiting_ids(store, VERSION)}, last_change(store)

    def judge(self) -> Judged:
        """Judges them, and returns all that it has done. If it fails, the rules' result stands."""
        store = self._store
        if not (self._progress and is_judging_due(store)):
            return self.judged
        from ..judging.run import judge_own

        others = self._backlog - reshaped_since(store, self._mark)
        try:
            with as_store_errors(store.home.store):
                judge_own(store, others, self.judged, self._progress)
        except StoreError:
            self._progress = None  # they wait for the background
        except Exception as error:
            self._progress = None
            note_fault(store.home, error)
        return self.judged

    def hand_over(self, wake: Callable[[Store], None]) -> None:
        """Leaves what still waits to the background."""
        store = self._store
        if self._had_judge:
            wake(store)
        elif judge_folder(store.home):  # it has just come, and whoever fetched it starts it
            clear_fault(store.home)
            look_again(store)
