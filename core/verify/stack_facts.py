"""Keeps a project's stack facts in step with its checkout, and checks the others against it."""

import hashlib
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..capture.clean import safe_text
from ..clock import DAY
from ..distill.claims import parse_fact
from ..model import (
    IN_FORCE,
    Authority,
    Claim,
    Fact,
    Party,
    Receipt,
    Scope,
    Statement,
    Status,
    Support,
)
from ..repo.git_files import is_on_main_line
from ..resolve.resolver import find_twin, learn
from ..resolve.settle import RESTS_ON_IT, SPEAKER, record_clash, supersede
from ..stack.claims import stances
from ..stack.compare import judge
from ..stack.detect import Finding
from ..stack.survey import Choice, Survey, is_worded_for, survey
from ..store.conflicts import conflict_between, may_both_hold
from ..store.database import Store
from ..store.events import removal_of
from ..store.facts import (
    claim_columns,
    fact_with_receipt,
    facts_by_id,
    get_fact,
    list_facts,
    list_receipts,
    receipt_ids,
)
from ..store.journal import MEMTUI, Action
from ..store.links import confirmation_times, is_confirmed, remove_confirmation, save_confirmation
from ..store.projects import project_uid
from ..store.tombstones import Tombstones, is_buried_wording
from ..store.view import View
from .stack_report import Report


def verify_stack(store: Store, project_id: int, root: str | Path) -> Report:
    """Learns a checkout's choices, renews what it confirms, and disputes what it contradicts."""
    seen = survey(root, store.config.excludes_below(Path(root)))
    is_main = is_on_main_line(root)
    with store.writing():
        return StackReconciler(store, project_id, Path(root), seen, is_main).run()


class StackReconciler:
    """Checks facts against one survey of a checkout. Use it inside `store.writing()`.

    Off the main line it only adds to what memory says.
    """

    def __init__(
        self, store: Store, project_id: int, root: Path, seen: Survey, is_main: bool
    ) -> None:
        self.store, self.project_id, self.seen, self.is_main = store, project_id, seen, is_main
        self.action = Action(store, MEMTUI)
        self.recorder = ChoiceRecorder(self.action, project_id, root)
        self.report = Report(
            files_read=len(seen.files),
            unreadable=seen.unreadable,
            is_whole=seen.is_whole,
            is_main_line=is_main,
        )

    def run(self) -> Report:
        if not self.seen.files:  # a missing or empty checkout shows nothing
            return self.report
        facts = list_facts(self.store, View(self.project_id), IN_FORCE)
        self.judged = [(fact, judge(fact, self.seen)) for fact in facts]
        self.own = self.recorder.own_facts()
        self.confirmed_at = confirmation_times(self.store, self.project_id)
        self.report.choices = [(choice, self._fact_for(choice)) for choice in self.seen.choices()]
        if self.is_main:
            self._retire_outgrown()
        self._confirm()
        self._dispute()
        return self.report

    def _fact_for(self, choice: Choice) -> Fact | None:
        """Returns the fact that states a choice, and learns one only if none does."""
        known, uid = self.recorder.known(choice)
        if known and known.in_force:
            return known
        stated_by = self._others_fact(choice)
        if not uid or (stated_by and not self.recorder.has_twin(choice)):
            return stated_by
        if not (stated_by or self._may_change(choice)):
            return None
        fact = self.recorder.learn(choice, uid)
        if fact.in_force and all(fact.id != other.id for other, _ in self.judged):
            self.report.added.append(fact)
        return fact if fact.in_force else None

    def _others_fact(self, choice: Choice) -> Fact | None:
        """Returns someone else's fact that says as much, and that the checkout confirms."""
        wanted = {(finding.member, finding.number) for finding in choice.findings}
        for fact, judgement in self.judged:
            stated = judgement.states | {(member, "") for member, _ in judgement.states}
            topics = {(finding.topic, finding.language) for finding in judgement.support}
            is_about = (choice.topic, choice.findings[0].language) in topics
            is_others = fact.scope is Scope.PROJECT and fact.id not in self.own
            if is_others and is_about and wanted <= stated:
                return fact
        return None

    def _may_change(self, choice: Choice) -> bool:
        """False where a branch, or a survey with gaps, would undo what the repository showed."""
        return (self.is_main and self.seen.sees_all_of(choice.topic)) or not any(
            is_worded_for(fact.text, choice.findings[0])
            if fact.id in self.own
            else any(finding.topic.name == choice.topic.name for finding in judgement.against)
            for fact, judgement in self.judged
            if fact.id in self.own or fact.id in self.confirmed_at
        )

    def _retire_outgrown(self) -> None:
        """Retires our facts whose topic has another answer, or whose file now gives none."""
        seen, holding = self.seen, {fact.id for _, fact in self.report.choices if fact}
        for fact, _ in self.judged:
            if fact.id not in self.own or fact.id in holding:
                continue
            heirs = [
                heir
                for choice, heir in self.report.choices
                if is_worded_for(fact.text, choice.findings[0])
            ]
            is_there = any(self.own[fact.id].startswith(f"{path} ") for path in seen.files)
            topics = [stance.topic for stance in stances(fact.text)]
            is_clear = all(map(seen.sees_all_of, topics)) if topics else not seen.unreadable
            if is_clear and seen.is_whole and (heirs or is_there):
                self.recorder.retire(fact, heirs[0] if heirs else None)
                self.report.withdrawn.append(get_fact(self.store, fact.id))

    def _confirm(self) -> None:
        support = {fact.id: found.support[0] for fact, found in self.judged if found.support}
        for choice, fact in self.report.choices:
            if fact and fact.text == choice.text:
                support[fact.id] = choice.findings[0]
        for fact in facts_by_id(self.store, support):
            if fact.in_force and fact.scope is Scope.PROJECT:
                self._renew(fact, support[fact.id])
        sees_all = self.seen.sees_all
        for fact, judgement in self.judged if self.is_main else ():
            has_lapsed = fact.id in self.confirmed_at and fact.id not in support
            if has_lapsed and (judgement.against or sees_all):
                remove_confirmation(self.store, fact.id)

    def _renew(self, fact: Fact, finding: Finding) -> None:
        """Confirms a fact, once a day at most, so the brief stays the same between sessions."""
        self.report.confirmed.append(fact)
        self.report.evidence[fact.id] = finding
        last = self.confirmed_at.get(fact.id, 0)
        at = last if 0 <= self.action.at - last < DAY else self.action.at
        path, saying = map(self.recorder.storable, (finding.path, finding.saying))
        save_confirmation(self.store, Support(fact.id, path, finding.line, saying), at)

    def _dispute(self) -> None:
        for was, judgement in self.judged:
            is_the_branchs_doing = not self.is_main and was.id in self.confirmed_at
            if was.id in self.own or is_the_branchs_doing:
                continue
            for finding in judgement.against:
                if (side := self._side(finding)) and side.id != was.id:
                    self._clash(side, get_fact(self.store, was.id), finding)

    def _side(self, finding: Finding) -> Fact | None:
        for choice, fact in self.report.choices:
            if choice.topic is finding.topic and choice.findings[0].language == finding.language:
                return fact if fact and fact.scope is Scope.PROJECT else None
        return None

    def _clash(self, side: Fact, fact: Fact, finding: Finding) -> None:
        if not may_both_hold(self.store, side, fact):
            is_version = finding.topic.is_language
            reason = f"the {finding.member} version" if is_version else finding.topic.name
            record_clash(self.action, side, fact, reason, Party.REPOSITORY)
        fact = get_fact(self.store, fact.id)
        _, state = conflict_between(self.store, side.id, fact.id)
        listed = {"open": self.report.contradicted, "override": self.report.overridden}
        if state in listed and fact.id not in self.report.evidence:
            listed[state].append(fact)
            self.report.evidence[fact.id] = finding


class ChoiceRecorder:
    """Takes a checkout's choices through the resolver, and retires the facts made of them."""

    def __init__(self, action: Action, project_id: int, root: Path) -> None:
        self.action, self.store, self.project_id, self.root = action, action.store, project_id, root
        self._salt = project_uid(self.store, project_id)
        self._tombstones = Tombstones(self.store)

    def storable(self, text: str) -> str:
        """Returns text without secrets, or what was forgotten: the checkout still holds that."""
        return self._tombstones.blanked(safe_text(text), 0)

    def known(self, choice: Choice) -> tuple[Fact | None, str]:
        """Returns the fact that last took a choice, and the uid for its next receipt, if any.

        A choice can come back after another has had its turn, and each turn has its own receipt.
        """
        store, text, last = self.store, choice.text, None
        is_blanked = self._tombstones.blanked(text, 0) != text
        if is_blanked or is_buried_wording(store, self.project_id, text):
            return None, ""
        for turn in count():
            uid = hashlib.sha256(f"{self._salt} {turn} {text}".encode()).hexdigest()[:32]
            if removal_of(store, bytes.fromhex(uid)):
                return None, ""
            if not (fact := fact_with_receipt(store, uid)):
                break
            last = fact
        while last and last.merged and last.superseded_by:
            last = get_fact(store, last.superseded_by)
        return last, uid if last is None or self._gave_way(last) else ""

    def _gave_way(self, fact: Fact) -> bool:
        """Whether the repository itself retired it. What the person overruled stays away."""
        if fact.status is not Status.SUPERSEDED:
            return False
        if not (heir := fact.superseded_by) or is_confirmed(self.store, heir):
            return True
        return any(receipt.speaker == SPEAKER for receipt in list_receipts(self.store, heir))

    def has_twin(self, choice: Choice) -> bool:
        twin = find_twin(self.store, _claim(choice), self._receipt(choice), self.project_id)
        return bool(twin and twin.in_force)

    def learn(self, choice: Choice, uid: str) -> Fact:
        """Stores a choice, against no rival: only `judge` knows what else the checkout has."""
        action, claim, receipt = self.action, _claim(choice), self._receipt(choice)
        fact = learn(action, Statement(claim, receipt.quote), receipt, self.project_id, among=())
        action.change("receipts", max(receipt_ids(self.store, fact.id)), uid=uid)
        is_a_guess = fact.status is Status.PROPOSED and fact.scope is Scope.PROJECT
        if is_a_guess or (fact.in_force and self._was_only_an_agents(fact)):
            # The repository's word mustn't come to cover what another version added.
            action.change("facts", fact.id, **claim_columns(claim))
        if is_a_guess:
            action.change("facts", fact.id, status=Status.CURRENT, confidence=claim.confidence)
            action.log("accepted", get_fact(self.store, fact.id))
        return get_fact(self.store, fact.id)

    def _was_only_an_agents(self, fact: Fact) -> bool:
        others = [r.authority for r in list_receipts(self.store, fact.id) if r.speaker != SPEAKER]
        is_ours = fact.authority is Authority.REPOSITORY
        return is_ours and bool(others) and max(others) <= Authority.AGENT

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
        """Returns the quote of each fact that rests on the repository alone, by its id."""
        # The condition is the resolver's, which the store can't import.
        query = f"""SELECT f.id, max(quote) FILTER (WHERE speaker = ?)
            FROM facts f JOIN receipts ON fact_id = f.id
            WHERE project_id = ? AND scope = 'project' AND status = 'current' AND curated_at IS NULL
            GROUP BY f.id HAVING {RESTS_ON_IT}"""
        return dict(self.store.tuples(query, (SPEAKER, self.project_id)))

    def retire(self, fact: Fact, heir: Fact | None) -> None:
        if heir:
            supersede(self.action, fact, heir, self.action.at, MEMTUI)
        else:
            ended = {"status": Status.SUPERSEDED, "valid_to": self.action.at, "pinned": False}
            self.action.change("facts", fact.id, **ended)
            self.action.log("withdrawn", fact, "The repository no longer says so.")


def _claim(choice: Choice) -> Claim:
    claim = parse_fact(choice.text).claim
    return replace(
        claim, text=choice.text, kind=choice.kind, scope=Scope.PROJECT, confidence=1.0, paths=()
    )
