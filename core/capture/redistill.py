"""Distils stored sessions again. Whatever the person has curated stays as it is."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ..distill import describe
from ..model import PERSON, SURE, Event, Fact, Status
from ..resolve.compare import Relation, compare
from ..resolve.resolver import take_effect
from ..store.database import Store
from ..store.facts import claim_columns, facts_by_id, select_facts
from ..store.journal import MEMTUI, Action
from ..store.sessions import EVENTS, count_archived, event_from
from ..store.view import EVERYTHING, View
from .learning import SCRIPT, Source, Teaching, is_old_news, take_in, teachings
from .select import REWOUND
from .tombstones import BLANK, is_buried_wording
from .write import TEACHING

# Made by the distiller from logs that are still here and whole, and never touched by anyone since.
_UNTOUCHED = f"""status IN ('proposed', 'current') AND authority < 5 AND NOT pinned
    AND aliases = '[]' AND id IN (SELECT fact_id FROM ledger l JOIN actions a ON a.id = action_id
        GROUP BY fact_id
        HAVING min(actor IN ('{PERSON}', '{SCRIPT}', '{MEMTUI}') AND NOT a.undoable))
    AND NOT EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id
        AND (instr(quote, '{BLANK}') OR NOT EXISTS (
            SELECT 1 FROM events WHERE id = event_id AND NOT instr(text, '{BLANK}'))))
    AND NOT EXISTS (SELECT 1 FROM conflicts WHERE f.id IN (fact_a, fact_b) AND state = 'both')
    AND NOT EXISTS (SELECT 1 FROM facts old WHERE old.superseded_by = f.id)"""


@dataclass
class Redistilling:
    sessions: int = 0
    archived: int = 0  # sessions left out
    new: list[Teaching] = field(default_factory=list)
    revised: list[tuple[Fact, Teaching]] = field(default_factory=list)
    withdrawn: list[Fact] = field(default_factory=list)  # in force, but no longer found


def plan_redistill(
    store: Store, progress: Callable[[int, int], None] = lambda *_: None
) -> Redistilling:
    """Only reads, so capture goes on meanwhile."""
    plan = Redistilling(archived=count_archived(store, EVERYTHING))
    untouched = {fact.id: fact for fact in select_facts(store, _UNTOUCHED)}
    quoted = _quotes_by_event(store)
    again: dict[int, list[Teaching]] = defaultdict(list)
    for teaching in _all_teachings(store, plan, progress):
        quote = teaching.statement.quote
        known = [
            fact_id
            for fact_id, earlier in quoted[teaching.receipt.event_id or 0]
            if earlier in quote or quote in earlier
        ]
        for fact_id in known:
            again[fact_id].append(teaching)
        if not known and _is_news(store, teaching):
            plan.new.append(teaching)
    plan.new.sort(key=lambda teaching: teaching.receipt.at)
    for fact in untouched.values():
        if not again[fact.id]:
            plan.withdrawn += [fact] if fact.in_force else []
            continue
        best = max(again[fact.id], key=lambda teaching: teaching.statement.claim.confidence)
        # One that is in force keeps its words, which conflicts and agents may rest on.
        is_sure = best.statement.claim.confidence >= SURE and not best.only_propose
        is_reworded = fact.times_said == 1 and best.statement.claim.text != fact.text
        if not fact.in_force and (is_sure or is_reworded):
            plan.revised.append((fact, best))
    return plan


def redistill(store: Store, plan: Redistilling) -> None:
    for teaching in plan.new:
        with store.writing():
            query = f"SELECT 1 FROM events WHERE id = ? AND NOT instr(text, '{BLANK}')"
            if store.db.execute(query, (teaching.receipt.event_id,)).fetchone():
                take_in(store, teaching)
    with store.writing():
        untouched = {fact.id: fact.text for fact in select_facts(store, _UNTOUCHED)}
        for fact, teaching in plan.revised:
            if untouched.get(fact.id) == fact.text:
                _revise(store, fact, teaching)
        for fact in facts_by_id(store, (f.id for f in plan.withdrawn if f.id in untouched)):
            _withdraw(store, fact)


def _is_news(store: Store, teaching: Teaching) -> bool:
    """Whether taking it in would change anything."""
    if is_buried_wording(store, teaching.project_id, teaching.statement.claim.text):
        return False
    if _was_edited_away(store, teaching):
        return False
    return teaching.receipt.speaker in (PERSON, SCRIPT) or not is_old_news(store, teaching)


def _was_edited_away(store: Store, teaching: Teaching) -> bool:
    """Whether it says what a fact did before the person, later on, put it in other words."""
    edits = store.db.execute(
        f"""SELECT l.rationale, f.text FROM facts f JOIN ledger l ON l.fact_id = f.id
        WHERE {View(teaching.project_id).facts("f")} AND curated_at
            AND action = 'edited' AND actor = ? AND l.at > ? AND length(l.rationale)""",
        (PERSON, teaching.receipt.at),
    )

    def repeats(text: str) -> bool:
        return compare(teaching.statement.claim, describe(text).claim).relation is Relation.SAME

    return any(repeats(was.removeprefix("Was: ")) and not repeats(now) for was, now in edits)


def _quotes_by_event(store: Store) -> dict[int, list[tuple[int, str]]]:
    """Also of the receipts that a rewind took back."""
    quoted = defaultdict(list)
    for event_id, fact_id, quote in store.db.execute(
        """SELECT event_id, fact_id, quote FROM receipts UNION ALL
        SELECT json_extract(before, '$.event_id'), 0, json_extract(before, '$.quote') FROM changes
        WHERE table_name = 'receipts' AND after IS NULL AND json_valid(before)"""
    ):
        quoted[event_id].append((fact_id, quote or ""))
    return quoted


def _all_teachings(
    store: Store, plan: Redistilling, progress: Callable[[int, int], None]
) -> Iterator[Teaching]:
    sessions = store.db.execute(
        """SELECT s.id, host, project_id, scripted, subagent, folder, path FROM sessions s
        JOIN projects p ON p.id = project_id WHERE event_count ORDER BY started_at"""
    ).fetchall()
    for done, row in enumerate(sessions):
        progress(done, len(sessions))
        plan.sessions += not row["subagent"]
        trusted = store.config.for_folder(row["folder"], row["path"]).trust_scripted
        flags = bool(row["scripted"]), trusted, bool(row["subagent"])
        source = Source(row["host"], row["project_id"], *flags)
        query = "SELECT max(at) FROM events WHERE session_id = ? AND kind = ? AND text = ?"
        (rewound,) = store.db.execute(query, (row["id"], REWOUND.kind, REWOUND.text)).fetchone()
        for event in _teaching_events(store, row["id"]):
            for teaching in teachings(store, event, source):
                # Which turns a rewind took back isn't stored.
                yield (
                    replace(teaching, only_propose=True) if event.at <= (rewound or 0) else teaching
                )


def _teaching_events(store: Store, session_id: int) -> list[Event]:
    query = f"""{EVENTS} WHERE session_id = ? AND kind IN ({", ".join("?" * len(TEACHING))})
        AND NOT instr(text, '{BLANK}') ORDER BY at, id"""
    return [event_from(row) for row in store.db.execute(query, (session_id, *TEACHING))]


def _revise(store: Store, fact: Fact, teaching: Teaching) -> None:
    action, claim = Action(store, MEMTUI), teaching.statement.claim
    action.change(
        "facts", fact.id, **claim_columns(claim), scope=claim.scope, confidence=claim.confidence
    )
    is_sure = claim.confidence >= SURE and not teaching.only_propose
    if is_sure:
        action.change("facts", fact.id, status=Status.CURRENT)
    (revised,) = facts_by_id(store, [fact.id])
    action.log("accepted" if is_sure else "edited", revised, "Distilled again.")
    if is_sure:
        take_effect(action, fact.id)


def _withdraw(store: Store, fact: Fact) -> None:
    action = Action(store, MEMTUI)
    action.change("facts", fact.id, status=Status.PROPOSED, confidence=SURE / 2)
    action.log("proposed", fact, "The distiller no longer finds it in your words.")
