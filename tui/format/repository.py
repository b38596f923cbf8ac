"""Sorts what `analyze` and `verify` found into the rows and groups that they print."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ...core.model import Fact

if TYPE_CHECKING:
    from ...core.api.repository import Report, Verification


class ChoiceRow(NamedTuple):
    """Something that the repository shows, and what memory made of it. The fields are JSON's."""

    id: int | None
    text: str
    kind: str
    file: str
    line: int | None
    state: str


def choice_rows(report: Report, dry_run: bool) -> list[ChoiceRow]:
    """Returns a row for each finding. In a dry run, a new fact has no id."""
    rows = []
    for choice, fact in report.choices:
        state = "left out" if fact is None else "new" if fact in report.added else "known"
        fact_id = fact.id if fact and not (dry_run and state == "new") else None
        first = choice.findings[0]
        rows.append(ChoiceRow(fact_id, choice.text, choice.kind, first.path, first.line, state))
    return rows


def others_confirmed(report: Report) -> list[Fact]:
    """Returns the confirmed facts that have no row of their own."""
    listed = {choice.text for choice, _ in report.choices}
    return [fact for fact in report.confirmed if fact.text not in listed]


def fact_groups(one: Verification) -> dict[str, list[Fact]]:
    """Returns the facts that a verification has news of, by what happened to them."""
    return {
        "stale": one.stale,
        "contradicted": one.stack.contradicted,
        "overridden": one.stack.overridden,
        "renamed": one.moved,
        "added": one.stack.added,
        "withdrawn": one.stack.withdrawn,
    }
