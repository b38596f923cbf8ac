"""The keys that curate facts, for the panes that list them."""

from collections.abc import Callable, Sequence

from ...core.errors import RefusedError
from ...core.model import Fact, Kind
from ...core.text.display import one_line
from ..dialogs.curation import WordingPicker
from ..dialogs.prompt import Prompt
from ..format.facts import outcome
from .base import Pane


class FactActions(Pane):
    """A pane whose facts can be accepted, rejected, pinned and edited. It binds those it wants."""

    def chosen(self) -> list[Fact]:
        """Returns the facts that a key acts on."""
        raise NotImplementedError

    def move_past(self, facts: list[Fact]) -> None:
        """Moves the cursor on from facts that are leaving their place in the list."""

    def require_facts(self) -> list[Fact]:
        """Returns `chosen`, or refuses if there are none or they can't be changed."""
        self.as_of.require_present()
        if not (facts := self.chosen()):
            raise RefusedError("There is no fact here to act on.")
        return facts

    def action_accept(self) -> None:
        if all(fact.in_force for fact in self.chosen()):
            self.curate("Confirmed", self.memory.facts.accept)
        else:
            self.curate("Accepted", self.memory.facts.accept, move_on=True)

    def action_reject(self) -> None:
        self.curate("Rejected", self.memory.facts.reject, move_on=True)

    def action_pin(self) -> None:
        pinned = not all(fact.pinned for fact in self.chosen())
        verb = "Pinned" if pinned else "Unpinned"
        self.curate(verb, lambda facts: self.memory.facts.pin(facts, pinned))

    def action_edit(self) -> None:
        def save(typed: str, kind: Kind | None) -> None:
            self.report(outcome("Edited", [self.memory.facts.edit(fact, typed, kind=kind)]))

        fact, *others = self.require_facts()
        if others:
            raise RefusedError("Choose one fact to edit.")
        self.app.push_screen(Prompt("Edit the fact", save, value=fact.text, kind=fact.kind))

    def curate(
        self, verb: str, operation: Callable[[list[Fact]], list[Fact]], move_on: bool = False
    ) -> None:
        """Changes the chosen facts. With `move_on`, the cursor doesn't follow them."""
        facts = self.require_facts()
        changed = operation(facts)
        self.rows.marked.clear()
        if move_on:
            self.move_past(facts)
        self.report(outcome(verb, changed))


def ask_to_merge(pane: Pane, facts: Sequence[Fact], everywhere: bool = False) -> None:
    """Asks which wording stays, and merges the other facts into that one."""

    def merge_into(kept: Fact | None) -> None:
        if kept:
            with pane.main_screen.showing_refusals():
                merged = pane.memory.facts.merge(kept, facts, everywhere=everywhere)
                pane.rows.marked.clear()
                pane.report(f"Merged: {one_line(merged.text, 60)}")

    pane.app.push_screen(WordingPicker(pane.memory.facts.best_wording_first(facts)), merge_into)
