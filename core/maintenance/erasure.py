"""What to forget (a `Target`), and the rows and words that this comes to in one store."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from unicodedata import normalize

from ..redaction.redact import redact
from ..store.database import IN_LIST, Store
from ..store.facts import facts_by_id
from ..store.journal import MEMTUI
from ..store.projects import merged_uids
from ..store.sessions import NAMED_OR_PART
from ..store.tables import AGENT_SESSION, FACT, PROJECT, SESSION, table_named
from ..store.tombstones import BLANK

# Text columns of `facts` that we made from the others. A match there is no reason to lose a fact.
DERIVED = ("predicate", "terms")
FRAGMENTS = ("subject", "object", "keywords", "paths")  # these may only look like secrets


class What(StrEnum):
    SESSION = "session"
    FACT = "fact"
    PROJECT = "project"
    TEXT = "text"
    SECRETS = "secrets"  # those that the patterns know now, and missed when they were stored


@dataclass(frozen=True)
class Target:
    """What to forget, named so that a backup, whose ids may differ, knows it too."""

    what: What
    key: str = ""  # the agent's session id, a fact's or a project's uid, or the text
    # What is read again after a restore gets another uid, so these name it too.
    project: str | None = None  # its path
    wording: str | None = None  # a fact's


@dataclass
class Erasure:
    """What forgetting a target deletes and blanks in one store."""

    sessions: list[int] = field(default_factory=list)  # go whole, sub-agents included
    facts: list[int] = field(default_factory=list)
    receipts: list[int] = field(default_factory=list)
    # Of facts that stay: the reasons and options that only those receipts gave.
    reasons: dict[int, list[str]] = field(default_factory=dict)
    heirs: list[int] = field(default_factory=list)  # aliases that go back into force
    project_id: int | None = None
    pattern: re.Pattern[str] | None = None  # is blanked where it stands
    within: list[int] | None = None  # the sessions in which that happens; None: all
    secrets: bool = False  # are redacted where they stand

    @property
    def blanks(self) -> bool:
        """Whether it changes text in rows that stay."""
        return self.secrets or self.pattern is not None

    def blanked(self, text: str) -> str:
        """Returns the text as forgetting leaves it. An earlier blank stays as it is."""
        if self.secrets:
            return redact(text)
        if not (self.pattern and self.pattern.search(text)):
            return text
        return re.sub(f"(?i){self.pattern.pattern}|{re.escape(BLANK)}", BLANK, text)

    def reaches(self, text: str | None) -> bool:
        return text is not None and self.blanked(text) != text

    def reaches_column(self, value: object) -> bool:
        """Like `reaches`, but also looks into a JSON list, where quotes are escaped."""
        if not isinstance(value, str):
            return False
        if value.startswith('["'):
            with suppress(ValueError):
                return any(map(self.reaches_column, json.loads(value)))
        return self.reaches(value)

    def in_reach(self, session_column: str) -> str:
        """Returns the SQL condition for rows of the sessions in which text is blanked."""
        if self.within is None:
            return "1"
        return f"{session_column} IN ({','.join(map(str, self.within))})"

    def owners(self, store: Store) -> dict[str, set[int | str]]:
        """Returns, for each type of column, the values that name something which goes."""
        names = f"SELECT native_id FROM sessions WHERE id {IN_LIST}"
        return {
            FACT.type: {*self.facts},
            SESSION.type: {*self.sessions},
            AGENT_SESSION.type: {*store.column(names, (self.sessions,))},
            PROJECT.type: {self.project_id} if self.project_id else set(),
        }


def erasure_of(store: Store, target: Target) -> Erasure:
    erasure = Erasure()
    match target.what:
        case What.SESSION:
            query = f"SELECT id FROM sessions WHERE {NAMED_OR_PART}"
            erasure.sessions = store.column(query, {"name": target.key})
        case What.PROJECT:
            query = "SELECT id FROM projects WHERE uid = ? OR path = ? ORDER BY uid != ? LIMIT 1"
            if project_id := store.value(query, (target.key, target.project, target.key)):
                erasure.project_id = project_id
                own = "SELECT id FROM sessions WHERE project_id = ?"
                erasure.sessions = store.column(own, (project_id,))
                own = "SELECT id FROM facts WHERE project_id = ? AND scope = 'project'"
                erasure.facts = store.column(own, (project_id,))
        case What.FACT:
            erasure.facts = store.column(
                """SELECT id FROM fact_view WHERE uid = ? OR (text = ? AND project_path IS ?)
                UNION SELECT f.id FROM facts f JOIN ledger ON fact_id = f.id AND action = 'merged'
                WHERE superseded_by = (SELECT id FROM facts WHERE uid = ?)""",
                (target.key, target.wording, target.project, target.key),
            )
            _reach_its_words(store, erasure)
        case What.TEXT:
            erasure.pattern = _any_of([target.key])
            erasure.facts = _facts_reached(store, erasure, DERIVED)
        case What.SECRETS:
            erasure.secrets = True
            erasure.facts = _facts_reached(store, erasure, DERIVED + FRAGMENTS)
    query = f"SELECT id FROM receipts WHERE session_id {IN_LIST} OR fact_id {IN_LIST}"
    erasure.receipts = store.column(query, (erasure.sessions, erasure.facts))
    if target.what is What.FACT:  # a merge copied its typed words, which stand in no session
        erasure.receipts += store.column(
            f"""SELECT copy.id FROM facts f JOIN receipts own ON own.fact_id = f.id
            JOIN receipts copy ON (copy.fact_id, copy.at, copy.quote)
                = (f.superseded_by, own.at, own.quote)
            WHERE f.id {IN_LIST} AND f.valid_to IS NULL AND copy.session_id IS NULL
                AND copy.quote != (SELECT text FROM facts WHERE id = copy.fact_id)""",
            (erasure.facts,),
        )
    without_receipts = f"SELECT fact_id FROM receipts GROUP BY fact_id HAVING min(id {IN_LIST})"
    erasure.facts = store.column(without_receipts, (erasure.receipts + _lent(store, erasure),))
    erasure.heirs = store.column(
        f"""SELECT alias.id FROM facts kept JOIN facts alias ON alias.superseded_by = kept.id
        WHERE kept.id {IN_LIST} AND kept.status = 'current'
            AND alias.status = 'superseded' AND alias.valid_to IS NULL
            AND NOT alias.listed AND NOT alias.id {IN_LIST}""",
        (erasure.facts, erasure.facts),
    )
    erasure.reasons = _added_reasons(store, erasure)
    return erasure


def _added_reasons(store: Store, erasure: Erasure) -> dict[int, list[str]]:
    """Saying a fact again can add to it, and that part has no other source."""
    query = f"SELECT fact_id FROM receipts WHERE id {IN_LIST}"
    staying = {*store.column(query, (erasure.receipts,))} - {*erasure.facts}
    found, erased = {}, {*erasure.receipts}
    for fact in facts_by_id(store, staying):
        quotes = store.tuples("SELECT id, quote FROM receipts WHERE fact_id = ?", (fact.id,))
        gone = " ".join(quote for id_, quote in quotes if id_ in erased).casefold()
        left = " ".join([fact.text, *(q for id_, q in quotes if id_ not in erased)]).casefold()
        parts = (*fact.rationale.split("; "), *fact.alternatives)
        if added := [p for p in parts if p.casefold() in gone and p.casefold() not in left]:
            found[fact.id] = added
    return found


def _lent(store: Store, erasure: Erasure) -> list[int]:
    """Returns the receipts that a reached fact has only from a wording that memtui merged into it.

    They are no source of its own words, so they don't keep it.
    """
    return store.column(
        f"""SELECT copy.id FROM facts alias JOIN receipts own ON own.fact_id = alias.id
        JOIN receipts copy ON (copy.fact_id, copy.at, copy.quote)
            = (alias.superseded_by, own.at, own.quote)
        WHERE alias.superseded_by IN (SELECT fact_id FROM receipts WHERE id {IN_LIST})
            AND alias.valid_to IS NULL AND copy.id != (
                SELECT min(id) FROM receipts WHERE fact_id = copy.fact_id)
            AND (SELECT actor FROM ledger WHERE fact_id = alias.id AND action = 'merged'
                ORDER BY id DESC LIMIT 1) = '{MEMTUI}'""",
        (erasure.receipts,),
    )


def merged_parts(store: Store, target: Target) -> list[Target]:
    """Returns what was merged into the target, which an earlier backup still has apart."""
    if target.what not in (What.PROJECT, What.FACT):
        return []
    erasure = erasure_of(store, target)
    if target.what is What.PROJECT:
        uids = merged_uids(store, erasure.project_id)
    else:
        uids = store.column(f"SELECT uid FROM facts WHERE id {IN_LIST}", (erasure.facts,))
    return [Target(target.what, uid) for uid in uids if uid != target.key]


def matching_events(store: Store, erasure: Erasure, after: int = 0) -> list[int]:
    if not erasure.blanks:
        return []
    among = erasure.in_reach("session_id")
    rows = store.execute(f"SELECT id, text FROM events WHERE id > ? AND {among}", (after,))
    return [event_id for event_id, text in rows if erasure.reaches(text)]


def _facts_reached(store: Store, erasure: Erasure, skipped: tuple[str, ...]) -> list[int]:
    columns = ", ".join(name for name in table_named("facts").text if name not in skipped)
    facts = store.execute(f"SELECT id, {columns} FROM facts")
    return [row[0] for row in facts if any(map(erasure.reaches_column, row))]


def _reach_its_words(store: Store, erasure: Erasure) -> None:
    """Widens the erasure to a fact's words in the sessions where it was said or told."""
    from ..distill.passages import source_clauses  # slow to import, and a backup needs none of it

    query = f"SELECT text, quote FROM facts f JOIN receipts ON fact_id = f.id WHERE f.id {IN_LIST}"
    said = store.tuples(query, (erasure.facts,))
    texts = (part for text, quote in said for part in (text, *source_clauses(text, quote)))
    if not (words := {text.rstrip(".") or text for text in texts}):
        return
    erasure.pattern = _any_of(sorted(words, key=len, reverse=True), whole_words=True)
    erasure.within = store.column(
        f"""SELECT id FROM sessions WHERE native_id IN (
            SELECT native_id FROM receipts JOIN sessions s ON s.id = session_id
            WHERE fact_id {IN_LIST} UNION SELECT session FROM tellings WHERE fact_id {IN_LIST})""",
        (erasure.facts, erasure.facts),
    )


def _any_of(texts: list[str], whole_words: bool = False) -> re.Pattern[str]:
    """Matches the texts in any case, and however their spaces and lines are broken."""
    forms = dict.fromkeys(
        n for text in texts for n in (text, normalize("NFC", text), normalize("NFD", text))
    )
    options = "|".join(r"\s+".join(map(re.escape, text.split())) for text in forms)
    edged = rf"(?<![A-Za-z0-9])(?:{options})(?![A-Za-z0-9])" if whole_words else options
    return re.compile(edged, re.IGNORECASE)
