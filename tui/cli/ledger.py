"""`ledger` and `changes`."""

from argparse import Namespace

from rich.text import Text

from ...core.agents import agent_named
from ...core.api import Memory, folder_parts
from ...core.api.ledger import Difference, span
from ...core.errors import MemtuiError
from ...core.model import Scope
from ..format import history
from . import display, json_output
from .context import opened

USUAL_SPAN = "7d"
STYLES = {"+": "green", "-": "red", "!": "red", "?": "yellow", "~": "cyan"}
COMPARED = ("text", "kind", "status", "scope", "pinned", "rationale", "outcome")


def ledger(options: Namespace) -> None:
    with opened(options) as memory:
        entries = memory.ledger.list(
            agent=options.agent and agent_named(options.agent),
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
            json_output.emit([_shape(memory, difference) for difference in shown])
        elif found:
            display.say((f"Changed {when}: ", "bold"), history.summary(found))
            display.table((_row(difference, options.all) for difference in shown), wide_column=2)
        else:
            advice = "." if options.all else " in this project. Try --all."
            print(f"Nothing changed {when}{advice}")


def _shape(memory: Memory, difference: Difference) -> json_output.Json:
    before = difference.before
    return {
        "changes": difference.verbs,
        "fact": json_output.fact(memory, difference.fact),
        "before": before and {name: getattr(before, name) for name in COMPARED},
    }


def _row(difference: Difference, name_project: bool) -> list[Text]:
    fact, mark = difference.fact, history.mark(difference)
    verb, *more = difference.verbs
    if name_project and fact.project_path and fact.scope is Scope.PROJECT:
        more.append(folder_parts(fact.project_path)[-1])
    notes = "".join(f"\n{label}: {note}" for label, note in history.notes(difference))
    return [
        display.text((f"{mark} {verb}", STYLES[mark])),
        display.text((f"{fact.id:>3}", "bold")),
        display.text(fact.text, (f"  ({', '.join(more)})" * bool(more) + notes, "dim")),
    ]
