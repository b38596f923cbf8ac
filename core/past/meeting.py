"""Lets facts meet that held at the same time, but that were read too late to be compared."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from ..model import Fact
from ..resolve.resolver import weigh
from ..store.database import Store
from ..store.facts import get_fact
from ..store.journal import MEMTUI, Action, Row
from .standing import PastStore

END_OF_TIME = 1e11


class _OffTheRecord(Action):
    """It changes the past's own tables, and leaves the journal, which is the present's."""

    def log(self, verb: str, fact: Fact, why: str | None = None, actor: str | None = None) -> None:
        pass

    def _record(self, table: str, row_id: int, before: Row | None, after: Row | None) -> None:
        pass


def let_meet(past: Store, fact_ids: list[int]) -> None:
    action = _OffTheRecord(past, MEMTUI)
    for fact_id in fact_ids:
        if (fact := get_fact(past, fact_id)).in_force:
            weigh(action, fact)


@contextmanager
def rehearsal(store: Store) -> Iterator[Action]:
    """An action on a private copy of today's facts. It takes no lock, and leaves no trace."""
    with closing(PastStore(store, END_OF_TIME, searchable=True)) as copy:
        copy.db.execute("PRAGMA query_only = OFF")
        yield _OffTheRecord(copy, MEMTUI)
