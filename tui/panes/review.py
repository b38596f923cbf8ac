"""A walk through all that needs a person: each question with its evidence, and one key for it."""

import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widget import Widget

from ...core.agents import agent_label
from ...core.api import Memory, View
from ...core.api.conflicts import advise
from ...core.api.review import SKIPPED, Move, Recurrence, Scan, Sighting, Suggestion
from ...core.errors import MemtuiError, RefusedError
from ...core.model import Conflict, Fact, Kind, Scope
from ...core.text.display import one_line, plural
from .. import processes
from ..dialogs.prompt import Prompt
from ..format import review, words
from ..format.facts import link_rows, outcome
from ..format.files import file_name
from ..keys import MEND, key
from ..widgets.bars import ButtonBar, RoundProgress, key_button
from ..widgets.detail import Detail, Paragraph, evidence, labelled, reasons, receipts
from ..widgets.lines import dotted, muted, spread, text
from ..widgets.listing import Heading, under_headings
from ..widgets.rows import Rows
from .base import PaneScreen, SessionLine
from .conflict_actions import BOTH, MERGE, NEWER, OLDER, QUALIFY, ConflictActions
from .fact_actions import ask_to_merge

if TYPE_CHECKING:
    from ...core.api.facts import Draft, Kept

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

    def ignore_writes_since(self, own_writes: int) -> None:
        """Notes that the app's latest writes are no reason to scan again."""
        self._own_writes += self.memory.revision()[1] - own_writes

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
        self.rows: Rows[Suggestion] = Rows(self._draw, self._moved, id="suggestions")
        self.scans = Scans(self, self.memory, self._scanned)
        self.walk = self.memory.review.walk()
        self._walks = {self.memory.view: self.walk}
        self._asked: tuple[Suggestion, str] | None = None  # what a key or its dialog answers
        self._action_before = self._writes_before = 0  # as it was asked
        self._reopened: list[str] = []
        self._replaced_at: float | None = None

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
        groups = groupby(waiting, key=lambda suggestion: review.HEADINGS[suggestion.move])
        self.rows.show(under_headings(groups), ending)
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

    def draft_of(self, item: object) -> "Draft":
        chosen = self.rows.require(review.NO_QUESTION)
        if chosen.recurrence is None:
            return super().draft_of(chosen.facts[0])
        seen = self._sighting(chosen.recurrence)
        events = self.memory.sessions.events(seen.session_id)
        if not (event := next((event for event in events if event.id == seen.event_id), None)):
            raise RefusedError("That is no longer in the store.")
        return self.memory.facts.draft(event, matching=seen.quote.split())

    def draft(self) -> "Draft | None":
        self._question("accepted")
        return super().draft()

    def kept(self, kept: "Kept") -> None:
        """Counts as the answer only if it settled the proposal on screen."""
        asked = self._asked[0] if self._asked else None
        now = self.memory.facts.get_many(asked.facts) if asked else []
        if not (asked and asked.move is Move.PROPOSAL) or now == [*asked.facts]:
            self._asked = None
        super().kept(kept)

    def selected_fact(self) -> Fact | None:
        chosen = self.rows.selected
        if chosen and chosen.lines:
            return chosen.instead
        return chosen.facts[0] if chosen and len(chosen.facts) == 1 else None

    def selected_lines(self) -> tuple[list[int], list[str]]:
        chosen = self.rows.selected
        return [*chosen.fact_ids] if chosen and chosen.lines else [], []

    def mended(self, news: str, fact_ids: set[int]) -> None:
        """Counts as the answer to each question whose lines are gone."""
        left = {line.fact for line in self.memory.review.lines_to_mend()}
        for fact in self.memory.facts.get_many(fact_ids - left):
            self.walk.note(Suggestion(Move.DRIFT, "", (fact,)), "accepted", self.walk.last_action())
        self._asked = None
        super().mended(news, fact_ids)

    def require_conflict(self) -> Conflict:
        if (conflict := self._question("settled").conflict) is None:
            raise RefusedError("That key is for a conflict, and this isn't one.")
        return conflict

    def action_accept(self) -> None:
        chosen = self._question("accepted")
        if chosen.lines:
            self.main_screen.mend_selected()
        else:
            self.report(_outcome(chosen, self.memory.review.accept(chosen)))

    def action_dismiss(self) -> None:
        chosen = self._question("dismissed")
        if chosen.conflict:
            super().action_dismiss()
            return
        self.memory.review.dismiss(chosen)
        self.report(f"Dismissed: {one_line(chosen.text, 60)}")

    def action_reject(self) -> None:
        chosen = self._question("rejected")
        self.memory.review.reject(chosen)
        count = len(chosen.facts)
        what = plural(count, "fact") if count > 1 else one_line(chosen.text, 60)
        self.report(f"Rejected: {what}")

    def action_skip(self) -> None:
        self.walk.skip(self._question(SKIPPED))
        self.reload()
        self._replaced_at = None

    def action_edit(self) -> None:
        def save(typed: str, kind: Kind | None) -> None:
            self.report(_outcome(chosen, self.memory.review.accept(chosen, typed, kind)))

        chosen = self._question("accepted")
        if chosen.conflict:
            self.action_rewrite()
        elif chosen.lines:
            raise RefusedError("That key is for a fact, and this is a file's line.")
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
        elif chosen.lines and not self.detail.has_keys:
            self.main_screen.go_to(chosen.facts[0])
        elif chosen.recurrence is None:
            self.follow(chosen.facts[0])
        else:
            seen = self._sighting(chosen.recurrence)
            self.main_screen.go_to(SessionLine(seen.session_id, seen.event_id, [seen.quote]))

    def report(self, news: str) -> None:
        """Notes an answer in the round. Only the round's last one starts a scan."""
        if self._asked and (action_id := self.walk.last_action()) > self._action_before:
            self.walk.note(*self._asked, action_id)
        if len(self.walk.waiting) > 1:
            self.scans.ignore_writes_since(self._writes_before)
        super().report(news)
        self._replaced_at = None

    def _sighting(self, recurrence: Recurrence) -> Sighting:
        pointed_at = self.detail.selected_key if self.detail.has_keys else None
        sightings = recurrence.sightings
        return next((seen for seen in sightings if seen == pointed_at), sightings[-1])

    def _next_round(self) -> None:
        self._walks[self.memory.view] = self.walk.next_round()
        self.reload()

    def _scanned(self, problem: str) -> None:
        if problem:
            self.tell(problem, refused=True)
        if self.display:
            self.reload()

    def _question(self, verb: str) -> Suggestion:
        """Returns the question that a key answers, or refuses."""
        chosen = self.rows.require(review.NO_QUESTION)
        if self._replaced_at and time.monotonic() - self._replaced_at < GLANCE_SECONDS:
            raise RefusedError("The question has just changed, so nothing was done.")
        self._asked = chosen, verb
        self._action_before = self.walk.last_action()
        self._writes_before = self.memory.revision()[1]
        return chosen

    def _moved(self) -> None:
        chosen, self._replaced_at = self.rows.selected, None
        conflict = chosen.conflict if chosen else None
        plain = None if conflict else chosen
        shown = [self.sides.older, self.sides.newer] if conflict else [self.detail] if plain else []
        panels = (self.sides.older, self.sides.newer, self.detail)
        if any(panel.has_keys for panel in panels if panel not in shown):
            self.give_focus(self.rows)
        self.sides.display, self.detail.display = bool(conflict), bool(plain)
        self.show_conflict(conflict)
        if plain:
            self.detail.describe(plain.id, _title(plain), _evidence(self.main_screen, plain))
        else:
            self.detail.clear()
        labels = review.answers(chosen) if chosen else {}
        owners = [(MEND, self.screen), *((binding, self) for binding in ANSWERS)]
        self.answers.show([key_button(b, of, labels[b.key]) for b, of in owners if b.key in labels])

    def _draw(self, item: Suggestion, width: int) -> list[Content]:
        count = len(item.recurrence.sightings if item.recurrence else item.facts)
        note = {
            Move.DRIFT: ", ".join(f"{Path(x.file).name}:{x.line}" for x in item.lines),
            Move.RULE: plural(count, "session"),
            Move.PROMOTE: plural(count, "project"),
            Move.CONFIRM: _doubt(item.facts[0]) if item.facts else "",
        }.get(item.move, "")
        several = self.memory.view.project_id is None and item.move is not Move.PROMOTE
        place = review.place(self.memory, item) if several else ""
        about = muted(f" {dotted(note, place)}")
        first = spread(text(item.text), about, width)
        sign = {Move.MERGE: "≈", Move.CONFLICT: "≠"}.get(item.move)
        return [first, muted(f"{sign} {item.facts[1].text}")] if sign else [first]


def _gist(shown: Suggestion | None) -> Hashable:
    """Returns what a key would act on, to notice when that changes."""
    if shown is None:
        return None
    suggested = advise(shown.conflict).keep if shown.conflict else None
    return shown.id, suggested and suggested.id, *(fact.text for fact in shown.facts)


def _outcome(chosen: Suggestion, fact: Fact) -> str:
    return outcome(review.DONE[chosen.move], [fact])


def _title(chosen: Suggestion) -> Content:
    if chosen.move is not Move.PROPOSAL:
        return text(review.HEADINGS[chosen.move])
    (fact,) = chosen.facts
    return text(f"Proposed {fact.kind} for {words.project_name(fact) or 'all projects'}")


def _evidence(main_screen: PaneScreen, chosen: Suggestion) -> list[Paragraph | Heading]:
    memory = main_screen.memory
    paragraphs: list[Paragraph | Heading] = [Paragraph("text", text((chosen.text, "bold")))]
    if chosen.lines:
        return [*paragraphs, *_about_lines(memory, chosen)]
    # A promotion names every project.
    others = chosen.facts if chosen.move is Move.PROMOTE else chosen.facts[1:]
    paragraphs += [labelled(_where(main_screen, fact), fact.text, fact) for fact in others]
    if chosen.move is Move.PROPOSAL:
        (fact,) = chosen.facts
        waits = labelled("Why it waits", chosen.why)
        return [*paragraphs, *reasons(fact), waits, *evidence(memory, fact)]
    reason = f"{chosen.why} {review.effect(memory, chosen)}"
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


def _about_lines(memory: Memory, chosen: Suggestion) -> list[Paragraph | Heading]:
    (fact,), instead = chosen.facts, chosen.instead
    said: list[Paragraph | Heading] = [Paragraph("why", muted(chosen.why))]
    for line in chosen.lines:
        place = f"{file_name(line.file, fact.project_path or '')}:{line.line}"
        said.append(Paragraph(line, muted(place), line.text, spaced=True))
    if instead:
        said += [Heading("What holds now"), labelled("", instead.text, instead)]
        said += receipts(memory.facts.receipts(instead)[:1])
    return said


def _where(main_screen: PaneScreen, fact: Fact) -> str:
    project = main_screen.project_names.get(fact.project_id or 0)
    return f"In {project}" if project and fact.scope is Scope.PROJECT else "Global"


def _doubt(fact: Fact) -> str:
    if fact.missing:
        return f"{one_line(fact.missing[0], 24)} is gone"
    return words.age(fact.confirmed_at)
