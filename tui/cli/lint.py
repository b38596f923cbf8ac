"""`lint`."""

from __future__ import annotations

import sys
from argparse import Namespace
from itertools import groupby
from typing import TYPE_CHECKING

from rich.text import Text

from ...core.errors import MemtuiError
from ...core.text.display import plural
from . import display, json_output
from .context import opened

if TYPE_CHECKING:
    from ...core.api.transfer import Problem

SHOWN_ALIKE = 10


def lint(options: Namespace) -> None:
    with opened(options) as memory:
        problems = memory.transfer.lint(options.folders, fix=options.fix)
    if options.json:
        json_output.emit([*map(json_output.problem, problems)])
    else:
        _show(problems)
    if faults := [problem for problem in problems if not (problem.fixed or problem.is_note)]:
        sys.stdout.flush()  # the summary comes last, also in a pipe
        fixable = sum(1 for problem in faults if problem.fix)
        hint = f" `memtui lint --fix` mends {fixable:,}." if fixable and not options.fix else ""
        raise MemtuiError(f"{plural(len(faults), 'problem')}.{hint}")
    if not options.json:
        display.say("Nothing is broken.")


def _show(problems: list[Problem]) -> None:
    def kind(problem: Problem) -> tuple[bool, bool, str, str, bool]:
        return problem.is_note, problem.fixed, problem.check, problem.remedy, bool(problem.fix)

    for vault, own in groupby(problems, lambda problem: problem.vault):
        display.say((f"In the vault {vault}" if vault else "In the store", "bold"))
        alike = groupby(sorted(own, key=kind), kind)
        display.table((_row([*group]) for _, group in alike), wide_column=2)


def _row(alike: list[Problem]) -> list[Text]:
    first = alike[0]
    lines = [f"{p.subject}: {p.finding}".removeprefix(": ") for p in alike[:SHOWN_ALIKE]]
    if more := len(alike) - len(lines):
        lines.append(f"and {more:,} more, which --json lists")
    state = (
        ("fixed", "green") if first.fixed else ("note", "dim") if first.is_note else ("FAIL", "red")
    )
    remedy = ""
    if first.remedy and not first.fixed:
        remedy = f"\n--fix: {first.remedy}" if first.fix else f"\n{first.remedy}"
    return [
        display.text(state),
        display.text(first.check),
        display.text("\n".join(lines), (remedy, "cyan")),
    ]
