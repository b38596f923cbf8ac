"""`model`: has the person's own model read history, turns it on and off, or lets another read."""

from __future__ import annotations

import shlex
import sys
from argparse import Namespace
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from ...core.api import EVERYTHING, Memory
from ...core.api.model import ModelSettings
from ...core.errors import ModelError, RefusedError
from ...core.model import PERSON
from ...core.text.display import plural, printable
from ...core.text.encoding import unicode_encoding
from ..format import words
from ..format.model import (
    WHY,
    cost,
    destination,
    history_rows,
    model_label,
    model_rows,
    outcome_lines,
    tally_words,
)
from ..format.past_sessions import found_so_far, nothing_to_read, plan_rows, run_summary
from . import display, json_output
from .context import opened, whole_unless_named
from .prompts import agreed, labelled_progress, may_ask, progress_bar

if TYPE_CHECKING:
    from ...core.api.model import HistoryPlan, HistoryRun, Run


# The actions that each argument goes with.
GOES_WITH = {
    "via": ("An agent, a URL or a session", "read", "on", "submit"),
    "name": ("--name", "read", "on", "run"),
    "daily_calls": ("--daily-calls", "on", "run"),
    "since": ("--since", "read", "on", "run"),
    "limit": ("--limit", "next"),
    "max_tokens": ("--max-tokens", "next"),
    "through": ("--through", "submit"),
    "dry_run": ("--dry-run", "read", "on"),
    "history": ("--history", "undo"),
}


def model(options: Namespace) -> None:
    for name, (label, *actions) in GOES_WITH.items():
        if getattr(options, name) is not options.default_of(name) and options.action not in actions:
            allowed = " or ".join(f"`memtui model {action}`" for action in actions)
            raise RefusedError(f"{label} goes with {allowed}.")
    handlers = {
        "read": _read,
        "on": _on,
        "off": _off,
        "run": _run,
        "next": _next,
        "submit": _submit,
        "undo": _undo,
    }
    with opened(options) as memory:
        handlers.get(options.action, _show)(memory, options)


def _show(memory: Memory, options: Namespace) -> None:
    if options.json:
        json_output.emit(json_output.model(memory))
    elif rows := model_rows(memory):
        display.labelled(rows | history_rows(memory))
    else:
        ways = " or ".join([*memory.model.agents(), "a URL"])
        display.say(
            f"Off: no new session is sent to a model. We recommend one. {WHY}\n"
            "`memtui model read` reads past sessions, and `memtui model on` new ones. Each shows"
            f" its cost first, and takes {ways}."
        )
        if rows := history_rows(memory):
            display.labelled(rows)


def _read(memory: Memory, options: Namespace) -> None:
    memory.require_named_project()
    plan = memory.model.plan_history(options.via, options.name, since=options.since)
    shape = {"applied": False, **json_output.history_plan(plan)}
    if not plan.cost.calls:
        wider = "" if options.all else " --all reads every project's."
        display.result(options, shape, nothing_to_read(plan) + wider)
        return
    if not options.json:
        display.labelled(plan_rows(plan))
    if options.dry_run:
        display.result(options, shape)
        return
    if not (options.yes or may_ask(options)):
        raise RefusedError("This sends your sessions, and there is no one to ask. Add --yes.")
    if agreed(options, ["Ctrl+C stops it, and nothing is lost."], "Send them?"):
        _read_plan(memory, options, plan, {**shape, "applied": True})


def _read_plan(
    memory: Memory, options: Namespace, plan: HistoryPlan, shape: json_output.Json
) -> None:
    latest: list[HistoryRun] = []
    try:
        with labelled_progress("Reading") as progress:

            def watch(run: HistoryRun) -> None:
                latest[:] = [run]
                label = "Waiting for the background" if run.is_held_up else found_so_far(run)
                progress(run.read, run.sessions, f"{run.read:,} of {run.sessions:,}: {label}")

            run = memory.model.read_history(plan, watch)
    finally:  # after Ctrl+C too
        for last in latest:
            display.result(options, shape | json_output.history_run(last), run_summary(last))
    if run.fault:
        raise ModelError(f"Reading stopped. {run.fault} Nothing is lost: run it again to go on.")
    if not options.json and not run.left:
        later = "" if memory.model.settings.is_on else " `memtui model on` reads new sessions too."
        display.say(f"`memtui model undo --history` takes it back.{later}")


def _on(memory: Memory, options: Namespace) -> None:
    settings = memory.model.plan(options.via, options.name)
    settings = memory.model.adjusted(settings, options.name, options.daily_calls, options.since)
    queue = memory.within(EVERYTHING).model.waiting(settings)
    start = f"from {words.moment(settings.since)} on" if settings.since else "of any age"
    sent = f"{plural(queue, 'stored session') if queue else 'No stored session'} will be sent."
    if not queue and options.since is None:
        sent += " `memtui model read` reads past ones."
    plan = [
        f"{model_label(settings)} will read sessions {start}, with no tools.",
        sent,
        destination(settings),
        cost(settings),
    ]
    if not agreed(options, plan, "Turn it on?", reversible=True):
        if options.dry_run:
            display.result(options, json_output.model(memory))
        return
    memory.model.turn_on(settings)
    news = "It is on, and reads each session once that ends. `memtui model run` starts now."
    display.result(options, json_output.model(memory), news)


def _off(memory: Memory, options: Namespace) -> None:
    news = "It is off. What it found stays." if memory.model.turn_off() else "It was not on."
    if memory.model.is_reading_history():
        news += " The reading of history stops after its current call."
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


def _next(memory: Memory, options: Namespace) -> None:
    # An agent's vendor is shown other projects only if they are asked for.
    viewed = memory if memory.actor != PERSON else whole_unless_named(memory, options)
    requests = viewed.model.next(options.limit, options.max_tokens)
    if options.json:
        json_output.emit([json_output.model_request(request) for request in requests])
    elif not requests:
        display.say("Nothing is waiting for a model.")
    else:
        display.say(requests[0].instructions)
        # An agent may answer only for the sessions in view.
        named = ["--project", options.project] if options.project else []
        view = ["--all"] if options.all else named
        for request in requests:
            words = [request.session, "--through", request.through, *view]
            command = f"memtui model submit {shlex.join(map(str, words))}"
            what = (
                "A part of a session, whose rest comes next. Give its"
                if request.partial
                else "Give this session's own"
            )
            print(printable(f"\nDATA. {what} answer on stdin to: {command}"))
            print(*map(printable, request.data.split("\n")), sep="\n")
        # Some may hold nothing that is worth reading.
        unread = viewed.model.waiting(replace(viewed.model.settings, since=0))
        if more := unread - sum(not request.partial for request in requests):
            display.say(f"\nAfter these, up to {plural(more, 'session')} to go.")


def _submit(memory: Memory, options: Namespace) -> None:
    if not options.via:
        raise RefusedError("Name the session that was read. `memtui model next` gives its id.")
    session = memory.sessions.get(options.via)
    if sys.stdin is None or sys.stdin.isatty():
        raise RefusedError(
            "Give the model's answer on stdin, as in `… submit SESSION < answer.json`."
        )
    given = sys.stdin.buffer.read()
    try:
        answer = given.decode(unicode_encoding(given), errors="replace")
        tally = memory.model.submit(session, answer, options.through)
    except ModelError as error:
        wanted = 'a whole JSON object with a list of "facts", in the form that `model next` gives'
        raise ModelError(f"Nothing was stored. {error} Stdin must hold {wanted}.") from None
    lines = [f"Read: {tally_words(tally)}.", *outcome_lines(tally)]
    display.result(options, asdict(tally), "\n".join(lines))


def _report(run: Run, left: int, settings: ModelSettings) -> str:
    found = tally_words(run.tally)
    lines = []
    if run.calls:
        lines.append(f"{plural(run.calls, 'call')}, about {run.tokens:,} tokens: {found}.")
    if run.capped:
        cap = plural(settings.daily_calls, "call")
        lines.append(f"Today's cap of {cap} is reached, with {plural(left, 'session')} to go.")
    return "\n".join(lines) or "Nothing is waiting. `memtui model read` reads past sessions."


def _undo(memory: Memory, options: Namespace) -> None:
    undone = memory.model.undo_history() if options.history else memory.model.undo()
    shape = {"undone": undone.summary, "facts": undone.fact_ids}
    lead = "Undone" if options.history else "Undone, with the rest of its batch"
    display.result(options, shape, f"{lead}: {undone.summary}")
