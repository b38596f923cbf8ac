"""The moment that the Facts and Ledger panes show, and the store as it stood then."""

from typing import TYPE_CHECKING

from ...core.store.database import Store

if TYPE_CHECKING:
    from ...core.history.snapshot import PastStore


class Travel:
    def __init__(self, present: Store) -> None:
        self.present = present
        self.moment: float | None = None  # None: the present
        self._past: PastStore | None = None
        self._built_for: object = None

    def go(self, moment: float | None) -> None:
        self.moment = moment
        if moment is None and self._past:
            self._past.close()  # it would stand in the way of forgetting or restoring
            self._past = None

    def refusal(self) -> str:
        """Why a key that changes memory does nothing. Empty in the present."""
        return "" if self.moment is None else "The past can't be changed. Esc returns to now."

    def store(self) -> Store:
        """Rebuilt when words are read late or forgotten, as either changes the past."""
        if self.moment is None:
            return self.present
        from ...core.history.snapshot import PastStore, history_mark

        wanted = (self.moment, history_mark(self.present))
        if self._past is None or wanted != self._built_for:
            outdated, self._past = self._past, PastStore(self.present, self.moment)
            self._built_for = wanted
            if outdated:
                outdated.close()
        return self._past
