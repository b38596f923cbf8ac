"""The JSON that `--json` prints. Fields are a promise: add, but never rename or drop.

Every object with more than a few fields gets its shape here, from the function named for it. A
command only wraps these, in a list or with an outcome such as `applied`.
"""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core.api import EVERYTHING, Memory, View
from ...core.clock import iso
from ...core.model import Conflict, Event, Fact, LedgerEntry, Project, Receipt, Scope, Session
from ...core.text.invisible import visible
from ..format.repository import choice_rows, fact_groups, others_confirmed
from ..format.words import paused_places

if TYPE_CHECKING:  # a command loads only the areas that it uses
    from ...core.api.brief import Audit, Brief, Recall, Source
    from ...core.api.brief import Finding as LineFinding
    from ...core.api.facts import Explanation
    from ...core.api.ledger import Difference
    from ...core.api.maintenance import ForgetPlan
    from ...core.api.model import HistoryPlan, HistoryRun, Request
    from ...core.api.recovery import Finding
    from ...core.api.repository import About, Callers, Definition, Report, Verification
    from ...core.api.review import Digest, Suggestion
    from ...core.api.search import EventHit, Results
    from ...core.api.sessions import Summary, Telling, Turn
    from ...core.api.transfer import Graph, Outcome, Problem
    from ...hooks.health import Health
    from ...hooks.install.plan import AgentPlan

Json = dict[str, Any]


def emit(value: object) -> None:
    print(json.dumps(value, indent=2))  # ASCII, so it survives any console and steers none


def _fields(source: object, *names: str) -> Json:
    return {name: getattr(source, name) for name in names}


def _project_of(fact: Fact) -> str | None:
    return fact.project_path if fact.scope is Scope.PROJECT else None


# Facts


def fact(memory: Memory, fact: Fact) -> Json:
    receipts = memory.facts.receipts(fact)[::-1]
    return {
        **_fields(fact, "id", "uid"),
        "text": visible(fact.text),
        **_fields(fact, "kind", "status", "scope", "negated", "pinned", "old"),
        "project": _project_of(fact),
        "trust": round(fact.trust, 4),
        "authority": fact.authority.name.lower(),
        "sessions": list(dict.fromkeys(r.session for r in receipts if r.session)),
        **_fields(fact, "subject", "predicate", "object", "keywords", "paths", "alternatives"),
        "context": visible(fact.context),
        "rationale": visible(fact.rationale),
        "valid_from": iso(fact.valid_from),
        "valid_to": fact.valid_to and iso(fact.valid_to),
        "learned_at": iso(fact.learned_at),
        "confirmed_at": iso(fact.confirmed_at),
        **_fields(fact, "outcome", "superseded_by", "aliases", "missing", "listed"),
        "files": [
            {"file": place.path, "line": place.line, "agent": place.agent or None}
            for place in fact.places
        ],
    }


def explanation(memory: Memory, about: Explanation) -> Json:
    told = sorted((reach.telling for reach in about.told), key=lambda one: one.at)
    return {
        **fact(memory, about.fact),
        "receipts": [*map(_receipt, reversed(about.receipts))],
        "history": [*map(ledger_entry, reversed(about.history))],
        "told": [*map(_telling, told)],
        "replaces": [other.id for other in about.replaces],
        "overrides": [other.id for other in about.overrides],
        "conflicts": [one.id for one in about.conflicts],
    }


def _receipt(receipt: Receipt) -> Json:
    return {
        "quote": visible(receipt.quote),
        "session": receipt.session,
        "at": iso(receipt.at),
        **_fields(receipt, "speaker", "agent"),
        "file": receipt.source or None,
        "line": receipt.line,
    }


def _telling(telling: Telling) -> Json:
    return {
        "session": telling.session,
        "agent": telling.host,
        "via": telling.via,
        "at": iso(telling.at),
        "cited": telling.cited_at is not None,
    }


def conflict(conflict: Conflict) -> Json:
    from ...core.api.conflicts import advise, why_they_clash

    advice = advise(conflict)
    return {
        "id": conflict.id,
        "project": _project_of(conflict.newer) or _project_of(conflict.older),
        "facts": [conflict.older.id, conflict.newer.id],
        "reason": conflict.reason,
        "why": why_they_clash(conflict),
        "marked": conflict.marked,
        "raised_by": conflict.raised_by,
        "waiting": conflict.waiting and conflict.waiting.id,
        "listed": [side.id for side in (conflict.older, conflict.newer) if side.listed],
        "supported": [
            {"fact": s.fact_id, "file": s.path, "line": s.line, "saying": s.saying}
            for s in conflict.supports
        ],
        "suggestion": {"keep": advice.keep and advice.keep.id, "because": advice.because},
    }


def brief_preview(brief: Brief, recall: Recall | None) -> Json:
    shape = _fields(brief, "text", "facts", "tokens", "budget", "left_out")
    if recall:
        shape["recall"] = {**vars(recall), "tokens": recall.tokens}
    return shape


def audit(found: Audit) -> Json:
    """Of a source's lines, it holds those that have a mark."""

    def finding(one: LineFinding) -> Json:
        return {
            **_fields(one, "mark", "why"),
            "other": one.other and {"id": one.other.id, "text": one.other.text},
            "places": [{"file": file or None, "line": line} for file, line in one.places],
            "conflict": one.conflict_id,
        }

    def source(one: Source) -> Json:
        lines = [
            {
                "line": line.number,
                "text": line.text,
                "fact": line.fact and line.fact.id,
                "marks": [*map(finding, line.findings)],
            }
            for line in one.lines
            if line.findings or one.agents
        ]
        if one.agents:
            return {**_fields(one, "file", "kind", "agents"), "lines": lines}
        cut = one.cut and {"from": one.cut[0], "to": one.cut[-1], "tokens": one.cut_tokens}
        return {
            "file": one.file or None,
            **_fields(one, "kind", "when", "why", "paths", "tokens", "marks"),
            "imported_by": one.imported_by or None,
            "past_limit": cut or None,
            "problem": one.problem or None,
            "lines": lines,
        }

    return {
        **_fields(found, "agent", "folder", "tokens", "later_tokens", "others"),
        "sources": [*map(source, found.sources)],
        "lacking": [*map(source, found.lacking)],
    }


# Sessions and search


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


def whole_session(memory: Memory, shown: Session) -> Json:
    summary = memory.sessions.summary(shown)
    return {
        **session(shown),
        "summary": summary and _summary(summary),
        "events": [*map(_event, memory.sessions.events(shown))],
        "subagents": [whole_session(memory, child) for child in memory.sessions.subagents(shown)],
    }


def _summary(summary: Summary) -> Json:
    decisions = [_fields(decision, "id", "text", "status") for decision in summary.decisions]
    return {**vars(summary), "decisions": decisions}


def _event(event: Event) -> Json:
    return {**_fields(event, "kind", "text"), "at": iso(event.at), "source_id": event.source_id}


def search_hit(memory: Memory, hit: Fact | EventHit, found: Results) -> Json:
    if not isinstance(hit, Fact):
        where = {"session": hit.session.native_id, "project": hit.session.project_path}
        return {"type": "event", **where, **_event(hit.event)}
    whole = matching_fact(memory, hit, found)
    return {
        "type": "fact",
        "session": next(iter(whole["sessions"]), None),
        "source_id": None,
        "at": whole["valid_from"],
        **whole,
    }


def matching_fact(memory: Memory, hit: Fact, found: Results) -> Json:
    shape = fact(memory, hit)
    if why := found.why.get(hit.id):
        shape["why"] = {
            "score": round(why.score, 4),
            "terms": {name: round(part, 4) for name, part in why.terms.items()},
            "bonuses": {name: round(part, 4) for name, part in why.bonuses.items()},
        }
    return shape


# History and review


def ledger_entry(entry: LedgerEntry) -> Json:
    return {
        "id": entry.id,
        "at": iso(entry.at),
        **_fields(entry, "actor", "agent", "action", "text"),
        "rationale": entry.rationale or None,
        "alternatives": entry.alternatives,
        "fact": entry.fact_id,
        **_fields(entry, "replaced_by", "undone"),
    }


def difference(memory: Memory, difference: Difference) -> Json:
    compared = ("text", "kind", "status", "scope", "pinned", "rationale", "outcome")
    return {
        "changes": difference.verbs,
        "fact": fact(memory, difference.fact),
        "before": difference.before and _fields(difference.before, *compared),
    }


def suggestion(memory: Memory, suggestion: Suggestion) -> Json:
    from ..format.review import project_path

    sightings = suggestion.recurrence.sightings if suggestion.recurrence else ()
    turns = memory.review.exchange(suggestion.facts[0]) if suggestion.move == "proposal" else ()
    return {
        "id": suggestion.id,
        "type": suggestion.move,
        **_fields(suggestion, "text", "why"),
        "project": project_path(memory, suggestion),
        "facts": [fact(memory, one) for one in suggestion.facts],
        "sightings": [
            {
                "quote": seen.quote,
                "session": memory.sessions.get(seen.session_id).native_id,
                "at": iso(seen.at),
            }
            for seen in sightings
        ],
        "exchange": [*map(turn, turns)],
        "lines": [_fields(line, "file", "line", "text") for line in suggestion.lines],
    }


def turn(turn: Turn) -> Json:
    said = turn.event.text
    return {**_event(turn.event), "quoted": [said[start:end] for start, end in turn.quoted]}


def digest(memory: Memory, digest: Digest) -> Json:
    themes = [
        {"theme": theme.name, "facts": [fact(memory, entry.fact) for entry in theme.entries]}
        for theme in digest.themes
    ]
    return {"since": iso(digest.since), "themes": themes, "left_out": digest.left_out}


# The repository


def analysis(report: Report, dry_run: bool) -> Json:

    def checked(fact: Fact) -> Json:
        found = report.evidence[fact.id]
        where = {"file": found.path, "line": found.line, "saying": found.saying}
        return {"id": fact.id, "text": fact.text, **where}

    return {
        "facts": [row._asdict() for row in choice_rows(report, dry_run)],
        "confirmed": [*map(checked, others_confirmed(report))],
        "contradicted": [*map(checked, report.contradicted)],
        "overridden": [*map(checked, report.overridden)],
        "retired": [_fields(fact, "id", "text") for fact in report.withdrawn],
        "files_read": report.files_read,
        "skipped": [{"file": path, "why": why} for path, why in report.unreadable.items()],
        "main_line": report.is_main_line,
        "dry_run": dry_run,
    }


def verification(memory: Memory, one: Verification) -> Json:

    groups = {**fact_groups(one), "confirmed": one.stack.confirmed}
    return {
        "project": one.project.path,
        "checked": one.has_checkout,
        "linked": len(one.linked),
        **{name: [_with_links(memory, f) for f in facts] for name, facts in groups.items()},
        "unreadable": one.stack.unreadable,
        "problems": one.problems,
    }


def about(memory: Memory, found: About, limit: int | None) -> Json:
    return {
        "name": found.name,
        "facts": [_with_links(memory, related.fact) for related in found.facts[:limit]],
        "definitions": [
            {"name": one.full_name, **_fields(one, "kind", "path", "line", "signature")}
            for one in found.definitions[:limit]
        ],
        "sessions": [*map(session, found.sessions)],
    }


def _with_links(memory: Memory, linked: Fact) -> Json:
    links = [
        {
            **_fields(link, "kind", "name", "path", "line", "renamed"),
            "gone_at": link.gone_at and iso(link.gone_at),
        }
        for link in memory.facts.links(linked)
    ]
    return {**fact(memory, linked), "links": links}


def definition(found: Definition) -> Json:
    names = ("name", "path", "line", "end_line", "kind", "owner", "signature", "doc")
    return {**_fields(found, *names), "bases": found.bases.split()}


def call_sites(found: Callers, limit: int | None) -> list[Json]:
    return [
        {
            **_fields(site, "name", "path", "line"),
            "owner": site.caller.owner if site.caller else "",
            "by_name": site.by_name,
            "calls": [_fields(target, "name", "path", "line") for target in site.targets],
        }
        for site in found.sites[:limit]
    ]


# The store, and what is around it


def status(memory: Memory, health: Health) -> Json:
    from ...core.api.recovery import last_backup, made_at

    totals, fault, backup = memory.capture.totals(), health.last_fault, last_backup(memory.home)
    return {
        **_fields(health, "pending", "set_aside"),
        **asdict(memory.counts()),
        **asdict(totals),
        "last_capture": totals.last_capture and iso(totals.last_capture),
        "last_fault": {"message": fault.message, "at": iso(fault.at)} if fault else None,
        "lost": bool(health.loss),
        "last_backup": backup and {"path": str(backup), "at": iso(made_at(backup))},
        "paused": paused_places(memory),
        "followed": [
            _fields(file, "path", "kind", "agent", "heeded", "lines", "problem")
            for file in memory.files.list()
        ],
        "model": model(memory),
        "semantic": memory.semantic.is_on,
        "judge": memory.semantic.has_judge,
        "unjudged": memory.semantic.count_unjudged(),
        "mode": memory.config.general.mode,
        "store": str(memory.home.store),
        "config": str(memory.home.config_file),
    }


def model(memory: Memory) -> Json:
    settings, used = memory.config.model, memory.model.usage()
    rest = memory.model.unfinished_history()
    return {
        "on": settings.is_on,
        "via": settings.via or None,
        "name": settings.name or None,
        "since": iso(settings.since) if settings.since else None,
        "daily_calls": settings.daily_calls,
        **_fields(used, "calls_today", "tokens_today"),
        "waiting": memory.within(EVERYTHING).model.waiting() if settings.is_on else 0,
        "fault": used.fault if settings.is_on else None,
        "history": rest and {"running": rest.is_running, "left": rest.left},
    }


def history_plan(plan: HistoryPlan) -> Json:
    from ..format.model import recipient

    cost = plan.cost
    return {
        "via": plan.settings.via,
        "name": plan.settings.name or None,
        "sent_to": recipient(plan.settings),
        "sessions": len(plan.sessions),
        "agents": plan.agents,
        "projects": [{"name": name, "sessions": count} for name, count in plan.projects],
        "left_out": plan.left_out,
        "estimate": {"calls": cost.calls, "tokens": cost.tokens, "sampled": cost.is_sampled},
    }


def history_run(run: HistoryRun) -> Json:
    return {**_fields(run, "read", "left", "calls", "tokens", "fault"), **vars(run.tally)}


def model_request(request: Request) -> Json:
    return {**_fields(request, "session", "through", "partial"), "request": request.text}


def project(memory: Memory, project: Project) -> Json:
    sessions = memory.within(View(project.id)).counts().sessions
    return {**vars(project), "sessions": sessions, "facts": memory.projects.count_facts(project)}


def import_outcome(outcome: Outcome) -> Json:
    counts = (
        "facts",
        "in_force",
        "proposed",
        "listed",
        "retired",
        "repeats",
        "changed",
        "conflicts",
    )
    return _fields(outcome, "system", *counts, "sessions", "events", "projects", "notes")


def graph(graph: Graph, path: Path) -> Json:
    counts = ("facts", "sessions", "facts_left_out", "sessions_left_out")
    return {"path": str(path), **_fields(graph, *counts, "definitions", "definitions_left_out")}


def forget_plan(plan: ForgetPlan) -> Json:
    return {
        **_fields(plan, "sessions", "events"),
        "facts": [fact.id for fact in plan.facts],
        "replaced": [
            {"id": old.id, "text": old.text, "by": old.superseded_by, "stays": old.status}
            for old in plan.replaced
        ],
        "archives": plan.archives,
        "backups": [str(path) for path in plan.backups],
    }


def finding(found: Finding) -> Json:
    return _fields(found, "check", "ok", "finding", "remedy", "fixed")


def problem(problem: Problem) -> Json:
    fields = _fields(problem, "check", "vault", "subject", "finding", "remedy", "fixed")
    return {**fields, "note": problem.is_note, "fixable": bool(problem.fix)}


def agent_plan(agent: AgentPlan) -> Json:
    return {
        "host": agent.host,
        "project": agent.project and str(agent.project),
        "changes": [
            {"path": str(change.path), **_fields(change, "summary", "diff")}
            for change in agent.changes
        ],
        "left_alone": [{**asdict(left), "path": str(left.path)} for left in agent.left_alone],
        "todo": agent.todo,
    }
