"""Takes another system's memories through redaction and the resolver."""

from collections.abc import Callable
from dataclasses import replace

from ..capture.clean import safe_text
from ..model import (
    PERSON,
    SURE,
    Authority,
    Fact,
    Kind,
    Party,
    Receipt,
    Scope,
    Statement,
    Status,
)
from ..resolve.resolver import add_receipt, find_twin, learn
from ..resolve.settle import record_clash, settle_clashes, supersede
from ..store.conflicts import conflict_between, may_both_hold
from ..store.facts import claim_columns, facts_by_id, get_fact
from ..store.journal import MEMTUI
from ..text.display import one_line, printable
from .action import ImportAction
from .destination import Places
from .entries import Entries, Entry, overrides_the_person
from .matches import Matches
from .records import ImportedMemory, Owner, Quote, Source

RETIRED = (Status.SUPERSEDED, Status.REJECTED)


class FactImporter:
    """Stores one source's facts. Make it under the write lock, `prepare` without it, and `run`."""

    def __init__(
        self, action: ImportAction, source: Source, places: Places, matches: Matches
    ) -> None:
        self.action, self.store, self.source = action, action.store, source
        self.places, self.matches = places, matches
        self.maker = Entries(self.store, source)
        self.is_own = source.owner is Owner.PERSON
        self.successors = {memory.replaced_by for memory in source.memories if not memory.merged}
        # What holds goes first, or it could be taken for a repeat of the wording that it replaced.
        memories = sorted(source.memories, key=lambda m: (m.status in RETIRED, m.at or 0))
        self.memories = [(m, self._project_id(m)) for m in memories if not self._is_excluded(m)]
        self.entries: list[Entry] = []
        self.facts: dict[str, int] = {}  # by key
        self.fresh: set[str] = set()  # the keys that no earlier import has seen
        self.forgotten = self.held_back = 0

    def prepare(self, tick: Callable[[], None]) -> None:
        """Does the slow part, which only reads."""
        for memory, project_id in self.memories:
            tick()
            entry = self.maker.make(memory, project_id)
            if not entry.claim.text:
                continue
            if self.maker.was_forgotten(entry):
                self.forgotten += 1
                continue
            if not self._held(entry):
                if self.source.is_export and memory.status in RETIRED:
                    continue  # someone else's past is of no use here
                self.matches.look_in_store(entry, entry.claim, project_id)
                file = self.source.whole_file
                self.matches.look_in_import(entry, entry.claim, project_id, file)
            self.entries.append(entry)

    def run(self) -> None:
        """Stores them all. A rules file's are taken one by one instead, by `FileImporter`."""
        for entry in self.action.in_batches(self.entries):
            self.take(entry)
        memories = [entry.memory for entry in self.entries]
        holding = {self.facts[memory.key] for memory in memories if memory.status not in RETIRED}
        for memory in self.action.in_batches(memories):
            if memory.status in RETIRED and self.facts[memory.key] not in holding:
                self._retire(memory)
        self.action.at = self.action.began_at
        for a, b, reason in self.action.in_batches(self.source.clashes):
            self._clash(a, b, reason)

    def _is_global(self, memory: ImportedMemory) -> bool:
        return self.places.scope_of(memory, self.source) is Scope.GLOBAL

    def _is_excluded(self, memory: ImportedMemory) -> bool:
        if self.places.excludes_note(memory):
            return True
        return self.places.excludes(str(memory.file.parent)) or (
            not self._is_global(memory) and self.places.excludes(self.places.folder(memory.project))
        )

    def _project_id(self, memory: ImportedMemory) -> int | None:
        return None if self._is_global(memory) else self.places.project(memory.project).id

    def _held(self, entry: Entry) -> dict[str, tuple[int, int]]:
        """The id and the fact of each of its receipts that is here already."""
        query = "SELECT id, fact_id FROM receipts WHERE uid = ?"
        return {uid: row for uid in entry.quotes for row in self.store.tuples(query, (uid,))}

    def take(self, entry: Entry) -> int:
        """Stores one entry, and returns its fact."""
        memory, held = entry.memory, self._held(entry)
        for _, fact_id in held.values():
            self.facts[memory.key] = fact_id
        if all(self.action.has_added_receipt(receipt_id) for receipt_id, _ in held.values()):
            self.fresh.add(memory.key)
        for uid, quote in entry.quotes.items():
            if uid in held:
                continue
            is_first = memory.key not in self.facts
            receipt = self.receipt(memory, quote, is_first)
            self.action.at = receipt.at
            with self.action.naming_receipt(uid):
                if is_first:
                    self.facts[memory.key] = self._learn(entry, receipt).id
                else:
                    add_receipt(self.action, self.facts[memory.key], receipt)
            if is_first and (memory.confirmed_at or 0) > receipt.at + 3600:
                again = replace(receipt, at=min(memory.confirmed_at or 0, self.action.began_at))
                add_receipt(self.action, self.facts[memory.key], again)
        self.matches.note_fact(entry, self.facts[memory.key])
        return self.facts[memory.key]

    def receipt(self, memory: ImportedMemory, quote: Quote, is_first: bool) -> Receipt:
        at = (memory.at or quote.at) if is_first else (quote.at or memory.at)
        receipt = self.maker.receipt(memory, quote, at, self.action.began_at)
        is_traceable = len(quote.session) >= 8 and self.source.owner is not Owner.STRANGER
        return self._traced(receipt, quote.session) if is_traceable else receipt

    def _traced(self, receipt: Receipt, session: str) -> Receipt:
        """Ties a receipt to its session and, in their own store, to the person who said it."""
        sessions = self.store.tuples(
            """SELECT id, host FROM sessions WHERE native_id >= ? AND native_id < ? || '~'
            AND parent_id IS NULL LIMIT 2""",
            (printable(session),) * 2,
        )
        if len(sessions) != 1:
            return receipt
        receipt = replace(receipt, session_id=sessions[0][0], agent=sessions[0][1])
        query = "SELECT 1 FROM events WHERE session_id = ? AND kind = 'prompt' AND instr(text, ?)"
        said = self.store.exists(query, (receipt.session_id, receipt.quote))
        if said and self.is_own and receipt.authority is Authority.AGENT:
            return replace(receipt, speaker=PERSON, authority=Authority.PERSON)
        return receipt

    def _learn(self, entry: Entry, receipt: Receipt) -> Fact:
        memory, claim, project_id = entry.memory, entry.claim, entry.project_id
        nearby = self.matches.nearby(entry, claim, project_id)
        if memory.status in RETIRED:
            return self._learn_history(entry, receipt, nearby)
        holds = memory.status is not Status.PROPOSED
        rivals = facts_by_id(self.store, nearby) if holds and nearby else ()
        if overrides_the_person(claim, receipt.authority, rivals):
            holds = False
            self.held_back += 1
        # The source's status decides, not how sure it was.
        sure = replace(claim, confidence=max(claim.confidence, SURE)) if holds else claim
        # Only the person's own store may retire a fact of theirs by announcing a change.
        statement = Statement(sure, receipt.quote, self.is_own and memory.key in self.successors)
        fact = learn(
            self.action, statement, receipt, project_id, only_propose=not holds, nearby=nearby
        )
        if holds and fact.status is Status.PROPOSED:
            if fact.authority <= Authority.REPOSITORY:  # not with what an agent added to its own
                self.action.change("facts", fact.id, **claim_columns(claim))
            values = {"status": Status.CURRENT, "scope": claim.scope, "confidence": sure.confidence}
            self.action.change("facts", fact.id, **values)
            self.action.log("accepted", fact := get_fact(self.store, fact.id))
            settle_clashes(self.action, fact, nearby=nearby)
        elif self.action.is_new(fact.id) and fact.times_said == 1:
            self.action.change("facts", fact.id, confidence=claim.confidence)
        return fact

    def _learn_history(self, entry: Entry, receipt: Receipt, nearby: set[int] | None) -> Fact:
        """What no longer holds meets no rival, so it starts as a proposal that is then retired."""
        claim, project_id = entry.claim, entry.project_id
        twin = find_twin(self.store, claim, receipt, project_id, nearby=nearby)
        if twin and twin.scope is claim.scope:
            add_receipt(self.action, twin.id, receipt)
            return twin
        row = {"scope": claim.scope, "project_id": project_id, "status": Status.PROPOSED}
        times = {"confidence": claim.confidence, "learned_at": self.action.began_at}
        fact_id = self.action.add("facts", {**claim_columns(claim), **row, **times})
        add_receipt(self.action, fact_id, receipt)
        fact = get_fact(self.store, fact_id)
        self.action.log("decided" if claim.kind is Kind.DECISION else "learned", fact)
        return fact

    def _retire(self, memory: ImportedMemory) -> None:
        """Ends a fact that no longer holds in the source, unless it stands on its own here."""
        fact = get_fact(self.store, self.facts[memory.key])
        successor_id = self.facts.get(memory.replaced_by, fact.id)
        successor = get_fact(self.store, successor_id) if successor_id != fact.id else None
        if fact.status in RETIRED:
            return
        ended_at = memory.ended_at or (successor and successor.valid_from) or fact.confirmed_at
        ended_at = max(ended_at, fact.valid_from)
        if self._stands_here(fact, memory, ended_at):
            is_news = memory.key in self.fresh and not memory.merged
            if is_news and successor and successor.in_force and fact.in_force:
                reason = f"replaced in {self.source.system}"
                record_clash(self.action, successor, fact, reason, Party.IMPORT)
            return
        self.action.at = min(ended_at, self.action.began_at)
        if successor and memory.merged:
            self.action.change("facts", fact.id, status=memory.status, superseded_by=successor.id)
            self.action.log("merged", fact, f"The same as: {successor.text}")
        elif successor:
            supersede(self.action, fact, successor, ended_at, MEMTUI)
        else:
            self.action.change("facts", fact.id, status=memory.status, valid_to=ended_at)
            self.action.log(memory.status, fact, f"It no longer held in {self.source.system}.")

    def _stands_here(self, fact: Fact, memory: ImportedMemory, ended_at: float) -> bool:
        """Against the person's own store, only by a higher authority or by being said since."""
        if not self.is_own:
            return not self._rests_on_this_source(fact)
        authority, said_at = self.store.db.execute(
            "SELECT max(authority), max(at) FROM receipts WHERE fact_id = ? AND speaker != ?"
            " AND source != ?",
            (fact.id, self.source.system, printable(str(memory.file))),
        ).fetchone()
        outranks = (authority or 0) > memory.authority or (said_at or 0) > ended_at
        return fact.in_force and (outranks or fact.authority is Authority.CURATED)

    def _rests_on_this_source(self, fact: Fact) -> bool:
        """Nobody else said it, and the person has neither confirmed nor pinned it."""
        if fact.authority >= Authority.PERSON or fact.pinned:
            return False
        query = "SELECT speaker, source FROM receipts WHERE fact_id = ?"
        return all(
            speaker == self.source.system and file.startswith(self.source.within)
            for speaker, file in self.store.tuples(query, (fact.id,))
        )

    def _clash(self, a: str, b: str, reason: str) -> None:
        """Opens a conflict that the source marks, but once: the person may have settled it."""
        sides = facts_by_id(self.store, (self.facts.get(key, 0) for key in (b, a)))
        may_mark = self.is_own or any(map(self._rests_on_this_source, sides))
        if may_mark and {a, b} & self.fresh and [side.in_force for side in sides] == [True, True]:
            reason = one_line(safe_text(reason), 200) or f"marked in {self.source.system}"
            if not may_both_hold(self.store, *sides):
                record_clash(self.action, sides[0], sides[1], reason, Party.IMPORT)
                conflict_id, _ = conflict_between(self.store, sides[0].id, sides[1].id)
                self.action.change("conflicts", conflict_id, marked=True)
