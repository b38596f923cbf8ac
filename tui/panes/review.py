"""A walk through all that needs a person: each question with its evidence, and one key for it."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widget import Widget

from ...core.agents import agent_label
from ...core.api import Memory, View
from ...core.api.conflicts import advise
from ...core.api.review import SKIPPED, Move, Scan, Suggestion
from ...core.errors import MemtuiError
from ...core.model import Conflict, Fact, Kind, Scope
from ...core.text.display import one_line, plural
from .. import processes
from ..dialogs.prompt import Prompt
from ..format import review, words
from ..format.facts import link_rows
from ..keys import key
from ..widgets.bars import ButtonBar, RoundProgress, key_button
from ..widgets.detail import Detail, Paragraph, labelled, reasons, receipts
from ..widgets.lines import dotted, muted, spread, text
from ..widgets.listing import Heading
from ..widgets.rows import Rows
from .base import PaneScreen, SessionLine
from .conflict_actions import BOTH, MERGE, NEWER, OLDER, QUALIFY, ConflictActions
from .fact_actions import ask_to_merge, outcome

REST_SECONDS = 30.0  # between scans, while capture keeps changing the store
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


class Scans:
    """The latest scan of each view. One runs at a time, and only once the store has changed."""

    def __init__(self, owner: Widget, memory: Memory, done: Callable[[str], None]) -> None:
        self.owner, self.memory = owner, memory
        self.done = done  # is given what went wrong, if anything did
        self._found: dict[View, Scan] = {}
        self._view: View | None = None
        self._own_writes = self._outside_changes = 0
        self._ended_at, self._is_running = 0.0, False

    def latest(self, rest: float = REST_SECONDS) -> Scan | None:
        """Returns the view's last scan, and starts another if one is due."""
        view, (outside, own) = self.memory.view, self.memory.revision()
        rested = time.monotonic() - self._ended_at >= rest
        due = (view, own) != (self._view, self._own_writes)
        if (due or (rested and outside != self._outside_changes)) and not self._is_running:
            self._view, self._own_writes, self._outside_changes = view, own, outside
            self._is_running = True
            self.owner.run_worker(self._run(view), group="scan")
        return self._found.get(view)

    def ignoring(self, change: Callable[[], str]) -> str:
        """Runs a change that is no reason to scan again."""
        before = self.memory.revision()[1]
        news = change()
        self._own_writes += self.memory.revision()[1] - before
        return news

    async def _run(self, view: View) -> None:
        problem = ""
        try:
            self._found[view] = await processes.scan(self.memory.within(view))
        except MemtuiError as error:
            self._found.setdefault(view, Scan())
            problem = str(error)
        self._ended_at, self._is_running = time.monotonic(), False
        self.done(problem)


class ReviewPane(ConflictActions):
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

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.progress, self.answers = RoundProgress(), ButtonBar("answers")
        self.detail = Detail("evidence")
        self.rows: Rows[Suggestion] = Rows(
            partial(_draw, main_screen), lambda s: s.id, self._moved, id="suggestions"
        )
        self.scans = Scans(self, self.memory, self._scanned)
        self.walk = self.memory.review.walk()
        self._walks = {self.memory.view: self.walk}
        self._asked: tuple[Suggestion, str] | None = None  # what a key or its dialog answers
        self._reopened: list[str] = []
        self._replaced_at: float | None = None

    @property
    def main(self) -> Rows[Suggestion]:
        return self.rows

    def compose(self) -> ComposeResult:
        question = Vertical(self.sides, self.detail, id="question")
        yield self.progress
        yield self.answers  # at the top, where no toast covers it
        yield Container(self.rows, question, id="walk")

    def reload(self) -> None:
        view = self.memory.view
        self.walk = walk = self._walks.setdefault(view, self.memory.review.walk())
        scan, answered, shown = self.scans.latest(), [*walk.answers], _gist(self.rows.selected)
        waiting = walk.refresh(scan or Scan())
        self._reopened = [name for name in answered if name not in walk.answers]
        more = bool(walk.answers and not waiting and scan and walk.next_round().refresh(scan))
        ending = review.ending(walk.tally(), more) if scan else review.LOOKING
        self.set_class(not waiting, "-empty")
        self.rows.border_title = "Review"
        replaced_at = self._replaced_at
        self.rows.show(_grouped(waiting), ending)
        is_replaced = shown and shown != _gist(self.rows.selected)
        self._replaced_at = time.monotonic() if is_replaced else replaced_at
        self.progress.show(len(walk.answers), walk.total, "" if scan else "looking for more…")

    def enter(self) -> None:
        super().enter()
        self.scans.latest(rest=0)
        self._replaced_at = None
        if self.walk.answers and not self.walk.waiting:
            self._next_round()

    def return_to(self, fact_ids: list[int]) -> None:
        """Selects the question that an undo reopened. Undoing a rule leaves no fact to go by."""
        about = [s.id for s in self.walk.waiting if not s.fact_ids.isdisjoint(fact_ids)]
        for name in (*self._reopened, *about):
            if self.rows.select(name):
                break
        self._replaced_at = None

    def copied_text(self) -> str | None:
        if (chosen := self.rows.selected) is None:
            return None
        return "\n".join(fact.text for fact in chosen.facts) or chosen.text

    def require_conflict(self) -> Conflict | None:
        chosen = self._question("settled")
        if chosen and not chosen.conflict:
            self.tell("That key is for a conflict, and this isn't one.", refused=True)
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
            self.tell(review.NO_QUESTION, refused=True)
        elif chosen.conflict:
            self.follow_side(chosen.conflict)
        elif chosen.recurrence is None:
            self.follow(chosen.facts[0])
        else:
            pointed_at = self.detail.selected_key if self.detail.has_keys else None
            sightings = chosen.recurrence.sightings
            seen = next((seen for seen in sightings if seen == pointed_at), sightings[-1])
            self.main_screen.go_to(SessionLine(seen.session_id, seen.event_id, [seen.quote]))

    def apply(self, operation: Callable[[], str]) -> None:
        """Applies an answer and notes it in the round. Only the round's last one starts a scan."""

        def answer() -> str:
            before = self.walk.last_action()
            news = operation()
            if self._asked and (action_id := self.walk.last_action()) > before:
                self.walk.note(*self._asked, action_id)
            return news

        is_last = len(self.walk.waiting) <= 1
        super().apply(answer if is_last else partial(self.scans.ignoring, answer))
        self._replaced_at = None

    def _next_round(self) -> None:
        self._walks[self.memory.view] = self.walk.next_round()
        self.reload()

    def _scanned(self, problem: str) -> None:
        if problem:
            self.tell(problem, refused=True)
        if self.display:
            self.reload()

    def _question(self, verb: str) -> Suggestion | None:
        """Returns the question that a key answers, or says why there is none."""
        if (chosen := self.rows.selected) is None:
            self.tell(review.NO_QUESTION, refused=True)
        elif self._replaced_at and time.monotonic() - self._replaced_at < GLANCE_SECONDS:
            self.tell("The question has just changed, so nothing was done.", refused=True)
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
        shown = [self.sides.older, self.sides.newer] if conflict else [self.detail] if plain else []
        panels = (self.sides.older, self.sides.newer, self.detail)
        if any(panel.has_keys for panel in panels if panel not in shown):
            self.give_focus(self.rows)
        self.sides.display, self.detail.display = bool(conflict), bool(plain)
        self.sides.show(conflict)
        self.detail.border_title = review.HEADINGS[plain.move] if plain else None
        evidence = _evidence(self.main_screen, plain) if plain else []
        self.detail.describe(plain and plain.id, evidence)
        labels = review.answers(chosen) if chosen else {}
        self.answers.show([key_button(b, self, labels[b.key]) for b in ANSWERS if b.key in labels])


def _gist(shown: Suggestion | None) -> Hashable:
    """Returns what a key would act on, to notice when that changes."""
    if shown is None:
        return None
    suggested = advise(shown.conflict).keep if shown.conflict else None
    return shown.id, suggested and suggested.id, *(fact.text for fact in shown.facts)


def _outcome(chosen: Suggestion, fact: Fact) -> str:
    return outcome(review.DONE[chosen.move], [fact])


def _grouped(waiting: Sequence[Suggestion]) -> list[Suggestion | Heading]:
    items: list[Suggestion | Heading] = []
    for move, group in groupby(waiting, key=lambda suggestion: suggestion.move):
        members = list(group)
        items += [Heading(review.HEADINGS[move], str(len(members))), *members]
    return items


def _draw(main_screen: PaneScreen, item: Suggestion, width: int) -> list[Content]:
    count = len(item.recurrence.sightings if item.recurrence else item.facts)
    note = {
        Move.RULE: plural(count, "session"),
        Move.PROMOTE: plural(count, "project"),
        Move.CONFIRM: _doubt(item.facts[0]) if item.facts else "",
    }.get(item.move, "")
    several = main_screen.memory.view.project_id is None and item.move is not Move.PROMOTE
    place = review.place(main_screen.memory, item) if several else ""
    about = muted(f" {dotted(note, place)}")
    first = spread(text(item.text), about, width)
    sign = {Move.MERGE: "≈", Move.CONFLICT: "≠"}.get(item.move)
    return [first, muted(f"{sign} {item.facts[1].text}")] if sign else [first]


def _evidence(main_screen: PaneScreen, chosen: Suggestion) -> list[Paragraph | Heading]:
    memory = main_screen.memory
    reason = f"{chosen.why} {review.effect(memory, chosen)}"
    paragraphs: list[Paragraph | Heading] = [Paragraph("text", text((chosen.text, "bold")))]
    # A promotion names every project.
    others = chosen.facts if chosen.move is Move.PROMOTE else chosen.facts[1:]
    paragraphs += [labelled(_where(main_screen, fact), fact.text, fact) for fact in others]
    if chosen.move is Move.PROPOSAL:
        paragraphs += reasons(chosen.facts[0])
    paragraphs += [Paragraph("why", muted(reason)), Heading("Evidence")]
    if chosen.move is Move.CONFIRM:
        fact = chosen.facts[0]
        paragraphs += [labelled(*row) for row in link_rows(fact, memory.facts.links(fact))]
    for seen in reversed(chosen.recurrence.sightings if chosen.recurrence else ()):
        where = dotted(agent_label(seen.agent), words.moment(seen.at))
        paragraphs.append(Paragraph(seen, muted(where), seen.quote))
    for fact in chosen.facts:
        paragraphs += receipts(memory.facts.receipts(fact))
    return paragraphs


def _where(main_screen: PaneScreen, fact: Fact) -> str:
    project = main_screen.project_names.get(fact.project_id or 0)
    return f"In {project}" if project and fact.scope is Scope.PROJECT else "Global"


def _doubt(fact: Fact) -> str:
    if fact.missing:
        return f"{one_line(fact.missing[0], 24)} is gone"
    return words.age(fact.confirmed_at)
