"""`analyze`."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from ...core.model import Fact
from ...core.text.display import plural
from . import display, json_output
from .context import opened

if TYPE_CHECKING:
    from ...core.api.repository import Report


def analyze(options: Namespace) -> None:
    with opened(options) as memory:
        report, root = memory.repository.analyze(dry_run=options.dry_run), memory.repository.root
    if options.json:
        json_output.emit(_shape(report, options.dry_run))
    else:
        _show(report, root, options.dry_run)


def _state(report: Report, fact: Fact | None) -> str:
    return "left out" if fact is None else "new" if fact in report.added else "known"


def _shape(report: Report, dry_run: bool) -> json_output.Json:
    def number(fact: Fact | None) -> int | None:
        return None if fact is None or (dry_run and fact in report.added) else fact.id

    def checked(fact: Fact) -> json_output.Json:
        found = report.evidence[fact.id]
        place = {"file": found.path, "line": found.line, "saying": found.saying}
        return {"id": fact.id, "text": fact.text, **place}

    return {
        "facts": [
            {
                "id": number(fact),
                "text": choice.text,
                "kind": choice.kind,
                "file": choice.findings[0].path,
                "line": choice.findings[0].line,
                "state": _state(report, fact),
            }
            for choice, fact in report.choices
        ],
        "confirmed": [checked(fact) for fact in _others_confirmed(report)],
        "contradicted": [checked(fact) for fact in report.contradicted],
        "overridden": [checked(fact) for fact in report.overridden],
        "retired": [{"id": fact.id, "text": fact.text} for fact in report.withdrawn],
        "files_read": report.files_read,
        "skipped": [{"file": path, "why": why} for path, why in report.unreadable.items()],
        "main_line": report.is_main_line,
        "dry_run": dry_run,
    }


def _others_confirmed(report: Report) -> list[Fact]:
    listed = {choice.text for choice, _ in report.choices}
    return [fact for fact in report.confirmed if fact.text not in listed]


def _show(report: Report, root: str, dry_run: bool) -> None:
    rows = []
    for choice, fact in report.choices:
        state, first = _state(report, fact), choice.findings[0]
        number = f"{fact.id:>3}" if fact and not (dry_run and state == "new") else ""
        rows.append(
            [
                display.text((number, "bold")),
                display.text((state, "green" if state == "new" else "dim")),
                display.text(choice.text, (f"  {first.path}:{first.line}", "dim")),
            ]
        )
    for state, style, facts in (
        ("confirmed", "green", _others_confirmed(report)),
        ("disputed", "red", report.contradicted),
        ("overridden", "yellow", report.overridden),
        ("retired", "yellow", report.withdrawn),
    ):
        for fact in facts:
            found = report.evidence.get(fact.id)
            why = f"  {found.path} {found.saying}" if found else ""
            cells = ((f"{fact.id:>3}", "bold"),), ((state, style),), (fact.text, (why, "dim"))
            rows.append([display.text(*cell) for cell in cells])
    if rows:
        display.table(rows, wide_column=2)
    for path, why in report.unreadable.items():
        display.say(("Skipped ", "yellow"), f"{path}: {why}.")
    display.say(_summary(report, root, dry_run))


def _summary(report: Report, root: str, dry_run: bool) -> str:
    if not (report.files_read or report.unreadable):
        return f"Found no manifest, lock file or settings in {root}."
    skipped = f" and skipped {len(report.unreadable):,}" * bool(report.unreadable)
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
