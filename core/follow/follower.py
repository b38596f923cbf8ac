"""Keeps files in step unasked: their lines are listed, and only a heeded file's come into force."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from .. import clock
from ..distill.grants import grants
from ..importers.entries import Entries, overrides_the_person
from ..importers.lines.mirror import Mirror, Reading
from ..importers.lines.pairing import Item
from ..importers.matches import Matches
from ..model import Receipt, Status
from ..resolve.listed import list_line
from ..resolve.neighbours import neighbours
from ..store.database import Store
from ..store.facts import last_fact_id
from ..store.file_lines import Line, note_line_action
from ..store.journal import MEMTUI, Action
from ..store.pace import in_batches
from ..store.view import GLOBAL_ONLY

T = TypeVar("T")


class Follower(Mirror):
    def __init__(
        self, store: Store, readings: list[Reading], makers: dict[int, tuple[Entries, float]]
    ) -> None:
        """`makers` holds, by file, what made its entries and when it was written."""
        super().__init__(store, readings)
        self._makers, self._matches = makers, Matches(Action(store, MEMTUI))

    def plan(self) -> None:
        """Also compares the new lines, which is most of the work."""
        super().plan()
        for item in self.new:
            self._matches.look_in_store(item, item.entry.claim, item.home)
            self._matches.look_in_import(item, item.entry.claim, item.home, item.file_id)

    def each(self, things: Iterable[T], step: Callable[[T], object]) -> None:
        in_batches(self.store.writing, things, step)

    @contextmanager
    def acting(self, file_id: int) -> Iterator[Action]:
        action = Action(self.store, MEMTUI)
        yield action
        note_line_action(action, self.readings[file_id].file.heeded)

    def add(self, action: Action, item: Item) -> int:
        claim, last_id = item.entry.claim, last_fact_id(self.store)
        nearby = self._matches.nearby(item, claim, item.home)
        fact = list_line(action, claim, self.receipt(item), item.home, nearby)
        self._matches.note_fact(item, fact.id, is_new=fact.id > last_id)
        return fact.id

    def receipt(self, item: Item) -> Receipt:
        maker, written_at = self._makers[item.file_id]
        memory = item.entry.memory
        return maker.receipt(memory, item.entry.quote, memory.at or written_at, clock.now())

    def may_hold(self, item: Item, old: Line | None = None) -> bool:
        memory, claim = item.entry.memory, item.entry.claim
        if not self.readings[item.file_id].file.heeded or memory.agent:
            return False
        if memory.status is Status.PROPOSED or self.holds_an_overruled_line(item):
            return False
        if grants(claim.text, claim.context) or not self._is_on_its_own_branch(item, old):
            return False
        rivals = neighbours(self.store, claim, GLOBAL_ONLY)
        return not overrides_the_person(claim, memory.authority, rivals)

    def _is_on_its_own_branch(self, item: Item, old: Line | None) -> bool:
        """Another branch may be a stranger's, so what is committed there waits for its merge."""
        checkout = self.readings[item.file_id].checkout
        if not checkout or checkout.is_on_main or old:
            return True
        differs = any(away and line.file_id == item.file_id for line, away in self.left.items())
        return bool(checkout.branch) and not differs and not self.branch_of(item)
