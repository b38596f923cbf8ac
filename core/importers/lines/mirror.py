"""Brings facts in step with what some files hold now, a line at a time.

A file changes only the facts that are its own. Once the person has said, accepted or pinned one,
it stays, and an edited line meets it as any new line would.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ...capture.clean import safe_text
from ...curate.facts import drop_clashes
from ...distill.claims import parse_fact
from ...model import LIVE, Claim, Fact, Receipt, Scope, Statement, Status
from ...resolve.compare import restates
from ...resolve.listed import heed, relist
from ...resolve.resolver import add_receipt, learn, merge_or_settle
from ...resolve.settle import settle_clashes
from ...store import file_lines
from ...store.database import Store
from ...store.facts import (
    claim_columns,
    facts_by_id,
    get_fact,
    list_receipts,
    receipt_ids,
    select_facts,
)
from ...store.file_lines import KnownFile, Line, Where, is_the_files_own, line_receipts
from ...store.journal import Action
from ...store.listed import folded_lines, has_a_line
from ..entries import Entries, Entry
from .branches import Checkout
from .pairing import Item, letters, pair

T = TypeVar("T")
WITHDRAWN = "withdrawn"


@dataclass
class Reading:
    """One file as it reads now."""

    file: KnownFile
    items: list[Item] = field(default_factory=list)
    checkout: Checkout | None = None
    # Whether it speaks for a project's facts. The others are left as they are.
    covers: Callable[[int | None], bool] = lambda _: True


def item_of(file: KnownFile, entry: Entry, maker: Entries) -> Item:
    first = entry.memory.line or 1
    return Item(file.id, entry, maker.quoted(entry.quote), first, entry.memory.last_line or first)


def adopt_file(store: Store, path: str, project_id: int | None, kind: str, agent: str) -> KnownFile:
    """Returns a file's row. A new one is heeded if an import brought its lines earlier."""
    for known in file_lines.known_files(store, "path = ?", path):
        return known
    row = {"path": path, "project_id": project_id, "kind": kind, "agent": agent}
    store.insert("followed_files", {**row, "heeded": file_lines.import_behind(store, path)})
    return file_lines.known_files(store, "path = ?", path)[0]


@dataclass
class Tally:
    added: int = 0
    edited: int = 0
    retired: int = 0


class Mirror(ABC):
    """`plan` only reads, and `apply` writes. No other may run meanwhile."""

    heeds_branches = True  # whether an edit on another branch leaves the main one's fact alone

    def __init__(self, store: Store, readings: list[Reading]) -> None:
        self.store, self.tally = store, Tally()
        self.readings = {reading.file.id: reading for reading in readings}
        self.unchanged: dict[Item, Line] = {}
        self.edited: dict[Item, Line] = {}
        self.new: list[Item] = []
        self.left: dict[Line, bool] = {}  # whether another branch still has it
        self._copies: dict[Line, Item] = {}  # of a file that was imported into two scopes
        self._frozen: set[Item] = set()  # their facts are as another branch has them
        self._regrouped: dict[int, list[Line]] = {}
        self._reread: dict[int, int] = {}  # facts that an earlier version misread, and their files
        self._pending: set[tuple[Where, int]] = set()

    @abstractmethod
    def each(self, things: Iterable[T], step: Callable[[T], object]) -> None:
        """Does the step for each thing, under the write lock but in short transactions."""

    @abstractmethod
    def acting(self, file_id: int) -> AbstractContextManager[Action]:
        """Yields the action for one line."""

    @abstractmethod
    def add(self, action: Action, item: Item) -> int | None:
        """Stores a new line, and returns its fact."""

    @abstractmethod
    def receipt(self, item: Item) -> Receipt: ...

    @abstractmethod
    def may_hold(self, item: Item, old: Line | None = None) -> bool:
        """Whether agents may be told a line on the file's word. `old` is its version in force."""

    def plan(self) -> None:
        lines = [
            line
            for reading in self.readings.values()
            for line in file_lines.known_lines(self.store, reading.file)
            if reading.covers(line.home)
        ]
        items = [item for reading in self.readings.values() for item in reading.items]
        pairs = pair(lines, items)
        for item, line in [*pairs.items()]:
            if self._is_another_branchs(line, item):
                if _is_trivial(line, item):
                    self._frozen.add(item)
                else:
                    del pairs[item]
        for item, line in pairs.items():
            (self.unchanged if _is_unchanged(line, item) else self.edited)[item] = line
        self.new = [item for item in items if item not in pairs]
        taken, quoted = {*pairs.values()}, {(item.file_id, item.quote): item for item in items}
        for line in lines:
            if line in taken or line.where is Where.GONE:
                continue
            copy = quoted.get((line.file_id, line.quote))
            if copy and copy in pairs and pairs[copy].home != line.home:
                self._copies[line] = copy
            else:
                self.left[line] = self._is_elsewhere(line)
        for reading in self.readings.values():  # so that git isn't run under the write lock
            if reading.items:
                self.branch_of(reading.items[0])
        self._find_overruled([line for line in lines if not line.wording and line not in taken])
        self._pending = {(line.where, line.id) for line in (*self.edited.values(), *self.left)}

    def apply(self) -> None:
        """What has left goes before what is new, so that no line meets its own past."""
        self.each(self.unchanged.items(), lambda pair: self._carry(*pair))
        self.each(self._copies.items(), lambda pair: self._save(pair[1], pair[0].fact_id, pair[0]))
        edited = {line.fact_id for line in self.edited.values()}
        self.each(self.left, lambda line: self._let_go(line, line.fact_id in edited))
        self.each(self.edited.items(), lambda pair: self._carry(*pair))
        self.each(self.new, self._take)
        returned = [line for line in self.unchanged.values() if line.where is Where.ELSEWHERE]
        self.each(returned, self._compare_again)
        self.each(self._reread.items(), lambda pair: self._settle_reread(*pair))

    def branch_of(self, item: Item) -> str:
        """Returns the branch that is checked out, if the line is committed there."""
        reading = self.readings[item.file_id]
        checkout = reading.checkout
        is_committed = checkout and checkout.is_committed(reading.file.path, item.quote)
        return safe_text(checkout.branch) if checkout and is_committed else ""

    def holds_an_overruled_line(self, item: Item) -> bool:
        """An earlier version may have made a fact of each part of what is now one item."""
        lines = self._regrouped.get(item.file_id, ())
        return any(letters(line.quote) in letters(item.quote) for line in lines)

    def _find_overruled(self, adopted: list[Line]) -> None:
        for line in adopted:
            if (fact := self._fact_of(line)) and fact.overruled:
                self._regrouped.setdefault(line.file_id, []).append(line)

    def _is_another_branchs(self, line: Line, item: Item) -> bool:
        checkout = self.readings[line.file_id].checkout
        is_off_main = self.heeds_branches and checkout and not checkout.is_on_main
        is_adopted = not line.wording and line.quote == item.quote
        may_change = line.where is not Where.GONE and not is_adopted
        return bool(is_off_main) and may_change and self._is_elsewhere(line)

    def _is_elsewhere(self, line: Line) -> bool:
        reading = self.readings[line.file_id]
        checkout = reading.checkout
        return bool(checkout and checkout.is_elsewhere(reading.file.path, line.quote, line.branch))

    def _fact_of(self, line: Line) -> Fact | None:
        """Returns the fact that stands for a line, unless an undo has just taken it."""
        for fact in facts_by_id(self.store, [line.fact_id]):
            return get_fact(self.store, fact.superseded_by or 0) if fact.merged else fact
        return None

    def _others(self, fact: Fact, line: Line) -> list[bool]:
        """Returns, for each other line that goes on saying a fact, whether it is heeded."""
        leaving = self._pending | {(line.where, line.id)}
        found = file_lines.holders(self.store, fact.id)
        return [heeded for where, line_id, heeded in found if (where, line_id) not in leaving]

    def _compare_again(self, line: Line) -> None:
        """A merge may have put the versions of two branches into one file."""
        with self.acting(line.file_id) as action:
            if (fact := self._fact_of(line)) and fact.is_listed:
                settle_clashes(action, fact)

    def _settle_reread(self, fact_id: int, file_id: int) -> None:
        """Comes last, so that it meets no other fact in its old words."""
        with self.acting(file_id) as action:
            for fact in facts_by_id(self.store, [fact_id]):
                if fact.in_force:
                    settle_clashes(action, fact)

    def _take(self, item: Item) -> None:
        with self.acting(item.file_id) as action:
            self._add(action, item)

    def _add(self, action: Action, item: Item) -> None:
        parts = self._regrouped.get(item.file_id, ())
        whole = next((line for line in parts if letters(item.quote) in letters(line.quote)), None)
        if fact_id := whole.fact_id if whole else self.add(action, item):
            self._save(item, fact_id)
            self._heed(action, get_fact(self.store, fact_id), item)
            self.tally.added += 1

    def _carry(self, item: Item, line: Line) -> None:
        """Takes a line on to the item that it has become."""
        with self.acting(item.file_id) as action:
            self._pending.discard((line.where, line.id))
            fact = self._fact_of(line)
            if fact and self._is_a_misread_note(fact, line, item):
                fact = self._give_to_its_agent(action, fact, item)
            if fact and self._may_rewrite(fact, line, item):
                self._save(item, line.fact_id, line)
                self._rewrite(action, fact, line, item)
            elif fact and _goes_on(fact, line, item) and self.still_covers(fact, item):
                self._save(item, line.fact_id, line)
                self._heed(action, fact, item)
            else:
                self._leave(action, line)
                self._add(action, item)

    def _is_a_misread_note(self, fact: Fact, line: Line, item: Item) -> bool:
        """Version 0.1 took some agents' notes for the person's own rules, for all projects."""
        if line.wording or not item.entry.memory.agent or fact.id != line.fact_id:
            return False
        receipts = list_receipts(self.store, fact.id)
        is_only_that = len(receipts) == 1 and not receipts[0].agent
        return is_only_that and fact.status in LIVE and is_the_files_own(self.store, fact.id)

    def _give_to_its_agent(self, action: Action, fact: Fact, item: Item) -> Fact:
        for receipt_id in receipt_ids(self.store, fact.id):
            action.remove("receipts", receipt_id)
        add_receipt(action, fact.id, self.receipt(item))
        if fact.scope is Scope.GLOBAL and item.home:
            action.change("facts", fact.id, scope=Scope.PROJECT, project_id=item.home)
            drop_clashes(action, fact)
            self._reread[fact.id] = item.file_id
        return get_fact(self.store, fact.id)

    def still_covers(self, fact: Fact, item: Item) -> bool:
        """Whether a fact that isn't the line's to rewrite goes on standing for it."""
        if fact.overruled:
            return True
        is_in_reach = fact.scope is Scope.GLOBAL or fact.project_id == item.home
        is_held = fact.in_force or fact.is_listed
        has_receipt = bool(line_receipts(self.store, fact.id))
        return (is_held and is_in_reach) or (has_receipt and (is_held or not fact.valid_to))

    def _may_rewrite(self, fact: Fact, line: Line, item: Item) -> bool:
        if fact.overruled or fact.id != line.fact_id or item in self._frozen:
            return False
        home = fact.project_id if fact.scope is Scope.PROJECT else None
        is_own = home == item.home and is_the_files_own(self.store, fact.id)
        return is_own and not self._others(fact, line)

    def _rewrite(self, action: Action, fact: Fact, line: Line, item: Item) -> None:
        claim = item.entry.claim
        if file_lines.was_annotated(self.store, fact.id):
            claim = replace(claim, rationale=fact.rationale)
        is_changed, is_back = _said(claim) != _said(fact), fact.valid_to is not None
        if not (is_changed or is_back):
            self._heed(action, fact, item)
            return
        self.tally.added += is_back
        self.tally.edited += not is_back
        file_lines.drop_past_lines(self.store, fact.id)
        _end_aliases(action, fact)
        if line.quote != item.quote:
            for receipt_id, *_ in line_receipts(self.store, fact.id):
                action.remove("receipts", receipt_id)
            add_receipt(action, fact.id, self.receipt(item))
        is_read_better = not line.wording and line.quote == item.quote
        may_stay = is_read_better or (fact.in_force and self.may_hold(item, line))
        if may_stay and not (fact.listed or is_back):
            action.change("facts", fact.id, **claim_columns(claim))
            if claim.text != fact.text:
                drop_clashes(
                    action, fact, settled_too=not (is_read_better or restates(fact, claim))
                )
            action.log("edited", get_fact(self.store, fact.id), _was(fact, claim))
            if fact.in_force and not is_read_better:
                merge_or_settle(action, fact.id, vouched=False)
            elif claim.text != fact.text:
                self._reread[fact.id] = item.file_id
        else:
            action.change("facts", fact.id, listed=True)
            self._heed(action, relist(action, fact.id, claim), item)

    def _heed(self, action: Action, fact: Fact, item: Item) -> None:
        if not (fact.is_listed and self.may_hold(item)):
            return
        claim = item.entry.claim
        if fact.scope is claim.scope:
            heed(action, fact.id, claim, self.readings[item.file_id].file.path)
        else:  # a global file's line covered it, and that stays listed
            own = learn(action, Statement(claim, item.quote), self.receipt(item), item.home)
            file_lines.repoint(self.store, item.file_id, item.quote, own.id)

    def _save(self, item: Item, fact_id: int, old: Line | None = None) -> None:
        if old:
            file_lines.drop_line(self.store, old)
            was, now = self.readings[old.file_id].file, self.readings[item.file_id].file
            file_lines.move_receipt(self.store, old, was.path, now.path, item.line)
        names = ("file_id", "line", "last_line", "quote", "wording", "context")
        row = {name: getattr(item, name) for name in names}
        self.store.insert("file_lines", {**row, "fact_id": fact_id, "branch": self.branch_of(item)})

    def _let_go(self, line: Line, is_carried_on: bool) -> None:
        with self.acting(line.file_id) as action:
            self._pending.discard((line.where, line.id))
            if self.left[line] and self._fact_of(line):
                file_lines.drop_line(self.store, line)
                file_lines.keep_as_past(self.store, line, elsewhere=True)
            elif is_carried_on:  # by another line that says the same, and was edited
                file_lines.drop_line(self.store, line)
            else:
                self._leave(action, line)

    def _leave(self, action: Action, line: Line) -> None:
        file_lines.drop_line(self.store, line)
        if not (fact := self._fact_of(line)):
            return
        is_own = fact.status in LIVE and is_the_files_own(self.store, fact.id)
        if not (is_own and (others := self._others(fact, line))):
            file_lines.keep_as_past(self.store, line, elsewhere=False)
            if is_own:
                withdraw(action, fact)
                self.tally.retired += 1
            return
        if fact.listed and not has_a_line(self.store, fact.id):  # its words are in no file now
            folded = folded_lines(self.store, fact.id)
            withdraw(action, fact)
            for other in folded:
                if has_a_line(self.store, other.id):
                    relist(action, other.id)
            return
        file = self.readings[line.file_id].file
        receipts = line_receipts(self.store, fact.id)
        for receipt_id, *said in receipts if len(receipts) > 1 else ():
            if said == [file.path, line.quote]:
                action.remove("receipts", receipt_id)
                break
        if fact.in_force and file.heeded and not any(others):
            action.change("facts", fact.id, listed=True)  # only a file that isn't heeded says it
            relist(action, fact.id)


def withdraw(action: Action, fact: Fact) -> None:
    """Retires a fact that no file says any more."""
    _end_aliases(action, fact)
    action.change("facts", fact.id, status=Status.SUPERSEDED, valid_to=action.at)
    action.log(WITHDRAWN, fact, "Its file no longer says so.")


def _end_aliases(action: Action, fact: Fact) -> None:
    for alias in select_facts(action.store, "superseded_by = ? AND valid_to IS NULL", (fact.id,)):
        action.change("facts", alias.id, superseded_by=None, valid_to=action.at)


def _said(claim: Claim) -> tuple[object, ...]:
    return claim.text, claim.context, claim.paths, claim.rationale


def _was(fact: Fact, claim: Claim) -> str:
    if fact.text != claim.text:
        return f"Was: {fact.text}"
    is_moved = fact.context and fact.context != claim.context
    return f"Was under: {fact.context}" if is_moved else "Its file changed around it."


def _is_unchanged(line: Line, item: Item) -> bool:
    if not line.wording:
        return line.quote == item.quote
    return (line.wording, line.context) == (item.wording, item.context)


def _goes_on(fact: Fact, line: Line, item: Item) -> bool:
    """An overruled line that wasn't touched stays so, unless the words above it now reverse it."""
    if fact.overruled and line.quote == item.quote:
        was = parse_fact(line.wording or line.quote).claim
        return not line.wording or was.negated == item.entry.claim.negated
    return _is_trivial(line, item)


def _is_trivial(line: Line, item: Item) -> bool:
    """Whether an edit left the meaning as it was."""
    if _is_unchanged(line, item) or letters(line.wording or line.quote) == letters(item.wording):
        return True
    old, new = (parse_fact(text).claim for text in (line.wording or line.quote, item.wording))
    return restates(old, new) and restates(new, old)
