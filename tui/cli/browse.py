"""The commands that only look."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from ...core import clock
from ...core.model import LIVE, Fact, Session, Status
from ...core.store.database import Store
from ...core.store.facts import (
    conflicts_of,
    list_conflicts,
    list_facts,
    list_receipts,
    overrides_of,
    replaced_facts,
)
from ...core.store.ledger import fact_history, list_ledger
from ...core.store.sessions import find_session, list_events, list_sessions, list_subagents
from ...core.store.summaries import get_summary
from ...core.store.told import tellings_of
from ...core.transcripts.readers import agent_named
from ..format.session_markdown import session_markdown
from . import display, json_output, reports
from .context import fact_named, own_store, store_as_of, view_of

Row = TypeVar("Row")


def _list(
    options: Namespace,
    rows: Sequence[Row],
    noun: str,
    shape: Callable[[Row], json_output.Json],
    report: Callable[[Sequence[Row]], None],
) -> None:
    if options.json:
        json_output.emit([shape(row) for row in rows[: options.limit]])
    elif rows:
        report(rows[: options.limit])
    else:
        print(f"No {noun}." if options.all else f"No {noun} in this project. Try --all.")


def _list_facts(store: Store, options: Namespace, found: Sequence[Fact], noun: str) -> None:
    _list(
        options,
        found,
        noun,
        lambda fact: json_output.fact(store, fact),
        lambda shown: display.facts(shown, options.all),
    )


def sessions(options: Namespace) -> None:
    with own_store() as store:
        found = list_sessions(store, view_of(store, options))
        _list(options, found, "sessions", json_output.session, partial(reports.sessions, store))


def show(options: Namespace) -> None:
    with own_store() as store:
        session = find_session(store, options.session)

        def shape(session: Session) -> json_output.Json:
            return {
                **json_output.session(session),
                "summary": json_output.summary(get_summary(store, session.id)),
                "events": [json_output.event(event) for event in list_events(store, session.id)],
                "subagents": [shape(child) for child in list_subagents(store, session.id)],
            }

        if options.json:
            json_output.emit(shape(session))
        elif options.markdown:
            print(session_markdown(store, session))
        else:
            reports.conversation(store, session)


def facts(options: Namespace) -> None:
    statuses = {None: LIVE, "any": tuple(Status)}.get(options.status) or (Status(options.status),)
    with store_as_of(options) as store:
        found = list_facts(store, view_of(store, options), statuses, options.kind, options.scope)
        _list_facts(store, options, found, "facts")


def explain(options: Namespace) -> None:
    with own_store() as store:
        fact = fact_named(store, options.fact)
        if not options.json:
            reports.explanation(store, fact)
            return
        json_output.emit(
            {
                **json_output.fact(store, fact),
                "receipts": [json_output.receipt(r) for r in list_receipts(store, fact.id)[::-1]],
                "history": [
                    json_output.ledger_entry(e) for e in fact_history(store, fact.id)[::-1]
                ],
                "told": [json_output.telling(telling) for telling in tellings_of(store, fact.id)],
                "replaces": [other.id for other in replaced_facts(store, fact.id)],
                "overrides": [other.id for other in overrides_of(store, fact.id)],
                "conflicts": [conflict.id for conflict in conflicts_of(store, fact.id)],
            }
        )


def conflicts(options: Namespace) -> None:
    with own_store() as store:
        found = list_conflicts(store, view_of(store, options))
        _list(options, found, "open conflicts", json_output.conflict, reports.conflicts)


def ledger(options: Namespace) -> None:
    since, until = (date and clock.parse_date(date) for date in (options.since, options.until))
    with own_store() as store:
        entries = list_ledger(
            store,
            view_of(store, options),
            agent=options.agent and agent_named(options.agent),
            since=since,
            until=until,
            decisions_only=options.decisions,
        )
        _list(options, entries, "ledger entries", json_output.ledger_entry, display.ledger)
