"""`ledger` and `changes`."""

from argparse import Namespace

from ...core.api.ledger import Difference, span
from ...core.errors import MemtuiError
from ..format import history, words
from . import display, json_output
from .context import opened

USUAL_SPAN = "7d"
STYLES = {"+": "green", "-": "red", "!": "red", "?": "yellow", "~": "cyan"}


def ledger(options: Namespace) -> None:
    with opened(options) as memory:
        entries = memory.ledger.list(
            agent=options.agent,
            since=options.since or None,
            until=options.until or None,
            decisions_only=options.decisions,
        )
        display.listing(
            options, entries, "ledger entries", json_output.ledger_entry, display.ledger
        )


def changes(options: Namespace) -> None:
    if options.until and not options.since:
        raise MemtuiError("--until needs --since, the date to compare it with.")
    start, end = span(options.since or USUAL_SPAN, options.until or "")
    with opened(options) as memory:
        found = memory.ledger.changes(start, end)
        shown, when = found[: options.limit], history.period(start, end)
        if options.json:
            json_output.emit([json_output.difference(memory, one) for one in shown])
        elif found:
            display.say((f"Changed {when}: ", "bold"), history.summary(found))
            display.table((_row(difference, options.all) for difference in shown), wide_column=2)
        else:
            advice = "." if options.all else " in this project. Try --all."
            print(f"Nothing changed {when}{advice}")


def _row(difference: Difference, name_project: bool) -> list[display.Cell]:
    fact, mark = difference.fact, history.mark(difference)
    verb, *more = difference.verbs
    if name_project:
        more.append(words.project_name(fact))
    notes = "".join(f"\n{label}: {note}" for label, note in history.notes(difference))
    said = display.text(fact.text, display.aside(more), (notes, "dim"))
    return [(f"{mark} {verb}", STYLES[mark]), (f"{fact.id:>3}", "bold"), said]
