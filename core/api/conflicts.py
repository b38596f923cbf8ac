"""`memory.conflicts`: open conflicts, and settling them."""

from collections.abc import Iterable, Mapping

from ..curate.advice import Advice, advise, why_they_clash
from ..model import Conflict, Fact
from ..store import conflicts as stored
from .arguments import FactOrId, fact_id, fact_of, number
from .context import Area, as_judged

__all__ = ["Advice", "Conflicts", "advise", "qualified", "why_they_clash"]

ConflictOrId = Conflict | int | str


def qualified(text: str, qualifier: str) -> str:
    """Returns a side's text as `keep_both` would word it."""
    from ..curate import conflicts

    return conflicts.qualified(text, qualifier)


class Conflicts(Area):
    """Each change is one step of undo, and is refused if the conflict has changed meanwhile."""

    def get(self, conflict_id: int | str) -> Conflict:
        """Returns one open conflict."""
        return stored.get_conflict(self._store, number(conflict_id, "conflict"))

    def get_many(self, ids: Iterable[int]) -> list[Conflict]:
        """Returns conflicts in the order given, without those that are settled."""
        return stored.conflicts_by_id(self._store, [*ids])

    def ids(self) -> list[int]:
        """Returns the ids of `list`, in its order."""
        return stored.conflict_ids(self._store, self._view)

    def of(self, fact: FactOrId) -> list[Conflict]:
        """Returns a fact's open conflicts."""
        return stored.conflicts_of(self._store, fact_id(fact))

    def mark(self, a: FactOrId, b: FactOrId, reason: str = "") -> Conflict | None:
        """Marks two facts as conflicting. None if one is global: the project's overrides it."""
        from ..curate.conflicts import dispute

        with self._writing():
            return dispute(self._store, fact_of(self._store, a), fact_of(self._store, b), reason)

    def keep(self, conflict: ConflictOrId, side: FactOrId) -> None:
        """Keeps one side, and retires the other."""
        from ..curate.conflicts import keep

        with self._writing():
            keep(self._store, self._read(conflict), fact_id(side))

    def keep_suggested(self, conflict: ConflictOrId) -> Fact:
        """Keeps the side that `advise` suggests, and returns it."""
        from ..curate.conflicts import keep_suggested

        with self._writing():
            return keep_suggested(self._store, self._read(conflict))

    def keep_both(
        self,
        conflict: ConflictOrId,
        qualifiers: Mapping[int, str] | Mapping[str, str] | None = None,
    ) -> None:
        """Keeps both. `qualifiers` says by a side's id where it holds, such as "in tests"."""
        from ..curate.conflicts import keep_both

        by_id = {fact_id(side): words for side, words in (qualifiers or {}).items()}
        with self._writing():
            keep_both(self._store, self._read(conflict), by_id)

    def dismiss(self, conflict: ConflictOrId) -> None:
        """Says that it is not a conflict, for good. Unlike `keep_both`, it confirms neither."""
        from ..curate.conflicts import dismiss

        with self._writing():
            dismiss(self._store, self._read(conflict))

    def keep_neither(self, conflict: ConflictOrId) -> None:
        """Rejects both sides."""
        from ..curate.conflicts import keep_neither

        with self._writing():
            keep_neither(self._store, self._read(conflict))

    @as_judged
    def rewrite(self, conflict: ConflictOrId, text: str) -> Fact:
        """Replaces both sides with one new fact, and returns it."""
        from ..curate.conflicts import rewrite

        with self._writing():
            return rewrite(self._store, self._read(conflict), text)

    def _read(self, conflict: ConflictOrId) -> Conflict:
        return conflict if isinstance(conflict, Conflict) else self.get(conflict)

    # Last, since from here on its name hides the built-in one.
    def list(self) -> list[Conflict]:
        """Returns the open conflicts in view, the latest first."""
        return stored.due_conflicts(self._store, self._view)
