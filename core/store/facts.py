"""Reading facts and their receipts."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from .. import clock
from ..errors import NotFoundError
from ..model import (
    IN_FORCE,
    LISTED,
    LIVE,
    PERSON,
    Authority,
    Claim,
    Event,
    Fact,
    Kind,
    Place,
    Receipt,
    Scope,
    Status,
)
from ..text.terms import index_text
from ..trust import Ages, trust
from .database import IN_LIST, Store
from .inbox import by_worth
from .view import View

LISTS = ("keywords", "paths", "alternatives")
TIMES = ("valid_from", "valid_to", "learned_at", "confirmed_at", "change_announced_at")
KEPT_BOTH = "state = 'both' AND cleared_by IS NOT 'judge'"  # of a conflict: by the person
# Not from a transcript or an import, and the person has done nothing to it.
AGENTS_WORD_ALONE = f"""status IN ('current', 'disputed') AND authority = {Authority.AGENT:d}
    AND NOT pinned
    AND NOT EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id
        AND (event_id IS NOT NULL OR source != '' OR speaker IS NOT agent))
    AND NOT EXISTS (SELECT 1 FROM ledger WHERE fact_id = f.id AND actor = '{PERSON}')
    AND NOT EXISTS (SELECT 1 FROM conflicts WHERE f.id IN (fact_a, fact_b) AND {KEPT_BOTH})"""
# An agent's proposal and the person's yes are two receipts, but one occasion.
OCCASIONS = f"""(SELECT count(*) FROM receipts r WHERE fact_id = f.id AND NOT (speaker IS agent
    AND EXISTS (SELECT 1 FROM receipts WHERE fact_id = r.fact_id AND speaker = '{PERSON}'
        AND session_id = r.session_id))) AS occasions"""
# The lines that say it now. One that came with an export, or has left, has only its receipts.
PLACES = """coalesce((SELECT nullif(json_group_array(json_array(
            path, line, iif(file.kind = 'notes', agent, ''))), '[]')
        FROM file_lines CROSS JOIN followed_files file ON file.id = file_id WHERE fact_id IN (
            SELECT f.id UNION ALL SELECT id FROM facts
            WHERE superseded_by = f.id AND valid_to IS NULL)),
    (SELECT json_group_array(json_array(source, line, coalesce(agent, ''))) FROM receipts
        WHERE f.listed AND fact_id = f.id AND source != ''))"""


def claim_columns(claim: Claim) -> dict[str, Any]:
    """Returns what a claim says, as columns of `facts`: not where or how surely it holds."""
    names = ("text", "kind", "negated", "subject", "predicate", "object", "rationale", "context")
    findable = (claim.text, claim.kind, claim.subject, claim.rationale, claim.context)
    return {
        **{name: getattr(claim, name) for name in names},
        **{name: json.dumps(getattr(claim, name), ensure_ascii=False) for name in LISTS},
        "terms": index_text(" ".join((*findable, *claim.keywords, *claim.alternatives))),
    }


def _dated(store: Store, row: sqlite3.Row) -> dict[str, Any]:
    """Returns the row with each time in the future, from a wrong clock, set to a sound one."""
    values, latest = dict(row), clock.now() + clock.SKEW
    if wrong := [name for name in TIMES if (values[name] or 0) > latest]:
        learned, vouched = store.execute(
            """SELECT coalesce(
                    (SELECT max(learned_at) FROM facts WHERE id <= :id AND learned_at <= :latest),
                    (SELECT min(at) FROM receipts WHERE at <= :latest), :now),
                (SELECT coalesce(max(at), 0) FROM (SELECT at FROM receipts WHERE fact_id = :id
                    UNION SELECT curated_at FROM facts WHERE id = :id) WHERE at <= :latest)""",
            {"id": row["id"], "latest": latest, "now": clock.now()},
        ).fetchone()
        values |= dict.fromkeys(wrong, learned)
        values["confirmed_at"] = max(values["confirmed_at"], vouched)
    return values


def _fact(row: dict[str, Any], now: float, half_life_days: float, ages: Ages) -> Fact:
    days_old = (now - row["confirmed_at"]) / clock.DAY
    values = {
        **row,
        **{name: tuple(json.loads(row[name])) for name in (*LISTS, "missing", "moves")},
        "aliases": tuple(a for a in dict.fromkeys(json.loads(row["aliases"])) if a != row["text"]),
        "kind": Kind(row["kind"]),
        "scope": Scope(row["scope"]),
        "status": Status(row["status"]),
        "authority": Authority(row["authority"]),
        "negated": bool(row["negated"]),
        "pinned": bool(row["pinned"]),
        "listed": bool(row["listed"]),
        "places": _places(row["places"]),
        "trust": trust(row["confidence"], row["authority"], days_old, half_life_days),
        "old": row["status"] in IN_FORCE
        and ages.is_old(row["project_id"], row["kind"], row["authority"], row["confirmed_at"]),
    }
    return Fact(**values)


def _places(found: str) -> tuple[Place, ...]:
    """Rules files come first, and then notes."""
    places = {Place(*place) for place in json.loads(found)}
    return tuple(sorted(places, key=lambda place: (place.agent, place.path, place.line or 0)))


def select_facts(store: Store, condition: str, values: Sequence[object] = ()) -> list[Fact]:
    """Returns the facts that meet an SQL condition on `fact_view f`."""
    now, half_life_days = store.now(), store.config.general.half_life_days
    places = "'[]'" if store.hides_listed else PLACES
    facts = f"(SELECT * FROM fact_view shown WHERE {store.shown('shown')})"
    query = f"SELECT *, {OCCASIONS}, {places} AS places FROM {facts} f WHERE {condition}"
    rows = store.execute(query, values)
    ages = Ages(store.db, now, half_life_days)
    return [_fact(_dated(store, row), now, half_life_days, ages) for row in rows]


def facts_by_id(store: Store, ids: Iterable[int]) -> list[Fact]:
    """Returns the facts in the order given, without those that are gone."""
    order = {fact_id: place for place, fact_id in enumerate(ids)}
    found = select_facts(store, f"id {IN_LIST}", ([*order],))
    return sorted(found, key=lambda fact: order[fact.id])


def get_fact(store: Store, fact_id: int) -> Fact:
    for fact in facts_by_id(store, [fact_id]):
        return fact
    raise NotFoundError(f"There is no fact {fact_id}. `memtui facts --all` lists them.")


def list_facts(
    store: Store,
    view: View,
    statuses: Sequence[str] = LIVE,
    kind: Kind | None = None,
    scope: Scope | None = None,
) -> list[Fact]:
    groups = grouped_fact_ids(store, view, statuses, kind, scope)
    return facts_by_id(store, (fact_id for group in groups for fact_id in group))


def last_fact_id(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM facts"))


def newest_facts(store: Store, view: View, most: int, holding: Sequence[str] = ()) -> list[Fact]:
    """Returns the last facts in force, in order. With `holding`: of those with one of its texts."""
    holds = " OR ".join(["text LIKE ?"] * len(holding)) or "1"
    newest = f"""SELECT id FROM facts f WHERE status = 'current' AND {view.facts("f")}
        AND ({holds}) ORDER BY id DESC LIMIT {most:d}"""
    return select_facts(store, f"id IN ({newest}) ORDER BY id", [f"%{text}%" for text in holding])


def wordings_in(store: Store, view: View, most: int) -> list[tuple[int, str]]:
    """Returns the id and the text of the newest facts that weren't replaced, the newest first."""
    query = f"SELECT id, text FROM facts f WHERE status != 'superseded' AND {view.facts('f')}"
    return store.tuples(f"{query} AND NOT listed ORDER BY id DESC LIMIT {most:d}")


def grouped_fact_ids(
    store: Store, view: View, statuses: Sequence[str], kind: Kind | None, scope: Scope | None
) -> list[list[int]]:
    """Returns four lists: the inbox, best first; in force, pinned first; listed; and the rest.

    Among the `statuses`, "proposed" stands for the inbox alone, and `LISTED` for listed facts.
    """
    chosen = f"""{view.facts("f")} AND {store.shown("f")}
        AND f.kind = coalesce(?, f.kind) AND scope = coalesce(?, scope)"""

    def listed_ids() -> list[int]:
        """File by file, as their lines stand."""
        return store.column(
            f"""SELECT f.id FROM facts f LEFT JOIN file_lines l ON fact_id = f.id
            LEFT JOIN followed_files file ON file.id = file_id
            WHERE {chosen} AND listed AND status = 'proposed' GROUP BY f.id
            ORDER BY min(file.kind = 'notes'), min(printf('%s:%9d', path, line)), f.id""",
            (kind, scope),
        )

    def ids(group: Sequence[Status]) -> list[int]:
        if not (wanted := [status for status in group if status in statuses]):
            return []
        # Only the view tells a disputed fact from a current one, and it is slow to.
        table = "facts" if len(wanted) == len(group) else "fact_view"
        return store.column(
            f"""SELECT id FROM {table} f WHERE status IN ({", ".join("?" * len(wanted))})
                AND NOT (listed AND status = 'proposed') AND {chosen}
            ORDER BY pinned DESC, (SELECT min(at) FROM receipts WHERE fact_id = f.id) DESC,
                id DESC""",
            (*wanted, kind, scope),
        )

    return [
        by_worth(store, ids([Status.PROPOSED])),
        ids(IN_FORCE),
        listed_ids() if LISTED in statuses else [],
        ids([Status.SUPERSEDED, Status.REJECTED]),
    ]


def replaced_facts(store: Store, fact_id: int) -> list[Fact]:
    return select_facts(store, "superseded_by = ? AND status = 'superseded'", (fact_id,))


def merged_facts(store: Store, fact_id: int) -> list[Fact]:
    """Returns the duplicates that are now a fact's aliases."""
    return [fact for fact in replaced_facts(store, fact_id) if fact.merged and not fact.listed]


def ids_ended_by(store: Store, fact_ids: Collection[int]) -> list[int]:
    """Returns the ids of the facts that stopped holding when one of these took their place."""
    query = f"SELECT id FROM facts WHERE valid_to AND superseded_by {IN_LIST}"
    return store.column(query, ([*fact_ids],))


def last_vouched_at(store: Store, fact_ids: list[int]) -> float | None:
    query = f"SELECT max(curated_at) FROM facts WHERE id {IN_LIST}"
    at: float | None = store.value(query, (fact_ids,))
    return at


def list_receipts(store: Store, fact_id: int, most: int = -1) -> list[Receipt]:
    """Returns a fact's receipts, the newest first."""
    rows = store.execute(
        """SELECT quote, speaker, authority, at, agent, event_id, session_id, announces_change,
            native_id AS session, source, line
        FROM receipts r LEFT JOIN sessions s ON s.id = session_id
        WHERE fact_id = ? ORDER BY at DESC, r.id DESC LIMIT ?""",
        (fact_id, most),
    )
    return [Receipt(**{**row, "authority": Authority(row["authority"])}) for row in rows]


def receipt_ids(store: Store, fact_id: int, least: Authority = Authority.INFERRED) -> list[int]:
    """Returns the ids of a fact's receipts that have at least this authority."""
    query = "SELECT id FROM receipts WHERE fact_id = ? AND authority >= ?"
    return store.column(query, (fact_id, least))


def receipt_standings(store: Store, fact_id: int) -> list[tuple[int, int | None, int]]:
    """Returns the id, the event and the authority of each of a fact's receipts."""
    query = "SELECT id, event_id, authority FROM receipts WHERE fact_id = ?"
    return store.tuples(query, (fact_id,))


def time_and_quote(store: Store, receipt_id: int) -> tuple[float, str] | None:
    rows = store.tuples("SELECT at, quote FROM receipts WHERE id = ?", (receipt_id,))
    return rows[0] if rows else None


def are_of_one_file(store: Store, a_id: int, b_id: int) -> bool:
    """Whether one imported file has a line for each."""
    query = """SELECT 1 FROM receipts a CROSS JOIN receipts b WHERE a.fact_id = ? AND b.fact_id = ?
        AND +a.source = +b.source AND a.line != b.line"""
    return store.exists(query, (a_id, b_id))


def has_another_line(store: Store, fact_id: int, receipt: Receipt) -> bool:
    """Whether the file that a receipt comes from gave the fact, in another line."""
    query = "SELECT 1 FROM receipts WHERE fact_id = ? AND +source = ? AND line != ?"
    return store.exists(query, (fact_id, receipt.source, receipt.line))


def has_receipt(store: Store, fact_id: int, event_id: int | None) -> bool:
    query = "SELECT 1 FROM receipts WHERE fact_id = ? AND event_id = ?"
    return store.exists(query, (fact_id, event_id))


def fact_with_receipt(store: Store, uid: str) -> Fact | None:
    fact_id = store.value("SELECT fact_id FROM receipts WHERE uid = ?", (uid,))
    return get_fact(store, fact_id) if fact_id else None


def quotes_from(store: Store, event: Event) -> list[tuple[int, str, str]]:
    """Returns the id and the text of each fact that rests on an event, with its quote."""
    query = """SELECT fact_id, text, quote FROM receipts JOIN facts f ON f.id = fact_id
        WHERE session_id = ? AND event_id = ? AND NOT listed"""
    return store.tuples(query, (event.session_id, event.id))


def facts_by_event(store: Store, session_id: int) -> dict[int, list[Fact]]:
    """Returns the facts that each event of a session produced, by its id."""
    query = "SELECT event_id, fact_id FROM receipts WHERE session_id = ? ORDER BY id"
    pairs = store.execute(query, (session_id,)).fetchall()
    facts = {fact.id: fact for fact in facts_by_id(store, [pair[1] for pair in pairs])}
    produced = defaultdict(list)
    for event_id, fact_id in pairs:
        if fact_id in facts:
            produced[event_id].append(facts[fact_id])
    return produced
