"""A walk through all that needs a person: each question with its evidence, and one key for it."""

import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from ...core.api.conflicts import advise
from ...core.api.review import SKIPPED, Move, Scan, Suggestion
from ...core.model import Conflict, Fact, Kind
from ...core.text.display import one_line, plural
from ..dialogs.prompt import Prompt
from ..format import review
from ..keys import key
from ..scan_process import Scans
from ..widgets.bars import ButtonBar, key_button
from ..widgets.detail import Detail
from ..widgets.progress import Progress
from ..widgets.rows import Rows
from . import review_rows
from .base import Frame, Line
from .conflict_actions import BOTH, MERGE, NEWER, OLDER, QUALIFY, Settling
from .fact_changes import outcome
from .pair_actions import ask_to_merge

GLANCE_SECONDS = 1.0  # a key that comes sooner after a question was replaced meant the old one
# The line under the progress bar names these, as what each does depends on the question.
ANSWERS = [
    key("a", "accept", "accept", "Do what is suggested.", "review.accept"),
    OLDER,
    NEWER,
    BOTH,
    key("x", "reject", "reject", "Reject its facts: they don't hold.", "review.reject"),
    key("e", "edit", "edit", "Accept it in other words.", "review.edit"),
    key("d", "dismiss", "dismiss", "Dismiss it, so that it doesn't come back.", "review.dismiss"),
    QUALIFY,
    MERGE,
]


class ReviewPane(Settling):
    TITLE = "Review"
    BINDINGS = [
        *(replace(binding, show=False) for binding in ANSWERS),
        key("s", "skip", "skip", "Skip it until the next round.", "review.skip"),
        key(
            "enter",
            "open",
            "source",
            "Go to where it was said; at the end, go on.",
            "review.source",
        ),
    ]

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.progress, self.answers = Progress(), ButtonBar("answers")
        self.detail = Detail("evidence")
        self.rows: Rows[Suggestion] = Rows(
            partial(review_rows.lines, frame), lambda s: s.id, self._moved, id="suggestions"
        )
        self.scans = Scans(self, self.memory, self._scanned)
        self.walk = self.memory.review.walk()
        self._walks = {frame.view: self.walk}
        self._asked: tuple[Suggestion, str] | None = None  # what a key or its dialog answers
        self._reopened: list[str] = []
        self._replaced_at: float | None = None

    @property
    def main(self) -> Rows[Suggestion]:
        return self.rows

    def compose(self) -> ComposeResult:
        question = Vertical(self.case, self.detail, id="question")
        yield self.progress
        yield self.answers  # at the top, where no toast covers it
        yield Container(self.rows, question, id="walk")

    def reload(self) -> None:
        view = self.frame.view
        self.walk = walk = self._walks.setdefault(view, self.memory.review.walk())
        scan, answered, shown = self.scans.latest(view), [*walk.answers], _gist(self.rows.selected)
        waiting = walk.refresh(scan or Scan())
        self._reopened = [name for name in answered if name not in walk.answers]
        more = bool(walk.answers and not waiting and scan and walk.next_round().refresh(scan))
        ending = review.ending(walk.tally(), more) if scan else review.LOOKING
        self.set_class(not waiting, "-empty")
        self.rows.border_title = "Review"
        replaced_at = self._replaced_at
        self.rows.show(review_rows.grouped(waiting), ending)
        is_replaced = shown and shown != _gist(self.rows.selected)
        self._replaced_at = time.monotonic() if is_replaced else replaced_at
        self.progress.show(len(walk.answers), walk.total, "looking for more…" * (not scan))

    def enter(self) -> None:
        super().enter()
        self.scans.latest(self.frame.view, rest=0)
        self._replaced_at = None
        if self.walk.answers and not self.walk.waiting:
            self._next_round()

    def return_to(self, fact_ids: list[int]) -> None:
        """Undoing a rule leaves no fact to know it by, so the round says what has come back."""
        about = [s.id for s in self.walk.waiting if not s.fact_ids.isdisjoint(fact_ids)]
        for name in (*self._reopened, *about):
            if self.rows.select(name):
                break
        self._replaced_at = None

    def copied_text(self) -> str | None:
        if (chosen := self.rows.selected) is None:
            return None
        return "\n".join(fact.text for fact in chosen.facts) or chosen.text

    def conflict(self) -> Conflict | None:
        chosen = self._question("settled")
        if chosen and not chosen.conflict:
            self.frame.tell("That key is for a conflict, and this isn't one.", refused=True)
        return chosen.conflict if chosen else None

    def action_accept(self) -> None:
        if chosen := self._question("accepted"):
            self.change(lambda: _outcome(chosen, self.memory.review.accept(chosen)))

    def action_dismiss(self) -> None:
        self._decline("dismissed", self.memory.review.dismiss)

    def action_reject(self) -> None:
        self._decline("rejected", self.memory.review.reject)

    def action_skip(self) -> None:
        if chosen := self._question(SKIPPED):
            self.walk.skip(chosen)
            self.reload()
            self._replaced_at = None

    def action_edit(self) -> None:
        if (chosen := self._question("accepted")) is None:
            return

        def save(typed: str, kind: Kind | None) -> None:
            self.apply(lambda: _outcome(chosen, self.memory.review.accept(chosen, typed, kind)))

        if chosen.conflict:
            self.action_rewrite()
        elif len(chosen.facts) > 1:
            ask_to_merge(self, chosen.facts, everywhere=chosen.move is Move.PROMOTE)
        else:
            kind = (chosen.recurrence or chosen.facts[0]).kind
            title = "Accept it in your words"
            self.app.push_screen(Prompt(title, save, value=chosen.text, kind=kind))

    def action_open(self) -> None:
        chosen = self.rows.selected
        if chosen is None and self.walk.answers:
            self._next_round()
        elif chosen is None:
            self.frame.tell(review.NO_QUESTION, refused=True)
        elif chosen.conflict:
            self.follow_side(chosen.conflict)
        elif chosen.recurrence is None:
            self.follow(chosen.facts[0])
        else:
            pointed_at = self.detail.selected_key if self.detail.has_keys else None
            sightings = chosen.recurrence.sightings
            seen = next((seen for seen in sightings if seen == pointed_at), sightings[-1])
            self.frame.go_to(Line(seen.session_id, seen.event_id, [seen.quote]))

    def apply(self, operation: Callable[[], str]) -> None:
        """An answer needs no new scan, unless it ends the round and more may follow."""

        def answer() -> str:
            before = self.walk.last_action()
            news = operation()
            if self._asked and (action_id := self.walk.last_action()) > before:
                self.walk.note(*self._asked, action_id)
            return news

        is_last = len(self.walk.waiting) <= 1
        super().apply(answer if is_last else partial(self.scans.overlooking, answer))
        self._replaced_at = None

    def _next_round(self) -> None:
        self._walks[self.frame.view] = self.walk.next_round()
        self.reload()

    def _scanned(self, problem: str) -> None:
        if problem:
            self.frame.tell(problem, refused=True)
        if self.display:
            self.reload()

    def _question(self, verb: str) -> Suggestion | None:
        if (chosen := self.rows.selected) is None:
            self.frame.tell(review.NO_QUESTION, refused=True)
        elif self._replaced_at and time.monotonic() - self._replaced_at < GLANCE_SECONDS:
            self.frame.tell("The question has just changed, so nothing was done.", refused=True)
            return None
        else:
            self._asked = chosen, verb
        return chosen

    def _decline(self, verb: str, decline: Callable[[Suggestion], None]) -> None:
        def run(chosen: Suggestion) -> str:
            decline(chosen)
            several = verb == "rejected" and len(chosen.facts) > 1
            what = plural(len(chosen.facts), "fact") if several else one_line(chosen.text, 60)
            return f"{verb.title()}: {what}"

        if chosen := self._question(verb):
            self.change(partial(run, chosen))

    def _moved(self) -> None:
        chosen, self._replaced_at = self.rows.selected, None
        conflict = chosen.conflict if chosen else None
        plain = None if conflict else chosen
        hidden = [self.case.older, self.case.newer] * (not conflict) + [self.detail] * (not plain)
        if any(panel.has_keys for panel in hidden):
            self.give_focus(self.rows)
        self.case.display, self.detail.display = bool(conflict), bool(plain)
        self.case.show(conflict)
        self.detail.border_title = review.HEADINGS[plain.move] if plain else None
        evidence = review_rows.evidence(self.frame, plain) if plain else []
        self.detail.describe(plain and plain.id, evidence)
        labels = review.answers(chosen) if chosen else {}
        self.answers.show([key_button(b, self, labels[b.key]) for b in ANSWERS if b.key in labels])


def _gist(shown: Suggestion | None) -> Hashable:
    """What a key would act on."""
    if shown is None:
        return None
    suggested = advise(shown.conflict).keep if shown.conflict else None
    return shown.id, suggested and suggested.id, *(fact.text for fact in shown.facts)


def _outcome(chosen: Suggestion, fact: Fact) -> str:
    return outcome(review.DONE[chosen.move], [fact])
