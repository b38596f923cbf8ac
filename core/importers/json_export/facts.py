"""Imports an export's facts and conflicts, and compares the facts with those that are here."""

import json
from collections.abc import Iterator

from ...exporters.json_format import Item, changed_at
from ...model import LIVE, Claim, Fact, Kind, Party, Receipt, Scope, Status
from ...resolve.listed import relist
from ...resolve.resolver import find_twin
from ...resolve.settle import settle_clashes
from ...store.conflicts import CLEARED, conflict_between
from ...store.events import Removal, removal_of
from ...store.facts import LISTS, claim_columns, get_fact
from ...store.tables import table_named
from ...text.display import plural
from ..matches import Matches
from .state import TICK, ImportState

CLAIM = ("text", "negated", "subject", "predicate", "object", "rationale", "confidence")
RECEIPT_COLUMNS = ("quote", "speaker", "authority", "agent", "at", "announces_change")


class FactMerger:
    def __init__(self, state: ImportState) -> None:
        self.state, self.action, self.store = state, state.action, state.store
        self._matches = Matches(self.action)
        self._shared: set[int] = set()  # facts of ours that the export holds too
        self._successors: dict[int, str | None] = {}  # for each fact that is new or has changed
        self._forgotten = 0

    def merge_facts(self) -> None:
        state = self.state
        with self.action.unlocked():
            self._look_up(state.export.items("facts"))
        for item in state.items("facts"):
            is_excluded = item["scope"] == Scope.PROJECT and state.is_excluded(item)
            state.facts[item["uid"]] = None if is_excluded else self._fact(item)
        for fact_id, uid in self.action.in_batches(self._successors.items()):
            if (successor := state.fact(uid)) != fact_id:
                self.action.change("facts", fact_id, superseded_by=successor)
        if self._forgotten:
            state.outcome.notes.append(
                f"Left out {plural(self._forgotten, 'fact')} that you had forgotten."
            )

    def merge_conflicts(self) -> None:
        for conflict in self.state.items("conflicts"):
            self._conflict(conflict)

    def compare_with_ours(self) -> None:
        """Call it once the export's own history is in the ledger, since this comes later."""
        strangers = {*filter(self._is_stranger, self.store.column("SELECT id FROM facts"))}
        for fact_id in self.action.in_batches(self.action.touched("facts") if strangers else ()):
            if (fact := get_fact(self.store, fact_id)).in_force:
                nearby = self._matches.nearby(fact.uid, fact, fact.project_id)
                settle_clashes(self.action, fact, strangers, nearby=nearby)
            elif fact.is_listed and self.action.is_new(fact_id):
                relist(self.action, fact_id)

    def _look_up(self, items: Iterator[Item]) -> None:
        for item in items:
            fact_id = self.store.value("SELECT id FROM facts WHERE uid = ?", (item["uid"],))
            if not fact_id or self.action.is_new(fact_id):
                claim, project_id = _claim(item), self.state.project(item["project"])
                self._matches.look_in_store(item["uid"], claim, project_id)

    def _is_stranger(self, fact_id: int) -> bool:
        """Whether the export knows nothing of it."""
        return fact_id not in self._shared and not self.action.is_new(fact_id)

    def _fact(self, item: Item) -> int | None:
        state, claim = self.state, _claim(item)
        project_id = state.project(item["project"])
        until = state.forgotten_until(project_id) if claim.scope is Scope.PROJECT else 0
        receipts = [receipt for receipt in item["receipts"] if self._may_come(receipt, until)]
        notes = (claim.rationale, item["outcome"], *claim.alternatives, *claim.keywords)
        said = "\n".join((claim.text, *notes))
        if not receipts or state.tombstones.blanked(said, receipts[0]["at"]) != said:
            state.forgotten_wordings.add(claim.text)
            self._forgotten += 1
            return None
        rows = {receipt["uid"]: self._receipt_row(receipt) for receipt in receipts}
        if fact_id := self.store.value("SELECT id FROM facts WHERE uid = ?", (item["uid"],)):
            self._shared.add(fact_id)
            self._catch_up(get_fact(self.store, fact_id), item, claim, project_id)
            if self.action.is_new(fact_id):  # before an interruption
                self._successors[fact_id] = item["superseded_by"]
        elif fact_id := self._twin(item, claim, project_id, rows):
            self._catch_up(get_fact(self.store, fact_id), item, claim, project_id)
        else:
            fact_id = self.action.add("facts", _row(item, claim, project_id))
            self._successors[fact_id] = item["superseded_by"]
        is_listed = self.store.value("SELECT listed FROM facts WHERE id = ?", (fact_id,))
        if is_listed or not item["listed"]:  # a line adds nothing to a fact that agents are told
            self._add_receipts(fact_id, rows)
        return int(fact_id)

    def _may_come(self, receipt: Item, forgotten_until: float) -> bool:
        removal = removal_of(self.store, bytes.fromhex(receipt["uid"]))
        is_gone = receipt["session"] and not self.state.session(receipt["session"])
        is_gone = is_gone or removal is Removal.FORGOTTEN
        return not is_gone and receipt["at"] >= forgotten_until

    def _receipt_row(self, receipt: Item) -> Item:
        event = """SELECT id FROM events WHERE uid = ?
            UNION ALL SELECT event_id FROM removed_events WHERE uid = ?"""
        row = self.state.row("receipts", receipt, receipt["at"])
        return {**row, "event_id": self.store.value(event, (receipt["event"], receipt["event"]))}

    def _add_receipts(self, fact_id: int, rows: dict[str, Item]) -> None:
        held = """SELECT 1 FROM receipts WHERE uid = ?
            UNION ALL SELECT 1 FROM receipts WHERE fact_id = ? AND event_id = ?"""
        for uid, row in rows.items():
            if not self.store.exists(held, (uid, fact_id, row["event_id"])):
                self.action.add("receipts", {**row, "fact_id": fact_id})

    def _twin(self, item: Item, claim: Claim, project_id: int | None, rows: dict[str, Item]) -> int:
        """Returns the id of a fact of ours that has the same source or says the same, or 0."""
        for uid in rows:
            if fact_id := self.store.value("SELECT fact_id FROM receipts WHERE uid = ?", (uid,)):
                return int(fact_id)
        # Both machines may have read one transcript. A fact's own receipt is its first.
        row = next(iter(rows.values()))
        same_words = """SELECT fact_id FROM receipts r WHERE session_id = ? AND event_id = ?
            AND quote = ? AND id = (SELECT min(id) FROM receipts WHERE fact_id = r.fact_id)"""
        said = (row["session_id"], row["event_id"], row["quote"])
        for fact_id in self.store.column(same_words, said):
            if not self.action.is_new(fact_id):
                return int(fact_id)
        if item["listed"] or (item["status"] == Status.SUPERSEDED and not item["valid_to"]):
            return 0  # a line, an alias or an expired proposal is no evidence for anything
        receipt = Receipt(**{name: row[name] for name in RECEIPT_COLUMNS})
        nearby = self._matches.nearby(item["uid"], claim, project_id)
        twin = find_twin(self.store, claim, receipt, project_id, nearby=nearby)
        if twin is None or not self._is_stranger(twin.id):
            return 0
        is_covered = twin.scope is Scope.GLOBAL and item["status"] in LIVE
        return twin.id if twin.scope is claim.scope or is_covered else 0

    def _catch_up(self, ours: Fact, item: Item, claim: Claim, project_id: int | None) -> None:
        """Takes over a later change. A twin keeps its words, and never goes back to the inbox."""
        is_itself, change = ours.uid == item["uid"], self.action.change
        curated_at = self.store.value("SELECT curated_at FROM facts WHERE id = ?", (ours.id,))
        since = changed_at(self.store, ours.id)
        if item["status"] not in LIVE:  # it may have been said here again since
            since = max(since, ours.confirmed_at)
        is_later = item["changed_at"] > since + TICK
        if is_itself and is_later:
            row = _row(item, claim, project_id)
            del row["learned_at"], row["curated_at"]
            change("facts", ours.id, **row)
            self._successors[ours.id] = item["superseded_by"]
        elif not is_itself and ours.scope is claim.scope:
            is_vouched = ours.status is Status.PROPOSED and item["status"] == Status.CURRENT
            # Our own rejection yields only to the person's word, and to no mere repeat.
            may_return = ours.status is not Status.REJECTED or item["curated_at"]
            if is_vouched or (is_later and may_return and item["status"] != Status.PROPOSED):
                ending = {"status": item["status"], "valid_to": item["valid_to"]}
                if change("facts", ours.id, **ending, listed=ours.listed and item["listed"]):
                    self._successors[ours.id] = item["superseded_by"]
                surest = max(ours.confidence, item["confidence"])
                change("facts", ours.id, confidence=surest, pinned=ours.pinned or item["pinned"])
        if (item["curated_at"] or 0) > (curated_at or 0) + TICK:
            change("facts", ours.id, curated_at=item["curated_at"])

    def _conflict(self, conflict: Item) -> None:
        sides = {self.state.fact(uid) or 0 for uid in conflict["facts"]}
        if len(sides) != 2 or 0 in sides:
            return
        a, b = sorted(sides)
        known, state = conflict_between(self.store, a, b)
        has_evidence = conflict["marked"] or not Party(conflict["raised_by"]).goes_by_wording
        if state == CLEARED and has_evidence:  # which outweighs our judge
            names = ("state", "marked", "waiting", "raised_by", "cleared_by")
            self.action.change("conflicts", known, **{name: conflict[name] for name in names})
        elif known:
            if conflict["state"] == "both" and conflict["cleared_by"] != Party.JUDGE:
                ending = {"state": "both", "cleared_by": conflict["cleared_by"]}
                self.action.change("conflicts", known, **ending)
        elif not self._was_ended_here(conflict["uid"]):
            row = self.state.row("conflicts", conflict, 0)
            self.action.add("conflicts", {**row, "fact_a": a, "fact_b": b})

    def _was_ended_here(self, uid: str) -> bool:
        """Rewording a side removes its conflict, which an older export must not bring back."""
        query = """SELECT 1 FROM conflicts WHERE uid = ? UNION ALL
            SELECT 1 FROM changes JOIN actions a ON a.id = action_id
            WHERE table_name = 'conflicts' AND after IS NULL AND a.undoes IS NULL
                AND json_extract(before, '$.uid') = ?"""
        return self.store.exists(query, (uid, uid))


def _row(item: Item, claim: Claim, project_id: int | None) -> Item:
    """Returns an item's columns, but for its successor, which may be yet to come."""
    names = table_named("facts").stored.keys() - {"superseded_by"}
    row = {name: value for name, value in item.items() if name in names}
    return row | claim_columns(claim) | {"project_id": project_id}


def _claim(item: Item) -> Claim:
    values = {name: item[name] for name in (*CLAIM, "context")}
    values |= {name: tuple(json.loads(item[name])) for name in LISTS}
    values |= {"kind": Kind(item["kind"]), "scope": Scope(item["scope"])}
    return Claim(**values)
