"""Changes to facts as a pane makes them: the dialog, if there is one, and what is said after."""

from ...core.model import Fact, Kind, Status
from ...core.text.display import one_line, plural
from ..dialogs.prompt import Prompt
from .base import Pane


def ask_to_edit(pane: Pane, fact: Fact) -> None:
    def save(typed: str, kind: Kind | None) -> None:
        pane.apply(lambda: outcome("Edited", [pane.memory.facts.edit(fact, typed, kind=kind)]))

    pane.app.push_screen(Prompt("Edit the fact", save, value=fact.text, kind=fact.kind))


def outcome(verb: str, facts: list[Fact]) -> str:
    what = one_line(facts[0].text, 60) if len(facts) == 1 else plural(len(facts), "fact")
    disputed = any(fact.status is Status.DISPUTED for fact in facts)
    return f"{verb}: {what}" + "\nThere is a conflict to settle: press 2." * disputed
