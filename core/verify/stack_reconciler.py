"""One meeting of a project's memory with its checkout."""

from pathlib import Path

from ..clock import DAY
from ..model import IN_FORCE, Fact, Scope
from ..resolve.resolver import record_clash
from ..stack.claims import stances
from ..stack.compare import Judgement, judge
from ..stack.detect import Finding
from ..stack.survey import Choice, Survey, is_worded_for
from ..store.database import Store
from ..store.facts import facts_by_id, get_fact, list_facts
from ..store.journal import MEMTUI, Action
from ..store.view import View
from .stack_choices import Recorder
from .stack_report import Report


class Weighing:
    """Use it inside `store.writing()`. Off the main line it only adds to what memory says."""

    def __init__(
        self, store: Store, project_id: int, root: Path, seen: Survey, is_main: bool
    ) -> None:
        self.store, self.project_id, self.seen, self.is_main = store, project_id, seen, is_main
        self.action = Action(store, MEMTUI)
        self.recorder = Recorder(self.action, project_id, root)
        self.report = Report(
            files_read=len(seen.files),
            unreadable=seen.unreadable,
            is_whole=seen.is_whole,
            is_main_line=is_main,
        )

    def run(self) -> Report:
        if not self.seen.files:  # a missing or empty checkout is no witness
            return self.report
        before = self.store.db.total_changes
        facts = list_facts(self.store, View(self.project_id), IN_FORCE)
        self.judged = [(fact, judge(fact, self.seen)) for fact in facts]
        self.own = self.recorder.own_facts()
        query = (
            "SELECT fact_id, at FROM confirmations JOIN facts ON id = fact_id WHERE project_id = ?"
        )
        self.confirmed_at = dict(self.store.tuples(query, (self.project_id,)))
        self.report.choices = [(choice, self._hold(choice)) for choice in self.seen.choices()]
        if self.is_main:
            self._retire_outgrown()
        self._confirm()
        self._dispute()
        self.report.changed = self.store.db.total_changes != before
        return self.report

    def _hold(self, choice: Choice) -> Fact | None:
        """The fact that states a choice, which is new only if none does."""
        known, uid = self.recorder.known(choice)
        if known and known.in_force:
            return known
        bearer = self._bearer(choice)
        if not uid or (bearer and not self.recorder.has_twin(choice)):
            return bearer
        if not (bearer or self._may_change(choice)):
            return None
        fact = self.recorder.learn(choice, uid)
        if fact.in_force and all(fact.id != other.id for other, _ in self.judged):
            self.report.added.append(fact)
        return fact if fact.in_force else None

    def _bearer(self, choice: Choice) -> Fact | None:
        """Someone else's fact that says as much, and has been borne out."""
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
        """A branch, or a view with gaps, doesn't take back what the repository has shown."""
        return (self.is_main and self.seen.sees_all_of(choice.topic)) or not any(
            is_worded_for(fact.text, choice.findings[0])
            if fact.id in self.own
            else _topics(judgement) & {choice.topic.name}
            for fact, judgement in self.judged
            if fact.id in self.own or fact.id in self.confirmed_at
        )

    def _retire_outgrown(self) -> None:
        """Ours go when the topic has another answer, or their file is there and has none."""
        holding = {fact.id for _, fact in self.report.choices if fact}
        for fact, _ in self.judged:
            if fact.id not in self.own or fact.id in holding:
                continue
            heirs = [
                heir
                for choice, heir in self.report.choices
                if is_worded_for(fact.text, choice.findings[0])
            ]
            is_there = any(self.own[fact.id].startswith(f"{path} ") for path in self.seen.files)
            topics = [stance.topic for stance in stances(fact.text)]
            is_clear = (
                all(map(self.seen.sees_all_of, topics)) if topics else not self.seen.unreadable
            )
            if is_clear and self.seen.is_whole and (heirs or is_there):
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
                self.store.db.execute("DELETE FROM confirmations WHERE fact_id = ?", (fact.id,))

    def _renew(self, fact: Fact, finding: Finding) -> None:
        """Once a day at most, so that the brief stays the same from one session to the next."""
        self.report.confirmed.append(fact)
        self.report.evidence[fact.id] = finding
        last = self.confirmed_at.get(fact.id, 0)
        at = last if 0 <= self.action.at - last < DAY else self.action.at
        path, saying = map(self.recorder.storable, (finding.path, finding.saying))
        row = (fact.id, path, finding.line, saying, at)
        if self.store.tuples("SELECT * FROM confirmations WHERE fact_id = ?", row[:1]) != [row]:
            self.store.db.execute("REPLACE INTO confirmations VALUES (?, ?, ?, ?, ?)", row)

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
        query = "SELECT state FROM conflicts WHERE fact_a = ? AND fact_b = ?"
        if not self.store.db.execute(query, sorted((side.id, fact.id))).fetchone():
            is_version = finding.topic.is_language
            reason = f"the {finding.member} version" if is_version else finding.topic.name
            record_clash(self.action, side, fact, reason)
        fact = get_fact(self.store, fact.id)
        (state,) = self.store.db.execute(query, sorted((side.id, fact.id))).fetchone()
        listed = {"open": self.report.contradicted, "override": self.report.overridden}
        if state in listed and fact.id not in self.report.evidence:
            listed[state].append(fact)
            self.report.evidence[fact.id] = finding


def _topics(judgement: Judgement) -> set[str]:
    return {finding.topic.name for finding in judgement.against}
