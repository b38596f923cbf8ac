"""Suggestions for tidying memory, each with its evidence and one key to accept or dismiss it."""

from collections.abc import Callable
from itertools import groupby

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from ...core.curate import reviewing
from ...core.model import Fact, Kind, Scope, Status
from ...core.review.suggestions import Move, Suggestion, suggestions
from ...core.text import one_line, plural
from ...core.transcripts.readers import agent_label
from .. import review_words, words
from ..keys import key
from ..link_words import link_rows
from ..scanning import Scans
from ..screens.prompt import Prompt
from ..widgets.detail import Detail, Paragraph, labelled, receipts
from ..widgets.lines import muted, spread, text
from ..widgets.rows import Heading, Rows
from .base import Frame, Line, Pane, dotted
from .pairing import ask_to_merge

LOOKING = "Looking through your facts and recent sessions…"
EMPTY = (
    "Nothing to review. Near-duplicates, facts that hold in several projects, old facts, lapsed"
    " plans, facts that name what is gone, and instructions or errors that keep recurring will"
    " wait here."
)


class ReviewPane(Pane):
    TITLE = "Review"
    BINDINGS = [
        key("a", "accept", "accept", "Do what is suggested.", "review.accept"),
        key(
            "d", "dismiss", "dismiss", "Dismiss it, so that it doesn't come back.", "review.dismiss"
        ),
        key("e", "edit", "edit", "Accept it in other words.", "review.edit"),
        key("x", "reject", "reject", "Reject its facts: they don't hold.", "review.reject"),
        key("enter", "open", "source", "Go to where it was said.", "review.source"),
    ]

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.detail = Detail("evidence")
        self.rows: Rows[Suggestion] = Rows(
            self._draw, lambda s: s.id, self._moved, id="suggestions"
        )
        self.scans = Scans(self, self.store, self._scanned)
        self._newcomers: list[str] = []

    @property
    def main(self) -> Rows[Suggestion]:
        return self.rows

    def compose(self) -> ComposeResult:
        yield Container(self.rows, self.detail, classes="split")

    def reload(self) -> None:
        scan = self.scans.latest(self.frame.view)
        found = suggestions(self.store, self.frame.view, scan) if scan else []
        items: list[Suggestion | Heading] = []
        for move, group in groupby(found, key=lambda suggestion: suggestion.move):
            members = list(group)
            items += [Heading(review_words.HEADINGS[move], str(len(members))), *members]
        listed = {item.id for item in self.rows.items if isinstance(item, Suggestion)}
        self._newcomers = [suggestion.id for suggestion in found if suggestion.id not in listed]
        self.rows.border_title = dotted("Review", plural(len(found), "suggestion") * bool(scan))
        self.rows.show(items, EMPTY if scan else LOOKING)
        if not found and self.detail.has_keys:
            self.give_focus(self.rows)

    def enter(self) -> None:
        super().enter()
        self.scans.latest(self.frame.view, rest=0)

    def return_to(self, fact_ids: list[int]) -> None:
        """Undoing a rule leaves no fact to know it by, so it is the one that has just come back."""
        if self._newcomers:
            self.rows.select(self._newcomers[0])

    def copied_text(self) -> str | None:
        return self.rows.selected.text if self.rows.selected else None

    def action_accept(self) -> None:
        self._answer(lambda chosen: _outcome(chosen, reviewing.accept(self.store, chosen)))

    def action_dismiss(self) -> None:
        def dismiss(chosen: Suggestion) -> str:
            reviewing.dismiss(self.store, chosen)
            return f"Dismissed: {one_line(chosen.text, 60)}"

        self._answer(dismiss)

    def action_reject(self) -> None:
        def reject(chosen: Suggestion) -> str:
            reviewing.reject(self.store, chosen)
            if len(chosen.facts) > 1:
                return f"Rejected: {plural(len(chosen.facts), 'fact')}"
            return f"Rejected: {one_line(chosen.text, 60)}"

        self._answer(reject)

    def action_edit(self) -> None:
        if (chosen := self._selected()) is None:
            return
        if len(chosen.facts) > 1:
            ask_to_merge(self, chosen.facts, everywhere=chosen.move is Move.PROMOTE)
            return

        def save(typed: str, kind: Kind | None) -> None:
            self.apply(
                lambda: _outcome(chosen, reviewing.accept_as(self.store, chosen, typed, kind))
            )

        kind = (chosen.recurrence or chosen.facts[0]).kind
        self.app.push_screen(Prompt("Accept it in your words", save, value=chosen.text, kind=kind))

    def action_open(self) -> None:
        if (chosen := self._selected()) is None:
            return
        if chosen.recurrence is None:
            self.follow(chosen.facts[0])
            return
        pointed_at = self.detail.selected_key if self.detail.has_keys else None
        sightings = chosen.recurrence.sightings
        seen = next((seen for seen in sightings if seen == pointed_at), sightings[-1])
        self.frame.go_to(Line(seen.session_id, seen.event_id, [seen.quote]))

    def apply(self, operation: Callable[[], str]) -> None:
        """An answer needs no new scan, unless it was the last of its kind and more may follow."""
        chosen = self.rows.selected
        alike = (
            sum(isinstance(s, Suggestion) and s.move is chosen.move for s in self.rows.items)
            if chosen
            else 0
        )
        super().apply(lambda: self.scans.overlooking(operation) if alike > 1 else operation())

    def _scanned(self, problem: str) -> None:
        if problem:
            self.frame.tell(problem, refused=True)
        if self.display:
            self.reload()

    def _selected(self) -> Suggestion | None:
        if self.rows.selected is None:
            self.frame.tell("There is no suggestion here.", refused=True)
        return self.rows.selected

    def _answer(self, answer: Callable[[Suggestion], str]) -> None:
        if chosen := self._selected():
            self.change(lambda: answer(chosen))

    def _moved(self) -> None:
        chosen = self.rows.selected
        self.detail.border_title = review_words.HEADINGS[chosen.move] if chosen else None
        self.detail.describe(chosen and chosen.id, self._evidence(chosen) if chosen else [])

    def _evidence(self, chosen: Suggestion) -> list[Paragraph | Heading]:
        reason = f"{chosen.why} {review_words.effect(self.store, chosen)}"
        paragraphs: list[Paragraph | Heading] = [Paragraph("text", text((chosen.text, "bold")))]
        paragraphs += [labelled(self._where(fact), fact.text, fact) for fact in chosen.facts[1:]]
        paragraphs += [Paragraph("why", muted(reason)), Heading("Evidence")]
        if chosen.move is Move.CONFIRM:
            paragraphs += [labelled(*row) for row in link_rows(self.store, chosen.facts[0])]
        for seen in reversed(chosen.recurrence.sightings if chosen.recurrence else ()):
            where = dotted(agent_label(seen.agent), words.moment(seen.at))
            paragraphs.append(Paragraph(seen, muted(where), seen.quote))
        return paragraphs + [said for fact in chosen.facts for said in receipts(self.store, fact)]

    def _where(self, fact: Fact) -> str:
        project = self.frame.project_names.get(fact.project_id or 0)
        return f"In {project}" if project and fact.scope is Scope.PROJECT else "Global"

    def _draw(self, item: Suggestion, width: int) -> list[Content]:
        count = len(item.recurrence.sightings if item.recurrence else item.facts)
        note = {
            Move.RULE: plural(count, "session"),
            Move.PROMOTE: plural(count, "project"),
            Move.CONFIRM: _doubt(item.facts[0]) if item.facts else "",
        }.get(item.move, "")
        several = self.frame.view.project_id is None and item.move is not Move.PROMOTE
        about = muted(f" {dotted(note, review_words.place(self.store, item) * several)}")
        lines = [spread(text(item.text), about, width)]
        return [*lines, muted(f"≈ {item.facts[1].text}")] if item.move is Move.MERGE else lines


def _doubt(fact: Fact) -> str:
    if fact.missing:
        return f"{one_line(fact.missing[0], 24)} is gone"
    return words.age(fact.confirmed_at)


def _outcome(chosen: Suggestion, fact: Fact) -> str:
    disputed = "\nThere is a conflict to settle: press 2." * (fact.status is Status.DISPUTED)
    return f"{review_words.DONE[chosen.move]}: {one_line(fact.text, 60)}{disputed}"
