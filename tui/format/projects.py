"""A merge of two projects in words, for the command line and the app."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.text.display import plural

if TYPE_CHECKING:
    from ...core.api.projects import ProjectMerge


def merge_plan(plan: ProjectMerge) -> list[str]:
    lines = [
        f"Merge  {plan.source.path}",
        f"into   {plan.into.path}",
        "",
        f"Moves {_moved(plan)}, with the ledger.",
        *_overlap(plan),
        "Later captures from either folder land in the one project.",
    ]
    if plan.pauses:
        lines.append(f"Times when {plan.source.name} was paused or forgotten will count for both.")
    return [*lines, "Undo separates them again."]


def merge_outcome(done: ProjectMerge) -> str:
    moved = f"Merged {done.source.name} into {done.into.name}: {_moved(done)}."
    return " ".join([moved, *_overlap(done)])


def _moved(merge: ProjectMerge) -> str:
    return f"{plural(merge.sessions, 'session')} and {plural(merge.facts, 'fact')}"


def _overlap(merge: ProjectMerge) -> list[str]:
    counts = {
        "Repeats joined": merge.repeats,
        "Facts replaced by a later change": merge.replaced,
        "New conflicts": merge.conflicts,
    }
    return [f"{label}: {count:,}." for label, count in counts.items() if count]
