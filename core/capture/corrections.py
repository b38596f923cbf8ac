"""Finds the casual words with which a person lifts a rule that is in force."""

from ..distill.clause_parts import without_reason
from ..distill.permissions import permissions
from ..model import Claim, Event, Fact, Statement
from ..store.database import Store
from ..store.view import View
from ..text.patterns import pattern
from ..text.stems import stem, stems

GO_AHEAD = pattern(r"(?:now )?(?:you|we) (?:can|may) (?:now )?\w+(?: it| now)*")


def corrections(store: Store, event: Event, prompt: str, project_id: int) -> list[Statement]:
    """Returns proposals. The resolver then has each dispute its rule."""
    return [found for found in permissions(prompt) if _lifts(store, found.claim, event, project_id)]


def _lifts(store: Store, claim: Claim, event: Event, project_id: int) -> bool:
    from ..resolve.compare import Relation, compare  # slow to import, and seldom needed
    from ..resolve.neighbours import neighbours

    return any(
        _names_all_of(claim, rule) and compare(claim, rule).relation is Relation.CLASH
        for rule in neighbours(store, claim, View(project_id))
        if rule.in_force and rule.valid_from < event.at
    )


def _names_all_of(claim: Claim, rule: Fact) -> bool:
    """A go-ahead such as "you can deploy now" says nothing of Fridays, nor of next time."""
    # Stemming again brings "Fridays" and "Friday" together.
    named, said = ({*map(stem, stems(t))} for t in (without_reason(rule.text)[0], claim.text))
    return named <= said and not GO_AHEAD.fullmatch(claim.text)
