"""The `changes` command."""

from argparse import Namespace

from rich.text import Text

from ...core.errors import MemtuiError
from ...core.history.changes import Difference, differences
from ...core.history.moments import span
from ...core.model import Scope
from ...core.repo.folders import parts
from ...core.store.database import Store
from ..format import history
from . import display, json_output
from .context import own_store, view_of

USUAL_SPAN = "7d"
STYLES = {"+": "green", "-": "red", "!": "red", "?": "yellow", "~": "cyan"}
COMPARED = ("text", "kind", "status", "scope", "pinned", "rationale", "outcome")


def changes(options: Namespace) -> None:
    if options.until and not options.since:
        raise MemtuiError("--until needs --since, the date to compare it with.")
    start, end = span(options.since or USUAL_SPAN, options.until or "")
    with own_store() as store:
        found = differences(store, view_of(store, options), start, end)
        shown, when = found[: options.limit], history.period(start, end)
        if options.json:
            json_output.emit([_shape(store, difference) for difference in shown])
        elif found:
            display.say((f"Changed {when}: ", "bold"), history.summary(found))
            display.table((_row(difference, options.all) for difference in shown), wide_column=2)
        else:
            advice = "." if options.all else " in this project. Try --all."
            print(f"Nothing changed {when}{advice}")


def _shape(store: Store, difference: Difference) -> json_output.Json:
    before = difference.before
    return {
        "changes": difference.verbs,
        "fact": json_output.fact(store, difference.fact),
        "before": before and {name: getattr(before, name) for name in COMPARED},
    }


def _row(difference: Difference, name_project: bool) -> list[Text]:
    fact, mark = difference.fact, history.mark(difference)
    verb, *more = difference.verbs
    if name_project and fact.project_path and fact.scope is Scope.PROJECT:
        more.append(parts(fact.project_path)[-1])
    notes = "".join(f"\n{label}: {note}" for label, note in history.notes(difference))
    return [
        display.text((f"{mark} {verb}", STYLES[mark])),
        display.text((f"{fact.id:>3}", "bold")),
        display.text(fact.text, (f"  ({', '.join(more)})" * bool(more) + notes, "dim")),
    ]
