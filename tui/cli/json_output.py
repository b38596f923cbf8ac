"""The JSON that scripts rely on. Fields are a promise: add, but never rename or drop."""

import json
from typing import Any

from ...core.clock import iso
from ...core.model import Conflict, Event, Fact, LedgerEntry, Receipt, Scope, Session
from ...core.search.find import EventHit
from ...core.store.database import Store
from ...core.store.facts import list_receipts
from ...core.store.summaries import Summary
from ...core.store.told import Telling
from ...core.text.invisible import visible

Json = dict[str, Any]


def emit(value: object) -> None:
    print(json.dumps(value, indent=2))  # ASCII, so it survives any console and steers none


def _project(fact: Fact) -> str | None:
    return fact.project_path if fact.scope is Scope.PROJECT else None


def fact(store: Store, fact: Fact) -> Json:
    receipts = list_receipts(store, fact.id)[::-1]
    plain = ("id", "uid", "text", "kind", "status", "scope", "negated", "pinned", "old")
    details = ("subject", "predicate", "object", "keywords", "paths", "alternatives")
    return {
        **{name: getattr(fact, name) for name in plain},
        "text": visible(fact.text),
        "project": _project(fact),
        "trust": round(fact.trust, 4),
        "authority": fact.authority.name.lower(),
        "sessions": list(dict.fromkeys(r.session for r in receipts if r.session)),
        **{name: getattr(fact, name) for name in details},
        "rationale": visible(fact.rationale),
        "valid_from": iso(fact.valid_from),
        "valid_to": fact.valid_to and iso(fact.valid_to),
        "learned_at": iso(fact.learned_at),
        "confirmed_at": iso(fact.confirmed_at),
        "outcome": fact.outcome,
        "superseded_by": fact.superseded_by,
        "aliases": fact.aliases,
        "missing": fact.missing,
    }


def receipt(receipt: Receipt) -> Json:
    return {
        "quote": visible(receipt.quote),
        "session": receipt.session,
        "at": iso(receipt.at),
        "speaker": receipt.speaker,
        "agent": receipt.agent,
        "file": receipt.source or None,
        "line": receipt.line,
    }


def telling(telling: Telling) -> Json:
    return {
        "session": telling.session,
        "agent": telling.host,
        "via": telling.via,
        "at": iso(telling.at),
        "cited": telling.cited_at is not None,
    }


def session(session: Session) -> Json:
    return {
        "id": session.subagent or session.native_id,
        "host": session.host,
        "project": session.project_path,
        "title": session.title,
        "started_at": iso(session.started_at),
        "ended_at": iso(session.ended_at),
        "archived": session.archived,
        "branch": session.branch or None,
        "scripted": session.scripted,
        "facts": session.fact_count,
    }


def summary(summary: Summary | None) -> Json | None:
    if summary is None:
        return None
    decisions = [{"id": f.id, "text": f.text, "status": f.status} for f in summary.decisions]
    return {**vars(summary), "decisions": decisions}


def event(event: Event) -> Json:
    return {
        "kind": event.kind,
        "text": event.text,
        "at": iso(event.at),
        "source_id": event.source_id,
    }


def conflict(conflict: Conflict) -> Json:
    from ...core.curate.advice import advise, why_they_clash  # slow: it loads the resolver

    advice = advise(conflict)
    return {
        "id": conflict.id,
        "project": _project(conflict.newer) or _project(conflict.older),
        "facts": [conflict.older.id, conflict.newer.id],
        "reason": conflict.reason,
        "why": why_they_clash(conflict),
        "marked": conflict.marked,
        "supported": [
            {"fact": s.fact_id, "file": s.path, "line": s.line, "saying": s.saying}
            for s in conflict.supports
        ],
        "suggestion": {"keep": advice.keep and advice.keep.id, "because": advice.because},
    }


def ledger_entry(entry: LedgerEntry) -> Json:
    return {
        "id": entry.id,
        "at": iso(entry.at),
        "actor": entry.actor,
        "agent": entry.agent,
        "action": entry.action,
        "text": entry.text,
        "rationale": entry.rationale or None,
        "alternatives": entry.alternatives,
        "fact": entry.fact_id,
        "replaced_by": entry.replaced_by,
        "undone": entry.undone,
    }


def hit(store: Store, hit: Fact | EventHit) -> Json:
    if isinstance(hit, EventHit):
        where = {"session": hit.session.native_id, "project": hit.session.project_path}
        return {"type": "event", **where, **event(hit.event)}
    whole = fact(store, hit)
    return {
        "type": "fact",
        "session": next(iter(whole["sessions"]), None),
        "source_id": None,
        "at": whole["valid_from"],
        **whole,
    }
