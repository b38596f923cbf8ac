"""The moment that the Facts and Ledger panes show, and memory as it stood then."""

from ...core.api import Memory


class Travel:
    def __init__(self, present: Memory) -> None:
        self.present = present
        self.moment: float | None = None  # None: the present
        self._past: Memory | None = None
        self._built_for: object = None

    def go(self, moment: float | None) -> None:
        self.moment = moment
        if moment is None and self._past:
            self._past.close()  # it would stand in the way of forgetting or restoring
            self._past = None

    def refusal(self) -> str:
        """Says why a key that changes memory does nothing. Empty in the present."""
        return "" if self.moment is None else "The past can't be changed. Esc returns to now."

    def memory(self) -> Memory:
        """Returns memory at the moment. It is rebuilt when words are read late or forgotten."""
        if self.moment is None:
            return self.present
        wanted = (self.moment, self.present.ledger.history_mark())
        if self._past is None or wanted != self._built_for:
            outdated, self._past = self._past, self.present.as_of(self.moment, searchable=False)
            self._built_for = wanted
            if outdated:
                outdated.close()
        self._past.view = self.present.view
        return self._past
