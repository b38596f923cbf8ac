"""`model`: turns the person's own model on and off, runs it now, or undoes its last batch."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from ...core.api import EVERYTHING, Memory
from ...core.api.model import ModelSettings
from ...core.errors import ModelError, RefusedError
from ...core.text.display import plural
from ..format import words
from ..format.model import UNMEASURED, cost, destination, model_label, model_rows
from . import display, json_output
from .context import opened, whole_unless_named
from .prompts import agreed, progress_bar

if TYPE_CHECKING:
    from ...core.api.model import Run


def model(options: Namespace) -> None:
    if options.via and options.action != "on":
        raise RefusedError("An agent or a URL goes with `memtui model on`.")
    flags = (options.name, options.daily_calls, options.since)
    if flags != (None, None, None) and options.action not in ("on", "run"):
        raise RefusedError("--name, --daily-calls and --since go with `on` or `run`.")
    action = {"on": _on, "off": _off, "run": _run, "undo": _undo}.get(options.action, _show)
    with opened(options) as memory:
        action(memory, options)


def _show(memory: Memory, options: Namespace) -> None:
    if options.json:
        json_output.emit(json_output.model(memory))
    elif rows := model_rows(memory):
        display.labelled(rows)
    else:
        ways = " or ".join([*memory.model.agents(), "a URL"])
        display.say(f"Off: memtui sends nothing to a model. `memtui model on` takes {ways}.")


def _on(memory: Memory, options: Namespace) -> None:
    settings = memory.model.plan(options.via, options.name)
    settings = memory.model.adjusted(settings, options.name, options.daily_calls, options.since)
    queue = memory.within(EVERYTHING).model.waiting(settings)
    start = f"from {words.moment(settings.since)} on" if settings.since else "of any age"
    sent = f"{plural(queue, 'stored session') if queue else 'No stored session'} will be sent."
    if not queue and options.since is None:
        sent += " --since 7d would add last week's."
    plan = [
        f"{model_label(settings)} will read sessions {start}, with no tools.",
        sent,
        destination(settings),
        cost(settings),
        UNMEASURED,
    ]
    if not agreed(options, plan, "Turn it on?", reversible=True):
        return
    memory.model.turn_on(settings)
    news = "It is on, and reads each session once that ends. `memtui model run` starts now."
    display.result(options, json_output.model(memory), news)


def _off(memory: Memory, options: Namespace) -> None:
    news = "It is off. What it found stays." if memory.model.turn_off() else "It was not on."
    display.result(options, json_output.model(memory), news)


def _run(memory: Memory, options: Namespace) -> None:
    own = whole_unless_named(memory, options).model
    settings = own.adjusted(own.settings, options.name, options.daily_calls, options.since)
    with progress_bar("Asking your model") as progress:
        run = own.run(settings, progress)
    left = own.waiting(settings)
    counts = asdict(run)
    shape = {**counts.pop("tally"), **counts, "waiting": left}
    display.result(options, shape, _report(run, left, settings))
    if run.fault:
        raise ModelError(f"The call failed, and its work stays queued. {run.fault}")


def _report(run: Run, left: int, settings: ModelSettings) -> str:
    tally = run.tally
    changes = {
        f"{plural(tally.added, 'fact')} in force": tally.added,
        f"{tally.proposed} proposed": tally.proposed,
        f"{tally.updated} updated": tally.updated,
        f"{tally.superseded} superseded": tally.superseded,
        plural(tally.conflicts, "conflict"): tally.conflicts,
        f"{tally.dropped} dropped as unfounded": tally.dropped,
    }
    found = ", ".join(change for change, count in changes.items() if count) or "no new facts"
    lines = []
    if run.calls:
        lines.append(f"{plural(run.calls, 'call')}, about {run.tokens:,} tokens: {found}.")
    if run.capped:
        cap = plural(settings.daily_calls, "call")
        lines.append(f"Today's cap of {cap} is reached, with {plural(left, 'session')} to go.")
    return "\n".join(lines) or "Nothing is waiting. --since 7d reads last week's sessions too."


def _undo(memory: Memory, options: Namespace) -> None:
    undone = memory.model.undo()
    shape = {"undone": undone.summary, "facts": undone.fact_ids}
    display.result(options, shape, f"Undone, with the rest of its batch: {undone.summary}")
