"""A long list that holds only ids, and reads from the store the items that come into sight."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from typing import Any, Protocol, TypeVar

from ...core import clock
from ...core.errors import StoreError
from ..format import words

READ_AROUND = 20


@dataclass(frozen=True)
class Heading:
    """A line between items, which the cursor passes over."""

    title: str
    note: str = ""


class Identified(Protocol):
    @property
    def id(self) -> Hashable: ...


Item = TypeVar("Item", bound=Identified)
Member = TypeVar("Member")
GONE = Heading("")  # removed by another process; the next reload drops its row


class Listing(Sequence[Item | Heading]):
    def __init__(self, read: Callable[[list[int]], Iterable[Item]]) -> None:
        self.keys: list[Hashable] = []  # None for a heading
        self._read = read
        self._entries: list[int | Callable[[], Heading] | Heading | Item] = []

    def add(self, item: Item) -> None:
        self.keys.append(item.id)
        self._entries.append(item)

    def add_ids(self, ids: Sequence[int], heading: Callable[[], Heading] | None = None) -> None:
        if heading:
            self.keys.append(None)
            self._entries.append(heading)
        self.keys += ids
        self._entries += ids

    def add_by_day(self, dated: Iterable[tuple[int, float]]) -> None:
        """Adds ids under a heading for each day. They come with their times, the newest first."""
        days: list[tuple[float, list[int]]] = []
        midnight = float("inf")
        for id_, at in dated:
            if at < midnight:
                midnight = datetime.combine(clock.local(at), time()).timestamp()
                days.append((at, ids := []))
            ids.append(id_)
        for at, ids in days:
            self.add_ids(ids, partial(_day_heading, at))

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: Any) -> Any:
        entry = self._entries[index]
        if isinstance(entry, int):
            self._read_around(index % len(self))
        elif callable(entry):
            self._entries[index] = entry()
        return self._entries[index]

    def _read_around(self, middle: int) -> None:
        near = range(len(self))[max(0, middle - READ_AROUND) : middle + READ_AROUND]
        unread = {index: id_ for index in near if isinstance(id_ := self._entries[index], int)}
        found: dict[Hashable, Item] = {}
        with suppress(StoreError):  # the past that it lists has been closed
            found = {item.id: item for item in self._read([*unread.values()])}
        for index, id_ in unread.items():
            self._entries[index] = found.get(id_, GONE)


def under_headings(groups: Iterable[tuple[str, Iterable[Member]]]) -> list[Member | Heading]:
    """Lists each group that has members, under its title and their count."""
    items: list[Member | Heading] = []
    for title, group in groups:
        if members := list(group):
            items += [Heading(title, str(len(members))), *members]
    return items


def _day_heading(at: float) -> Heading:
    return Heading(words.day_heading(at))
