"""Takes another system's memories through redaction and the resolver."""

import hashlib
from dataclasses import replace

from ..capture.clean import safe_text
from ..capture.tombstones import Tombstones
from ..distill import describe
from ..model import PERSON, SURE, Authority, Claim, Fact, Kind, Receipt, Scope, Statement, Status
from ..resolve.resolver import add_receipt, find_twin, learn, record_clash, supersede, take_effect
from ..store.facts import claim_columns, facts_by_id, get_fact
from ..store.journal import MEMTUI
from ..text import one_line, printable
from .found import Found, Memory, Quote
from .import_action import ImportAction
from .placing import Places

LONGEST_FACT = 1000  # the receipt keeps the rest
RETIRED = (Status.SUPERSEDED, Status.REJECTED)
WITHDRAWN = "withdrawn"


class Learner:
    """For one source."""

    def __init__(self, action: ImportAction, found: Found, places: Places) -> None:
        self.action, self.store, self.found, self.places = action, action.store, found, places
        self.tombstones = Tombstones(self.store)
        self.successors = {memory.replaced_by for memory in found.memories if not memory.merged}
        self.facts: dict[str, int] = {}  # by key
        self.fresh: set[str] = set()  # the keys that no earlier import has seen
        self.forgotten = 0

    def run(self) -> None:
        # What holds goes first, or it could be taken for a repeat of the wording that it replaced.
        memories = sorted(self.found.memories, key=lambda m: (m.status in RETIRED, m.at or 0))
        if self.found.whole_file:
            self._withdraw_missing_rules()
        for memory in memories:
            self._take(memory)
        holding = {self.facts.get(m.key) for m in memories if m.status not in RETIRED}
        for memory in memories:
            if memory.status in RETIRED and self.facts.get(memory.key) not in {None, *holding}:
                self._retire(memory)
        self.action.at = self.action.began_at
        for a, b, reason in self.found.clashes:
            self._clash(a, b, reason)

    def _project_id(self, memory: Memory) -> int | None:
        is_global = self.places.scope_of(memory) is Scope.GLOBAL
        return None if is_global else self.places.project(memory.project).id

    def _uid(self, memory: Memory, quote: Quote) -> str:
        query = "SELECT max(uid) FROM projects WHERE id = ?"
        (project,) = self.store.db.execute(query, (self._project_id(memory),)).fetchone()
        name = (
            self.found.system,
            project,
            memory.key,
            safe_text(memory.text),
            safe_text(quote.text),
        )
        return hashlib.sha256(repr(name).encode()).hexdigest()[:32]

    def _quotes(self, memory: Memory) -> dict[str, Quote]:
        return {self._uid(memory, quote): quote for quote in memory.quotes or [Quote(memory.text)]}

    def _take(self, memory: Memory) -> None:
        db, quotes, claim = self.store.db, self._quotes(memory), self._claim(memory)
        if not claim.text:
            return
        if self._was_forgotten(memory, claim, [*quotes]):
            self.forgotten += 1
            return
        for uid in [*quotes]:
            if row := db.execute("SELECT fact_id FROM receipts WHERE uid = ?", (uid,)).fetchone():
                self.facts[memory.key] = row[0]
                del quotes[uid]
        for uid, quote in quotes.items():
            is_first = memory.key not in self.facts
            receipt = self._receipt(memory, quote, is_first)
            self.action.at = receipt.at
            with self.action.naming_receipt(uid):
                if is_first:
                    self.facts[memory.key] = self._learn(memory, claim, receipt).id
                    self.fresh.add(memory.key)
                else:
                    add_receipt(self.action, self.facts[memory.key], receipt)
            if is_first and (memory.confirmed_at or 0) > receipt.at + 3600:
                again = replace(receipt, at=min(memory.confirmed_at or 0, self.action.began_at))
                add_receipt(self.action, self.facts[memory.key], again)
        if self.found.whole_file:
            self._reinstate(self.facts[memory.key])

    def _was_forgotten(self, memory: Memory, claim: Claim, uids: list[str]) -> bool:
        said = "\n".join((claim.text, claim.rationale, *claim.keywords, *claim.paths))
        said_at = 0 if self.found.whole_file else memory.at or 0
        query = "SELECT 1 FROM removed_events WHERE uid = ?"
        return self.tombstones.blanked(said, said_at) != said or all(
            self.store.db.execute(query, (bytes.fromhex(uid),)).fetchone() for uid in uids
        )

    def _claim(self, memory: Memory) -> Claim:
        claim = describe(one_line(safe_text(memory.text), LONGEST_FACT)).claim
        return replace(
            claim,
            kind=memory.kind or claim.kind,
            scope=self.places.scope_of(memory),  # no wording makes a repository's file global
            negated=memory.negated or claim.negated,
            confidence=memory.confidence,
            rationale=one_line(safe_text(memory.rationale), LONGEST_FACT) or claim.rationale,
            keywords=tuple(dict.fromkeys((*claim.keywords, *map(safe_text, memory.keywords)))),
            paths=tuple(dict.fromkeys((*claim.paths, *map(safe_text, memory.paths)))),
        )

    def _receipt(self, memory: Memory, quote: Quote, is_first: bool) -> Receipt:
        at = (memory.at or quote.at) if is_first else (quote.at or memory.at)
        receipt = Receipt(
            quote=self.tombstones.blanked(safe_text(quote.text), at or 0),
            speaker=self.found.system,
            authority=memory.authority,
            at=min(at or self.action.began_at, self.action.began_at),
            source=printable(str(memory.file)),
            line=memory.line,
        )
        return self._traced(receipt, quote.session) if len(quote.session) >= 8 else receipt

    def _traced(self, receipt: Receipt, session: str) -> Receipt:
        """To its session if that is here, and to the person if a prompt there has the words."""
        sessions = self.store.tuples(
            """SELECT id, host FROM sessions WHERE native_id >= ? AND native_id < ? || '~'
            AND parent_id IS NULL LIMIT 2""",
            (printable(session),) * 2,
        )
        if len(sessions) != 1:
            return receipt
        receipt = replace(receipt, session_id=sessions[0][0], agent=sessions[0][1])
        query = "SELECT 1 FROM events WHERE session_id = ? AND kind = 'prompt' AND instr(text, ?)"
        said = self.store.db.execute(query, (receipt.session_id, receipt.quote)).fetchone()
        is_theirs = said and receipt.authority is Authority.AGENT
        return (
            replace(receipt, speaker=PERSON, authority=Authority.PERSON) if is_theirs else receipt
        )

    def _learn(self, memory: Memory, claim: Claim, receipt: Receipt) -> Fact:
        project_id = self._project_id(memory)
        if memory.status in RETIRED:
            return self._learn_history(claim, receipt, project_id)
        holds = memory.status is not Status.PROPOSED
        # The source's status decides, not how sure it was.
        sure = replace(claim, confidence=max(claim.confidence, SURE)) if holds else claim
        statement = Statement(sure, receipt.quote, memory.key in self.successors)
        fact = learn(self.action, statement, receipt, project_id, only_propose=not holds)
        if holds and fact.status is Status.PROPOSED:
            if fact.authority <= Authority.REPOSITORY:  # not with what an agent added to its own
                self.action.change("facts", fact.id, **claim_columns(claim))
            values = {"status": Status.CURRENT, "scope": claim.scope, "confidence": sure.confidence}
            self.action.change("facts", fact.id, **values)
            self.action.log("accepted", get_fact(self.store, fact.id))
            fact = take_effect(self.action, fact.id)
        elif self.action.is_new(fact.id) and fact.times_said == 1:
            self.action.change("facts", fact.id, confidence=claim.confidence)
        return fact

    def _learn_history(self, claim: Claim, receipt: Receipt, project_id: int | None) -> Fact:
        """What no longer holds meets no rival, so it starts as a proposal that is then retired."""
        twin = find_twin(self.store, claim, receipt, project_id)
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

    def _retire(self, memory: Memory) -> None:
        """Unless a higher authority stands behind it here, or it was said again since."""
        fact = get_fact(self.store, self.facts[memory.key])
        successor_id = self.facts.get(memory.replaced_by, fact.id)
        successor = get_fact(self.store, successor_id) if successor_id != fact.id else None
        if fact.status in RETIRED:
            return
        ended_at = memory.ended_at or (successor and successor.valid_from) or fact.confirmed_at
        ended_at = max(ended_at, fact.valid_from)
        authority, said_at = self.store.db.execute(
            "SELECT max(authority), max(at) FROM receipts WHERE fact_id = ? AND speaker != ?"
            " AND source = ''",
            (fact.id, self.found.system),
        ).fetchone()
        outranks = (authority or 0) > memory.authority or (said_at or 0) > ended_at
        if fact.in_force and (outranks or fact.authority is Authority.CURATED):
            if successor and successor.in_force and memory.key in self.fresh and not memory.merged:
                record_clash(self.action, successor, fact, f"replaced in {self.found.system}")
            return
        self.action.at = min(ended_at, self.action.began_at)
        if successor and memory.merged:
            self.action.change("facts", fact.id, status=memory.status, superseded_by=successor.id)
            self.action.log("merged", fact, f"The same as: {successor.text}")
        elif successor:
            supersede(self.action, fact, successor, ended_at, MEMTUI)
        else:
            self.action.change("facts", fact.id, status=memory.status, valid_to=ended_at)
            self.action.log(memory.status, fact, f"It no longer held in {self.found.system}.")

    def _clash(self, a: str, b: str, reason: str) -> None:
        """Once only: the person may have settled it since."""
        sides = facts_by_id(self.store, (self.facts.get(key, 0) for key in (b, a)))
        if {a, b} & self.fresh and len(sides) == 2 and all(side.in_force for side in sides):
            reason = one_line(safe_text(reason), 200) or f"marked in {self.found.system}"
            pair = sorted(side.id for side in sides)
            query = "SELECT id FROM conflicts WHERE fact_a = ? AND fact_b = ?"
            if not self.store.db.execute(query, pair).fetchone():
                record_clash(self.action, sides[0], sides[1], reason)
                (conflict_id,) = self.store.db.execute(query, pair).fetchone()
                self.action.change("conflicts", conflict_id, marked=True)

    def _withdraw_missing_rules(self) -> None:
        """A rule that rested on this file alone goes when the file no longer has it."""
        present = {uid for memory in self.found.memories for uid in self._quotes(memory)}
        homes = {self._project_id(memory) for memory in self.found.memories}
        rows = self.store.tuples(
            """SELECT fact_id, group_concat(uid) FROM receipts
            WHERE fact_id IN (SELECT fact_id FROM receipts WHERE source = ? AND line IS NOT NULL)
            GROUP BY fact_id HAVING min(source = ?)""",
            (printable(str(self.found.whole_file)),) * 2,
        )
        missing = [fact_id for fact_id, uids in rows if not present & {*uids.split(",")}]
        for fact in facts_by_id(self.store, missing):
            home = fact.project_id if fact.scope is Scope.PROJECT else None
            is_ours = fact.authority < Authority.CURATED and (home in homes or not homes)
            if is_ours and fact.status not in RETIRED:
                ended = {"status": Status.SUPERSEDED, "valid_to": self.action.began_at}
                self.action.change("facts", fact.id, **ended)
                self.action.log(WITHDRAWN, fact, "Its file no longer says so.")

    def _reinstate(self, fact_id: int) -> None:
        """A withdrawn rule that is back in its file."""
        query = """SELECT action FROM ledger WHERE fact_id = ?
            AND (SELECT status FROM facts WHERE id = fact_id) = 'superseded' ORDER BY id DESC"""
        last = self.store.db.execute(query, (fact_id,)).fetchone()
        if last and last[0] == WITHDRAWN:
            self.action.at = self.action.began_at
            is_sure = get_fact(self.store, fact_id).confidence >= SURE
            status = Status.CURRENT if is_sure else Status.PROPOSED
            self.action.change("facts", fact_id, status=status, valid_to=None)
            self.action.log("learned", get_fact(self.store, fact_id), "Its file says so again.")
            if is_sure:
                take_effect(self.action, fact_id)
