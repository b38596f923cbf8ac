"""The past, and what changed between two moments, in words."""

from collections import Counter

from ...core import clock
from ...core.api.ledger import TICK, Difference
from . import words

MARKS = {
    **dict.fromkeys(("new", "accepted", "restored"), "+"),
    **dict.fromkeys(("replaced", "merged", "rejected", "taken back", "expired"), "-"),
    "disputed": "!",
    "proposed": "?",
}


def mark(difference: Difference) -> str:
    return MARKS.get(difference.verbs[0], "~")


def dated(at: float) -> str:
    """Returns a moment's weekday and date, with its time unless that is an edge of the day."""
    when = clock.local(at)
    is_edge = at - clock.start_of_day(at) < 1 or clock.end_of_day(at) - at < 1
    day = f"{when:%a} {words.calendar_day(when.date())}"
    return day if is_edge else f"{day} {when:%H:%M}"


def period(start: float, end: float | None) -> str:
    first = dated(start + 2 * TICK)
    if end is None:
        return f"since {first}"
    return f"on {first}" if first == dated(end) else f"from {first} to {dated(end)}"


def summary(found: list[Difference]) -> str:
    return ", ".join(f"{count:,} {verb}" for verb, count in tally(found).items())


def notes(difference: Difference) -> list[tuple[str, str]]:
    """Returns the labelled lines under a fact that changed."""
    new, old, successor = difference.fact, difference.before, difference.successor
    lines = {}
    if old and old.text != new.text:
        lines["Was"] = old.text
    elif old and old.kind != new.kind:
        lines["Was"] = old.kind
    if successor:
        lines["Merged into" if new.merged else "Replaced by"] = successor.text
    if old and "annotated" in difference.verbs:
        lines["Why"] = new.rationale if new.rationale != old.rationale else ""
        lines["Outcome"] = new.outcome if new.outcome != old.outcome else ""
    return [(label, line) for label, line in lines.items() if line]


def tally(found: list[Difference]) -> Counter[str]:
    """Counts changes by the main thing that happened."""
    return Counter(difference.verbs[0] for difference in found)
