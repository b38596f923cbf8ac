"""`analyze`."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from rich.text import Text

from ...core.text.display import plural
from ..format.repository import choice_rows, others_confirmed
from . import display, json_output
from .context import opened

if TYPE_CHECKING:
    from ...core.api.repository import Report


def analyze(options: Namespace) -> None:
    with opened(options) as memory:
        report, root = memory.repository.analyze(dry_run=options.dry_run), memory.repository.root
    if options.json:
        json_output.emit(json_output.analysis(report, options.dry_run))
    else:
        _show(report, root, options.dry_run)


def _show(report: Report, root: str, dry_run: bool) -> None:
    rows = []
    for choice in choice_rows(report, dry_run):
        style = "green" if choice.state == "new" else "dim"
        place = f"{choice.file}:{choice.line}"
        rows.append(_row(choice.id, (choice.state, style), choice.text, place))
    groups = {
        ("confirmed", "green"): others_confirmed(report),
        ("disputed", "red"): report.contradicted,
        ("overridden", "yellow"): report.overridden,
        ("retired", "yellow"): report.withdrawn,
    }
    for state, facts in groups.items():
        for fact in facts:
            found = report.evidence.get(fact.id)
            why = f"{found.path} {found.saying}" if found else ""
            rows.append(_row(fact.id, state, fact.text, why))
    if rows:
        display.table(rows, wide_column=2)
    for path, why in report.unreadable.items():
        display.say(("Skipped ", "yellow"), f"{path}: {why}.")
    display.say(_summary(report, root, dry_run))


def _row(fact_id: int | None, state: display.Piece, said: str, source: str) -> list[Text]:
    return [
        display.text((f"{fact_id:>3}" if fact_id else "", "bold")),
        display.text(state),
        display.text(said, (f"  {source}" if source else "", "dim")),
    ]


def _summary(report: Report, root: str, dry_run: bool) -> str:
    if not (report.files_read or report.unreadable):
        return f"Found no manifest, lock file or settings in {root}."
    skipped = f" and skipped {len(report.unreadable):,}" if report.unreadable else ""
    said = [f"Read {plural(report.files_read, 'file')}{skipped}."]
    added = plural(len(report.added), "new fact")
    said.append(f"It would store {added}; nothing was stored." if dry_run else f"Stored {added}.")
    if not report.is_whole:
        said.append("The tree is too large to look through, so nothing is disputed or retired.")
    elif not report.is_main_line:
        said.append("This is not the default branch, so nothing is retired.")
    if report.contradicted and not dry_run:
        said.append("`memtui conflicts` shows what the repository disputes.")
    return " ".join(said)
