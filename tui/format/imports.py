"""What an import changes, in the same words for the command and the app."""

from ...core.api.transfer import Outcome
from ...core.model import Fact, Scope, Status
from ...core.text.display import plural

NOTHING = "Nothing new to import."


def summary(outcome: Outcome) -> str:
    counts = [
        (outcome.facts, plural(outcome.facts, "new fact")),
        (outcome.repeats, f"{outcome.repeats:,} already known"),
        (outcome.changed, f"{outcome.changed:,} changed"),
        (outcome.conflicts, plural(outcome.conflicts, "conflict")),
        (outcome.sessions, plural(outcome.sessions, "session")),
        (outcome.events, plural(outcome.events, "event")),
    ]
    return ", ".join(words for count, words in counts if count) or "history only"


def sections(outcome: Outcome, most: int) -> list[tuple[str, list[str]]]:
    """Returns headings with their lines, first those that need the person's attention."""

    def new(*statuses: Status) -> list[str]:
        return [_line(fact) for fact in outcome.some_facts if fact.status in statuses]

    clashes = [f"{c.older.text}  ≠  {c.newer.text}" for c in outcome.some_conflicts]
    changed = [f"{fact.text}  (now {fact.status})" for fact in outcome.some_changed]
    groups = [
        ("Into", len(outcome.projects), outcome.projects),
        ("Conflicts", outcome.conflicts, clashes),
        ("Changed", outcome.changed, changed),
        ("In force", outcome.in_force, new(Status.CURRENT, Status.DISPUTED)),
        ("To the inbox", outcome.proposed, new(Status.PROPOSED)),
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


def _line(fact: Fact) -> str:
    return f"{fact.text}  (global)" if fact.scope is Scope.GLOBAL else fact.text
