"""Open conflicts: both sides with their receipts, and one key to settle each."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Static

from ...core.curate import conflicts
from ...core.curate.advice import advise, why_they_clash
from ...core.model import Conflict, Fact, Kind, Scope
from ...core.store.facts import conflict_ids, conflicts_by_id, list_conflicts
from ...core.text import one_line
from .. import words
from ..keys import key
from ..screens.prompt import Prompt
from ..screens.qualify import Qualify
from ..widgets.detail import Detail, Paragraph, reasons, receipts, trust_line
from ..widgets.lines import MUTED, muted, text, wrap
from ..widgets.listing import Listing
from ..widgets.rows import Rows
from .base import Frame, Pane, dotted
from .pairing import ask_to_merge

EMPTY = "No conflicts. When two facts can't both hold, they wait here for you to settle them."


class ConflictsPane(Pane):
    TITLE = "Conflicts"
    BINDINGS = [
        key("o", "keep('older')", "older", "Keep the older fact.", "conflict.older"),
        key("n", "keep('newer')", "newer", "Keep the newer fact.", "conflict.newer"),
        key("b", "keep_both", "both", "Keep both facts: they don't clash.", "conflict.both"),
        key("x", "keep_neither", "neither", "Reject both facts.", "conflict.neither"),
        key("e", "rewrite", "rewrite", "Write one fact to replace both.", "conflict.rewrite"),
        key("enter", "open", "source", "Go to where it was said.", "conflict.source"),
        key("a", "keep_suggested", "suggested", "Keep the suggested fact.", "conflict.suggested"),
        key("B", "qualify", "qualify", "Keep both, and say where each holds.", "conflict.qualify"),
        key("M", "merge", "merge", "Merge them: they say the same.", "conflict.merge"),
    ]

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.older, self.newer = Detail("older"), Detail("newer")
        self.sides = Container(self.older, self.newer, id="sides")
        self.verdict = Static(id="verdict")
        self.open: Rows[Conflict] = Rows(self._draw, lambda c: c.id, self._moved, id="open")

    @property
    def main(self) -> Rows[Conflict]:
        return self.open

    def compose(self) -> ComposeResult:
        yield self.open
        yield Vertical(self.verdict, self.sides, id="case")

    def reload(self) -> None:
        found = Listing(partial(conflicts_by_id, self.store))
        found.add_ids(conflict_ids(self.store, self.frame.view))
        self.set_class(not found, "-empty")
        self.open.border_title = f"{len(found)} open"
        self.open.show(found, EMPTY)
        if not found and self.sides.has_focus_within:
            self.give_focus(self.open)

    def return_to(self, fact_ids: list[int]) -> None:
        for conflict in list_conflicts(self.store, self.frame.view):
            if {conflict.older.id, conflict.newer.id} <= {*fact_ids}:
                self.open.select(conflict.id)

    def action_keep(self, side: str) -> None:
        def keep(conflict: Conflict) -> str:
            fact = conflict.older if side == "older" else conflict.newer
            conflicts.keep(self.store, conflict, fact.id)
            return f"Kept: {one_line(fact.text, 60)}"

        self._settle(keep)

    def action_keep_suggested(self) -> None:
        self._settle(
            lambda c: f"Kept: {one_line(conflicts.keep_suggested(self.store, c).text, 60)}"
        )

    def action_qualify(self) -> None:
        if (conflict := self._selected()) is None:
            return

        def keep_both(qualifiers: dict[int, str]) -> str:
            conflicts.keep_both(self.store, conflict, qualifiers=qualifiers)
            return "Kept both."

        self.app.push_screen(Qualify(conflict, lambda typed: self.apply(lambda: keep_both(typed))))

    def action_merge(self) -> None:
        if conflict := self._selected():
            ask_to_merge(self, [conflict.older, conflict.newer])

    def action_keep_both(self) -> None:
        def keep_both(conflict: Conflict) -> str:
            conflicts.keep_both(self.store, conflict)
            return "Kept both."

        self._settle(keep_both)

    def action_keep_neither(self) -> None:
        def keep_neither(conflict: Conflict) -> str:
            conflicts.keep_neither(self.store, conflict)
            return "Rejected both."

        self._settle(keep_neither)

    def action_rewrite(self) -> None:
        if (conflict := self._selected()) is None:
            return

        def rewrite(typed: str, _: Kind | None) -> str:
            return f"Replaced both with: {conflicts.rewrite(self.store, conflict, typed).text}"

        self.app.push_screen(
            Prompt(
                "One fact to replace both",
                lambda typed, kind: self.apply(lambda: rewrite(typed, kind)),
                value=conflict.newer.text,
                context=f"Older: {conflict.older.text}\nNewer: {conflict.newer.text}",
            )
        )

    def action_open(self) -> None:
        if conflict := self._selected():
            self.follow(conflict.older if self.older.has_keys else conflict.newer)

    def copied_text(self) -> str | None:
        conflict = self.open.selected
        return f"{conflict.older.text}\n{conflict.newer.text}" if conflict else None

    def _selected(self) -> Conflict | None:
        if self.open.selected is None:
            self.frame.tell("There is no conflict to settle.", refused=True)
        return self.open.selected

    def _settle(self, settle: Callable[[Conflict], str]) -> None:
        if conflict := self._selected():
            self.change(lambda: settle(conflict))

    def _moved(self) -> None:
        if conflict := self.open.selected:
            self._describe(self.older, "Older", conflict.older, conflict)
            self._describe(self.newer, "Newer", conflict.newer, conflict)
            self._advise(conflict)
        else:
            self.older.describe(None, [])
            self.newer.describe(None, [])

    def _advise(self, conflict: Conflict) -> None:
        advice = advise(conflict)
        verdict = ("No ground to choose", "bold")
        for side, panel, fact in (
            ("older", self.older, conflict.older),
            ("newer", self.newer, conflict.newer),
        ):
            panel.border_subtitle = "suggested" if fact is advice.keep else None
            if fact is advice.keep:
                verdict = (f"Suggested: the {side}", "bold $text-success")
        because = (f", as {advice.because}.", MUTED)
        self.verdict.update(text(why_they_clash(conflict), "\n", verdict, because))
        self.verdict.border_title = "Why they clash"
        keys = ("a keep suggested" * bool(advice.keep), "B qualify both", "M merge")
        self.verdict.border_subtitle = dotted(*keys)

    def _describe(self, panel: Detail, side: str, fact: Fact, conflict: Conflict) -> None:
        panel.border_title = f"{side} · {words.age(fact.valid_from)}"
        about = dotted(words.times_said(fact), *(f for f in words.flags(fact) if f != "disputed"))
        summary = text((fact.text, "bold"), "\n\n", trust_line(fact), "\n", muted(about))
        if support := conflict.support_for(fact):
            summary = text(summary, "\n", (f"✓ {support}", "$text-success"))
        paragraphs = [Paragraph("text", summary), *reasons(fact)]
        panel.describe(fact.id, [*paragraphs, *receipts(self.store, fact, spaced=True)])

    def _draw(self, conflict: Conflict, width: int) -> list[Content]:
        fact = conflict.newer
        where = "global" if fact.scope is Scope.GLOBAL else self.project_label(fact.project_id)
        label = wrap(text(conflict.reason or fact.text), width)[:2]
        when = words.day(fact.valid_from) if width > 24 or not where else ""
        return [*label, muted(dotted(where, when))]
