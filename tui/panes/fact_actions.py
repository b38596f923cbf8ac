"""The keys of the Facts pane that change memory."""

from collections.abc import Callable

from ...core.api import GLOBAL_ONLY, View
from ...core.model import Fact, Kind, Scope
from ..dialogs.projects import choose_home
from ..dialogs.prompt import Prompt
from .as_of import TravellingPane, changes_memory
from .fact_changes import ask_to_edit, outcome
from .pair_actions import ask_to_merge, mark_conflict


class FactActions(TravellingPane):
    def chosen(self) -> list[Fact]:
        """The marked facts, or else the selected one."""
        raise NotImplementedError

    def show_fact(self, fact: Fact) -> bool:
        raise NotImplementedError

    @changes_memory
    def action_accept(self) -> None:
        verb = "Confirmed" if all(fact.in_force for fact in self.chosen()) else "Accepted"
        self._curate(verb, self.memory.facts.accept, stay=verb == "Accepted")

    @changes_memory
    def action_reject(self) -> None:
        self._curate("Rejected", self.memory.facts.reject, stay=True)

    @changes_memory
    def action_pin(self) -> None:
        pinned = not all(fact.pinned for fact in self.chosen())
        verb = "Pinned" if pinned else "Unpinned"
        self._curate(verb, lambda facts: self.memory.facts.pin(facts, pinned))

    @changes_memory
    def action_promote(self) -> None:
        chosen = self.chosen()
        if not chosen or any(fact.scope is Scope.PROJECT for fact in chosen):
            self._curate("Promoted to all projects", self.memory.facts.promote)
            return

        def demote(project_id: int | None) -> None:
            home = self.frame.project_names.get(project_id or chosen[0].project_id or 0)
            verb = f"Now only in {home}" if home and len(chosen) == 1 else "Demoted"
            there = self.memory.within(View(project_id))
            self._curate(verb, lambda _: there.facts.demote(chosen, here=bool(project_id)))

        if all(fact.project_id for fact in chosen):
            demote(None)
        else:
            choose_home(self.app, self.memory, demote, offer_global=False)

    @changes_memory
    def action_edit(self) -> None:
        if len(chosen := self.chosen()) != 1:
            self.frame.tell("Choose one fact to edit.", refused=True)
            return
        ask_to_edit(self, chosen[0])

    @changes_memory
    def action_add(self) -> None:
        def ask(project_id: int | None) -> None:
            def save(typed: str, kind: Kind | None) -> None:
                there = self.memory.within(View(project_id) if project_id else GLOBAL_ONLY)
                fact = there.facts.remember(typed, kind=kind, everywhere=not project_id)
                verb = "Remembered" if fact.times_said == 1 else "Already known"
                self.apply(lambda: outcome(verb, [fact]))
                self.show_fact(fact)

            title = "Add a fact" if project_id else "Add a fact for all your projects"
            self.app.push_screen(Prompt(title, save, kind="guess", hint="One short sentence"))

        choose_home(self.app, self.memory, ask, offer_global=True)

    @changes_memory
    def action_merge(self) -> None:
        ask_to_merge(self, self.chosen())

    @changes_memory
    def action_dispute(self) -> None:
        mark_conflict(self, self.chosen())

    @changes_memory
    def action_forget(self) -> None:
        super().action_forget()

    def _curate(
        self, verb: str, operation: Callable[[list[Fact]], list[Fact]], stay: bool = False
    ) -> None:
        """With `stay`, the cursor goes on to the next row instead of following the fact away."""
        if not (chosen := self.chosen()):
            self.frame.tell("There is no fact here to act on.", refused=True)
            return
        onward = (self.main.items[n] for n in range(self.main.cursor, len(self.main.items)))
        ids = {fact.id for fact in chosen}
        following = next((f for f in onward if isinstance(f, Fact) and f.id not in ids), None)

        def run() -> str:
            changed = operation(chosen)
            self.main.marked.clear()
            if stay and following:
                self.main.select(following.id)
            return outcome(verb, changed)

        self.change(run)
