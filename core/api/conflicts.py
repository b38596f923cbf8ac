"""`memory.conflicts`: open conflicts, and settling them."""

from collections.abc import Iterable, Mapping

from ..curate import conflicts as settle
from ..curate.advice import Advice, advise, why_they_clash
from ..curate.conflicts import qualified
from ..model import Conflict, Fact
from ..store import facts as stored
from .context import Area

__all__ = ["Advice", "Conflicts", "advise", "qualified", "why_they_clash"]


class Conflicts(Area):
    """Each change is one step of undo, and is refused if the conflict has changed meanwhile."""

    def get(self, conflict_id: int) -> Conflict:
        """Returns one open conflict."""
        return stored.get_conflict(self._store, conflict_id)

    def get_many(self, ids: Iterable[int]) -> list[Conflict]:
        """Returns conflicts in the order given, without those that are settled."""
        return stored.conflicts_by_id(self._store, [*ids])

    def ids(self) -> list[int]:
        """Returns the ids of `list`, in its order."""
        return stored.conflict_ids(self._store, self._view)

    def of(self, fact: Fact) -> list[Conflict]:
        """Returns a fact's open conflicts."""
        return stored.conflicts_of(self._store, fact.id)

    def mark(self, a: Fact, b: Fact, reason: str = "") -> Conflict | None:
        """Marks two facts as conflicting. None if one is global: the project's overrides it."""
        with self._writing():
            return settle.dispute(self._store, a, b, reason)

    def keep(self, conflict: Conflict, side: Fact | int) -> None:
        """Keeps one side, and retires the other."""
        with self._writing():
            settle.keep(self._store, conflict, side.id if isinstance(side, Fact) else side)

    def keep_suggested(self, conflict: Conflict) -> Fact:
        """Keeps the side that `advise` suggests, and returns it."""
        with self._writing():
            return settle.keep_suggested(self._store, conflict)

    def keep_both(self, conflict: Conflict, qualifiers: Mapping[int, str] | None = None) -> None:
        """Keeps both. `qualifiers` says by a side's id where it holds, such as "in tests"."""
        with self._writing():
            settle.keep_both(self._store, conflict, qualifiers)

    def keep_neither(self, conflict: Conflict) -> None:
        """Rejects both sides."""
        with self._writing():
            settle.keep_neither(self._store, conflict)

    def rewrite(self, conflict: Conflict, text: str) -> Fact:
        """Replaces both sides with one new fact, and returns it."""
        with self._writing():
            return settle.rewrite(self._store, conflict, text)

    # Last, since from here on its name hides the built-in one.
    def list(self) -> list[Conflict]:
        """Returns the open conflicts in view, the latest first."""
        return stored.list_conflicts(self._store, self._view)
