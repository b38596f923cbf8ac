"""What an import, a merge of projects, an archive or an erasure will do, and did, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.api import Memory
from ...core.model import LISTED, Fact, Scope, Status
from ...core.text.display import one_line, plural
from . import words

if TYPE_CHECKING:
    from ...core.api.maintenance import Archived, ArchivePlan, ForgetPlan
    from ...core.api.projects import ProjectMerge
    from ...core.api.transfer import Outcome

NOTHING_TO_IMPORT = "Nothing new to import."
FACTS_SHOWN = 8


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


def import_summary(outcome: Outcome) -> str:
    counts = [
        (outcome.facts, plural(outcome.facts, "new fact")),
        (outcome.repeats, f"{outcome.repeats:,} already known"),
        (outcome.changed, f"{outcome.changed:,} changed"),
        (outcome.conflicts, plural(outcome.conflicts, "conflict")),
        (outcome.sessions, plural(outcome.sessions, "session")),
        (outcome.events, plural(outcome.events, "event")),
    ]
    return ", ".join(words for count, words in counts if count) or "history only"


def import_sections(outcome: Outcome, most: int) -> list[tuple[str, list[str]]]:
    """Returns headings with their lines, first those that need the person's attention."""

    def new(*statuses: str) -> list[str]:
        return [_with_scope(fact) for fact in outcome.some_facts if fact.state in statuses]

    clashes = [f"{c.older.text}  ≠  {c.newer.text}" for c in outcome.some_conflicts]
    changed = [f"{fact.text}  (now {fact.status})" for fact in outcome.some_changed]
    groups = [
        ("Into", len(outcome.projects), outcome.projects),
        ("Conflicts", outcome.conflicts, clashes),
        ("Changed", outcome.changed, changed),
        ("In force", outcome.in_force, new(Status.CURRENT, Status.DISPUTED)),
        ("To the inbox", outcome.proposed, new(Status.PROPOSED)),
        ("Listed", outcome.listed, new(LISTED)),
        ("No longer true", outcome.retired, new(Status.SUPERSEDED, Status.REJECTED)),
    ]
    shown = []
    for heading, count, lines in groups:
        listed = lines[:most]
        if (hidden := count - len(listed)) > 0:
            listed.append(f"and {hidden:,} more" if listed else f"{hidden:,}, not shown")
        if count:
            shown.append((heading, listed))
    return shown


def _with_scope(fact: Fact) -> str:
    return f"{fact.text}  (global)" if fact.scope is Scope.GLOBAL else fact.text


def size(count: float) -> str:
    """Returns a count of bytes in a fitting unit, such as "1.5 MB"."""
    for unit in ("B", "KB", "MB"):
        if count < 1000:
            return f"{count:.1f} {unit}" if unit == "MB" and count < 100 else f"{count:.0f} {unit}"
        count /= 1000
    return f"{count:.1f} GB"


def archive_plan(memory: Memory, plan: ArchivePlan) -> list[str]:
    if not plan.sessions:
        return ["No session here has a raw log to archive."]
    projects = plural(len({session.project_id for session in plan.sessions}), "project")
    first = words.day(min(session.started_at for session in plan.sessions))
    last = words.day(max(session.ended_at for session in plan.sessions))
    when = first if first == last else f"{first} to {last}"
    return [
        f"The raw logs of {plural(len(plan.sessions), 'session')} in {projects} ({when})"
        f" move to {words.from_home(memory.home.archives)}.",
        f"The store shrinks by about {size(plan.bytes)}. Facts, receipts and the ledger stay.",
    ]


def archive_result(done: Archived) -> list[str]:
    return [
        f"Archived {plural(done.sessions, 'session')}, {plural(done.events, 'event')}.",
        f"The store went from {size(done.size_before)} to {size(done.size_after)}."
        f" Their archives take {size(done.archive_bytes)}.",
    ]


def forget_plan(plan: ForgetPlan) -> list[str]:
    from ...core.api.maintenance import What

    lines = []
    if plan.sessions:
        lines.append(f"{plural(plan.sessions, 'session')}, with {plural(plan.events, 'event')}")
    elif plan.events:
        names = {What.TEXT: "the text", What.SECRETS: "the secrets"}
        what = names.get(plan.target.what, "the fact's words")
        lines.append(f"{what} in {plural(plan.events, 'event')}; the rest of each stays")
    if plan.facts:
        lines.append(f"{plural(len(plan.facts), 'fact')}, with receipts and ledger text:")
        lines += [f"  {one_line(fact.text, 70)}" for fact in plan.facts[:FACTS_SHOWN]]
        if len(plan.facts) > FACTS_SHOWN:
            lines.append(f"  and {len(plan.facts) - FACTS_SHOWN} more")
    lines = lines or ["no event or fact here, but any trace in the ledger, undo data or backups"]
    counts = {"archive": plan.archives, "backup": len(plan.backups), "vault": plan.vaults}
    places = ["the store"] + [plural(count, noun) for noun, count in counts.items() if count]
    return [
        f"This erases, from {', '.join(places)}:",
        *(f"  {line}" for line in lines),
        *_left_retired(plan),
        *(f"Out of reach: {reason}" for reason in plan.out_of_reach),
        "It can't be undone.",
    ]


def _left_retired(plan: ForgetPlan) -> list[str]:
    if not (older := plan.replaced):
        return []
    one = "The older fact that it replaced stays out of force. Accept it to bring it back:"
    many = "The older facts that were replaced stay out of force. Accept one to bring it back:"
    lines = [f"  fact {fact.id}: {one_line(fact.text, 60)}" for fact in older[:FACTS_SHOWN]]
    if len(older) > FACTS_SHOWN:
        lines.append(f"  and {len(older) - FACTS_SHOWN} more")
    return [one if len(older) == 1 else many, *lines]
