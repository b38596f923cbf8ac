"""Turning the person's own model on and off, running it now, and undoing what it did."""

from argparse import Namespace
from dataclasses import asdict, replace
from functools import partial

from ...core import clock
from ...core.config.keys import checked_model
from ...core.config.load import load_config
from ...core.config.model import ModelSettings
from ...core.config.model_switch import turn_off, turn_on
from ...core.errors import ModelError, RefusedError
from ...core.llm.calls import retry_at_once
from ...core.llm.queue import waiting
from ...core.llm.run import Run, run_by_hand, undo_last_batch
from ...core.store.database import Store
from ...core.store.view import EVERYTHING
from ...core.text.display import plural
from ...hooks.background.model.routes import agents_here, ask, chosen
from ...hooks.background.model.worker import alone
from ..format import words
from ..format.model import UNMEASURED, cost, destination, model_label, model_rows, model_shape
from . import display, json_output
from .context import own_store, view_of
from .prompts import agreed, progress_bar


def model(options: Namespace) -> None:
    if options.via and options.action != "on":
        raise RefusedError("An agent or a URL goes with `memtui model on`.")
    flags = (options.name, options.daily_calls, options.since)
    if flags != (None, None, None) and options.action not in ("on", "run"):
        raise RefusedError("--name, --daily-calls and --since go with `on` or `run`.")
    with own_store() as store:
        {"on": _on, "off": _off, "run": _run, "undo": _undo, None: _show}[options.action](
            store, options
        )


def _show(store: Store, options: Namespace) -> None:
    if options.json:
        json_output.emit(model_shape(store))
    elif rows := model_rows(store):
        shown = ([display.text((name, "dim")), display.text(row)] for name, row in rows.items())
        display.table(shown, wide_column=1)
    else:
        ways = " or ".join([*agents_here(), "a URL"])
        display.say(f"Off: memtui sends nothing to a model. `memtui model on` takes {ways}.")


def _with_flags(settings: ModelSettings, options: Namespace) -> ModelSettings:
    given = {"name": options.name, "daily_calls": options.daily_calls}
    values = checked_model({k: v for k, v in given.items() if v is not None}, "model")
    since = settings.since if options.since is None else max(clock.parse_date(options.since), 0)
    return replace(settings, since=since, **values)


def _on(store: Store, options: Namespace) -> None:
    current = store.config.model
    if not (via := options.via or current.via or next(iter(agents_here()), None)):
        raise RefusedError("No agent that can do this is on the PATH. Name one, or a URL.")
    settings = chosen(current, via, options.name)
    # What was agreed for one destination, or before it was turned off, isn't for the next.
    if not current.is_on or settings.via != current.via:
        settings = replace(settings, since=clock.now())
    settings = _with_flags(settings, options)
    queue = waiting(store, settings)
    start = f"from {words.moment(settings.since)} on" if settings.since else "of any age"
    plan = [
        f"{model_label(settings)} will read sessions {start}, with no tools.",
        f"{plural(len(queue), 'stored session')} will be sent."
        if queue
        else "No stored session will be sent."
        + " --since 7d would add last week's." * (options.since is None),
        destination(settings),
        cost(settings),
        UNMEASURED,
    ]
    options.dry_run = False
    if not agreed(options, plan, "Turn it on?", reversible=True):
        return
    turn_on(store.home, settings)
    retry_at_once(store)
    store.config = load_config(store.home)
    if options.json:
        json_output.emit(model_shape(store))
    else:
        display.say(
            "It is on, and reads each session once that ends. `memtui model run` starts now."
        )


def _off(store: Store, options: Namespace) -> None:
    was_on = turn_off(store.home)
    store.config = load_config(store.home)
    if options.json:
        json_output.emit(model_shape(store))
    else:
        display.say("It is off. What it found stays." if was_on else "It was not on.")


def _run(store: Store, options: Namespace) -> None:
    if not store.config.model.is_on:
        raise RefusedError("No model is on. `memtui model on` says what it costs, and asks.")
    settings = _with_flags(store.config.model, options)
    view = view_of(store, options) if options.project else EVERYTHING
    with alone(store.home), progress_bar("Asking your model") as progress:
        run = run_by_hand(store, settings, partial(ask, store.home), view, progress)
    left = len(waiting(store, settings, view))
    if options.json:
        counts = asdict(run)
        json_output.emit({**counts.pop("tally"), **counts, "waiting": left})
    else:
        display.say(_report(run, left, settings))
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
    lines = [f"{plural(run.calls, 'call')}, about {run.tokens:,} tokens: {found}."] * bool(
        run.calls
    )
    if run.capped:
        cap = plural(settings.daily_calls, "call")
        lines.append(f"Today's cap of {cap} is reached, with {plural(left, 'session')} to go.")
    return "\n".join(lines) or "Nothing is waiting. --since 7d reads last week's sessions too."


def _undo(store: Store, options: Namespace) -> None:
    undone = undo_last_batch(store)
    if options.json:
        json_output.emit({"undone": undone.summary, "facts": undone.fact_ids})
    else:
        display.say(f"Undone, with the rest of its batch: {undone.summary}")
