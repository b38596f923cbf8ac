"""Takes a checkout's choices through the resolver, and retires our own facts that it outgrew."""

import hashlib
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..capture.clean import safe_text
from ..distill import describe
from ..model import Authority, Claim, Fact, Receipt, Scope, Statement, Status
from ..resolve.repo_check import RESTS_ON_IT, SPEAKER
from ..resolve.resolver import find_twin, learn, supersede
from ..stack.survey import Choice
from ..store.facts import claim_columns, get_fact
from ..store.journal import MEMTUI, Action
from ..store.tombstones import Tombstones, is_buried_wording

WITHDRAWN = "withdrawn"


class Recorder:
    def __init__(self, action: Action, project_id: int, root: Path) -> None:
        self.action, self.store, self.project_id, self.root = action, action.store, project_id, root
        query = "SELECT uid FROM projects WHERE id = ?"
        (self._salt,) = self.store.db.execute(query, (project_id,)).fetchone()
        self._tombstones = Tombstones(self.store)

    def storable(self, text: str) -> str:
        """The checkout still holds what was forgotten."""
        return self._tombstones.blanked(safe_text(text), 0)

    def known(self, choice: Choice) -> tuple[Fact | None, str]:
        """The fact that last took this choice, and the uid for its next receipt: empty if none may.

        A choice can come back after another has had its turn, and each turn has its own receipt.
        """
        db, last = self.store.db, None
        if self._tombstones.blanked(choice.text, 0) != choice.text or is_buried_wording(
            self.store, self.project_id, choice.text
        ):
            return None, ""
        for turn in count():
            uid = hashlib.sha256(f"{self._salt} {turn} {choice.text}".encode()).hexdigest()[:32]
            query = "SELECT 1 FROM removed_events WHERE uid = ?"
            if db.execute(query, (bytes.fromhex(uid),)).fetchone():
                return None, ""
            if not (
                row := db.execute("SELECT fact_id FROM receipts WHERE uid = ?", (uid,)).fetchone()
            ):
                break
            last = get_fact(self.store, row[0])
        while last and last.merged and last.superseded_by:
            last = get_fact(self.store, last.superseded_by)
        return last, uid if last is None or self._gave_way(last) else ""

    def _gave_way(self, fact: Fact) -> bool:
        """To the repository itself. What the person rejected or overruled stays away."""
        if fact.status is not Status.SUPERSEDED:
            return False
        query = """SELECT 1 FROM confirmations WHERE fact_id = ?
            UNION ALL SELECT 1 FROM receipts WHERE fact_id = ? AND speaker = ?"""
        heir = fact.superseded_by
        return not heir or bool(self.store.db.execute(query, (heir, heir, SPEAKER)).fetchone())

    def has_twin(self, choice: Choice) -> bool:
        twin = find_twin(self.store, _claim(choice), self._receipt(choice), self.project_id)
        return bool(twin and twin.in_force)

    def learn(self, choice: Choice, uid: str) -> Fact:
        """It meets no rival here: only `judge` knows what else the checkout has."""
        action, claim, receipt = self.action, _claim(choice), self._receipt(choice)
        fact = learn(action, Statement(claim, receipt.quote), receipt, self.project_id, among=())
        query = "SELECT max(id) FROM receipts WHERE fact_id = ?"
        action.change("receipts", self.store.db.execute(query, (fact.id,)).fetchone()[0], uid=uid)
        is_a_guess = fact.status is Status.PROPOSED and fact.scope is Scope.PROJECT
        if is_a_guess or (fact.in_force and self._was_only_an_agents(fact)):
            # The repository's word mustn't come to cover what another version added.
            action.change("facts", fact.id, **claim_columns(claim))
        if is_a_guess:
            action.change("facts", fact.id, status=Status.CURRENT, confidence=claim.confidence)
            action.log("accepted", get_fact(self.store, fact.id))
        return get_fact(self.store, fact.id)

    def _was_only_an_agents(self, fact: Fact) -> bool:
        query = "SELECT max(authority) FROM receipts WHERE fact_id = ? AND speaker != ?"
        (others,) = self.store.db.execute(query, (fact.id, SPEAKER)).fetchone()
        return fact.authority is Authority.REPOSITORY and 0 < (others or 0) <= Authority.AGENT

    def _receipt(self, choice: Choice) -> Receipt:
        first = choice.findings[0]
        return Receipt(
            quote=self.storable("; ".join(f"{f.path} {f.saying}" for f in choice.findings)),
            speaker=SPEAKER,
            authority=Authority.REPOSITORY,
            at=self.action.at,
            source=self.storable(str(self.root / first.path)),
            line=first.line,
        )

    def own_facts(self) -> dict[int, str]:
        """Those that rest on the repository alone, with the quote of each."""
        return dict(
            self.store.tuples(
                f"""SELECT f.id, max(quote) FILTER (WHERE speaker = ?)
                FROM facts f JOIN receipts ON fact_id = f.id
                WHERE project_id = ? AND scope = 'project' AND status = 'current'
                    AND curated_at IS NULL
                GROUP BY f.id HAVING {RESTS_ON_IT}""",
                (SPEAKER, self.project_id),
            )
        )

    def retire(self, fact: Fact, heir: Fact | None) -> None:
        if heir:
            supersede(self.action, fact, heir, self.action.at, MEMTUI)
        else:
            ended = {"status": Status.SUPERSEDED, "valid_to": self.action.at, "pinned": False}
            self.action.change("facts", fact.id, **ended)
            self.action.log(WITHDRAWN, fact, "The repository no longer says so.")


def _claim(choice: Choice) -> Claim:
    claim = describe(choice.text).claim
    return replace(
        claim, text=choice.text, kind=choice.kind, scope=Scope.PROJECT, confidence=1.0, paths=()
    )
