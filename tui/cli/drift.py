"""`drift` and `write`: the commands that edit a person's files. Each shows its diff first."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ...core.api import Memory
from ...core.api.drift import Applied, Drift, Plan
from ...core.errors import MemtuiError, RefusedError
from ...core.model import Fact
from ...core.text.display import plural
from . import display, json_output
from .context import opened
from .display import say
from .prompts import agreed, may_ask

STYLES = {"+": "green", "-": "red", "@": "cyan"}


def drift(options: Namespace) -> None:
    with opened(options) as memory:
        found = memory.drift.list(options.facts, options.file)
        if options.fix and (found or options.json):
            carry_out(memory, options, memory.drift.plan(found[: options.limit]))
        else:
            display.listing(options, found, "overruled lines", asdict, _print)


def write(options: Namespace) -> None:
    with opened(options) as memory:
        carry_out(memory, options, memory.drift.plan_addition(options.fact, options.to or ""))


def carry_out(memory: Memory, options: Namespace, plan: Plan) -> None:
    """Shows a plan's diffs, asks if someone is there, and writes. Any problem is an error."""
    asks, follows = may_ask(options), getattr(options, "follow_links", False)
    if not options.json:
        _print_plan(plan)
    can_be_undone = all(edit.can_be_undone for edit in plan.edits)
    question = "Write it?" if len(plan.edits) == 1 else f"Write these {len(plan.edits)} files?"
    if needs_a_yes := bool(plan.outside and asks and not follows):
        question = f"{question[:-1]}, also through the link to {', '.join(plan.outside)}?"
    done = Applied([], plan.problems, "")
    if agreed(options, [], question if plan.edits else "", can_be_undone and not needs_a_yes):
        try:
            done = memory.drift.apply(plan, through_links=follows or asks)
        except RefusedError as error:
            done = Applied([], [str(error), *plan.problems], "")
        if plan.outside and not (follows or asks):
            done.problems.append("To write through it, add --follow-links.")
    if options.json:
        json_output.emit(_shaped(plan, done))
    elif done.files:
        say(f"{done.summary}.", " `memtui undo` takes it back." if can_be_undone else "")
    if done.problems:
        sys.stdout.flush()  # the problems come last, also in a pipe
        raise MemtuiError(" ".join(done.problems))


def mention(memory: Memory, changed: Sequence[Fact]) -> None:
    """Says after a change to memory that files still hold what it overruled."""
    ids = {fact.id for fact in changed}
    if found := [n for n in memory.drift.list(follow=False) if ids & {n.fact, n.instead_id}]:
        files = [*dict.fromkeys(Path(line.file).name for line in found)]
        where = " and ".join(files) if len(files) < 3 else plural(len(files), "file")
        lines = plural(len(found), "overruled line")
        say((f"Still in {where}: {lines}. `memtui drift --fix` mends that.", "yellow"))


def _print_plan(plan: Plan) -> None:
    for edit in plan.edits:
        for number, line in enumerate(edit.diff.splitlines()):
            say((line, "bold" if number < 2 else STYLES.get(line[0], "")))
        if edit.note:
            say((edit.note, "yellow"))


def _shaped(plan: Plan, done: Applied) -> dict[str, object]:
    edits = [
        {"file": edit.path, "diff": edit.diff, "creates": edit.creates, "note": edit.note}
        | {"outside": edit.outside or None, "written": edit.path in done.files}
        for edit in plan.edits
    ]
    return {"applied": bool(done.files), "edits": edits, "problems": done.problems}


def _print(found: Sequence[Drift]) -> None:
    for line in found:
        say((f"{line.file}:{line.line}", "bold"), (f"  fact {line.fact}, {line.why}", "dim"))
        say(line.text, indent=2)
        if line.instead:
            say(("Now: ", "dim"), line.instead, indent=2)
    say((f"\n{plural(len(found), 'line')}. `memtui drift --fix` shows the diff and mends.", "dim"))
