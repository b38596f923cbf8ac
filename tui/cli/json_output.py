"""The JSON that scripts rely on. Fields are a promise: add, but never rename or drop."""

import json
from typing import Any

from ...core.api import Memory
from ...core.api.facts import Explanation
from ...core.api.sessions import Summary, Telling
from ...core.clock import iso
from ...core.model import Event, Fact, LedgerEntry, Receipt, Scope, Session
from ...core.text.invisible import visible

Json = dict[str, Any]


def emit(value: object) -> None:
    print(json.dumps(value, indent=2))  # ASCII, so it survives any console and steers none


def project_of(fact: Fact) -> str | None:
    return fact.project_path if fact.scope is Scope.PROJECT else None


def fact(memory: Memory, fact: Fact) -> Json:
    receipts = memory.facts.receipts(fact)[::-1]
    plain = ("id", "uid", "text", "kind", "status", "scope", "negated", "pinned", "old")
    details = ("subject", "predicate", "object", "keywords", "paths", "alternatives")
    return {
        **{name: getattr(fact, name) for name in plain},
        "text": visible(fact.text),
        "project": project_of(fact),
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


def explanation(memory: Memory, about: Explanation) -> Json:
    told = sorted((reach.telling for reach in about.told), key=lambda one: one.at)
    return {
        **fact(memory, about.fact),
        "receipts": [*map(receipt, reversed(about.receipts))],
        "history": [*map(ledger_entry, reversed(about.history))],
        "told": [*map(telling, told)],
        "replaces": [other.id for other in about.replaces],
        "overrides": [other.id for other in about.overrides],
        "conflicts": [one.id for one in about.conflicts],
    }
