"""The quick half of a review: what a scan found that is still open, and facts to confirm."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from enum import StrEnum
from itertools import islice
from zlib import crc32

from .. import clock
from ..curate.facts import best_first
from ..model import Conflict, EventKind, Fact, Scope, Status
from ..store.database import Store
from ..store.facts import facts_by_id, newest_facts
from ..store.review import (
    confirmed_before,
    dismissed_confirmations,
    dismissed_merges,
    dismissed_promotions,
    stale_fact_times,
)
from ..store.view import View
from ..text.dates import MONTH, WEEKDAYS, month_number
from ..text.display import plural
from ..trust import Ages
from .drift import Drift
from .recurrences import Recurrence
from .scan import Scan, is_in_view, is_open

OPEN_ENDED_DAYS = 30
SPANS = {"day": 1, "week": 7, "sprint": 14, "month": 31, "quarter": 92, "year": 366}
COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "six": 6, "a few": 4, "a couple of": 3}

_SPAN, _COUNT = "|".join(SPANS), "|".join([r"\d{1,3}", *COUNTS])
INTENT = re.compile(
    r"\b(?:(?:we|i)(?:'ll| will| plan to| intend to)|(?:going|planning|about) to"
    r"|(?:are|am|we're|i'm) (?:moving|migrating|switching|upgrading|replacing))\b"
)
_DATES = (
    r"(?P<iso>\d{4}-\d\d-\d\d)"
    rf"|(?:(?P<day>\d\d?)(?:st|nd|rd|th)? )?(?P<month>{MONTH})\b"
    r"(?: (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?P<year>20\d\d))?"
    rf"|q(?P<quarter>[1-4])(?: (?P<its_year>20\d\d))?|(?P<weekday>{'|'.join(WEEKDAYS)})"
    rf"|(?P<span>{_SPAN})|(?P<count>{_COUNT}) (?P<unit>{_SPAN})s?"
)
_WHEN = rf"(?:the )?(?:end of )?(?:the )?(?:{_DATES})\b"
# "By Friday" and "in 30 days" set a date only in a plan. In a rule they come round again.
DEADLINE = re.compile(rf"\b(?:until|till) {_WHEN}")
PLANNED_DATE = re.compile(rf"\b(?:until|till|by|before|on|in) {_WHEN}")
SOON = re.compile(
    rf"(?<!the )\b(?:(?P<which>this|next) (?P<span>{_SPAN})|tomorrow)\b"
    rf"|\bfor the next (?P<count>{_COUNT}) (?P<unit>{_SPAN})s?\b"
)
STANDING = re.compile(r"\b(?:always|never|every|each|from now on|going forward)\b")
STOPGAP = re.compile(
    r"\b(?:for now|for the (?:time being|moment)|temporarily"
    r"|until (?:we|i) (?:migrate|move|switch|upgrade|finish|replace|fix|launch)"
    r"|until .{1,40} (?:lands|ships|is (?:fixed|done|released|finished)))\b"
)
CHANGING = re.compile(
    r"\b(?:plan(?:ning)? to|intend to|(?:(?:going|about) to|'ll|will) "
    r"(?:move|migrate|switch|upgrade|replace|drop|remove|rewrite)"
    r"|(?:are|am|we're|i'm) (?:moving|migrating|switching|upgrading|replacing))\b"
)
# For SQL: a fact that holds none of these is no plan.
CUES = (
    *("until", "till ", "this ", "next ", "tomorrow", "for now", "time being", "moment"),
    *("temporar", "plan", "intend", "going to", "about to", "ll ", "moving", "migrating"),
    *("switching", "upgrading", "replacing"),
)
MOST_OF_A_KIND = 20  # more come up as these are dealt with
MOST_PLANS_READ = 300


class Move(StrEnum):
    CONFLICT = "conflict"
    DRIFT = "drift"
    PROPOSAL = "proposal"
    RULE = "rule"
    MERGE = "merge"
    PROMOTE = "promote"
    CONFIRM = "confirm"


@dataclass(frozen=True)
class Suggestion:
    move: Move
    why: str
    facts: tuple[Fact, ...] = ()  # the one whose wording stays comes first
    recurrence: Recurrence | None = None
    conflict: Conflict | None = None
    lines: tuple[Drift, ...] = ()  # that still say its fact
    instead: Fact | None = None  # what holds in their place

    @property
    def id(self) -> str:
        """A name that stays the same from one review to the next."""
        numbers = sorted(fact.id for fact in self.facts)[:2]
        if self.recurrence:  # one prompt can hold two instructions
            digest = crc32(self.recurrence.text.encode()) % 100
            numbers = [self.recurrence.sightings[0].event_id, digest]
        return name_of(self.move, *([self.conflict.id] if self.conflict else numbers))

    @property
    def fact_ids(self) -> frozenset[int]:
        return frozenset(fact.id for fact in self.facts)

    @property
    def text(self) -> str:
        if self.lines:
            return self.lines[0].text
        return self.recurrence.text if self.recurrence else self.facts[0].text


def name_of(move: Move, *numbers: int) -> str:
    return "-".join((move, *map(str, numbers)))


def suggestions(store: Store, view: View, found: Scan) -> list[Suggestion]:
    """Returns the rules, merges, promotions and confirmations that are still to be answered."""
    kinds = (
        _rules(store, found.candidates),
        _merges(store, view, found),
        _promotions(store, view, found),
        _confirmations(store, view),
    )
    return [suggestion for kind in kinds for suggestion in islice(kind, MOST_OF_A_KIND)]


def _rules(store: Store, candidates: list[Recurrence]) -> Iterator[Suggestion]:
    for recurrence in candidates:
        if facts_by_id(store, recurrence.said_by) or not is_open(store, recurrence):
            continue
        where = plural(len(recurrence.sightings), "session")
        if recurrence.project_id is None:
            where += f" of {len({seen.project_id for seen in recurrence.sightings})} projects"
        what = "You asked for this" if recurrence.source is EventKind.PROMPT else "This failed"
        yield Suggestion(Move.RULE, f"{what} in {where}.", recurrence=recurrence)


def _merges(store: Store, view: View, found: Scan) -> Iterator[Suggestion]:
    dismissed = dismissed_merges(store)
    for a, b in found.duplicates:
        facts = () if frozenset((a.id, b.id)) in dismissed else _unchanged(store, (a, b))
        if facts and all(is_in_view(fact, view) for fact in facts):
            yield Suggestion(Move.MERGE, "These seem to say the same.", facts)


def _promotions(store: Store, view: View, found: Scan) -> Iterator[Suggestion]:
    declined = dismissed_promotions(store) if found.widespread else set()
    for group in found.widespread:
        facts = _unchanged(store, group) if declined.isdisjoint(f.id for f in group) else ()
        local = all(fact.scope is Scope.PROJECT for fact in facts)
        if local and any(is_in_view(fact, view) for fact in facts):
            why = f"It holds in {len(facts)} projects, and none says otherwise."
            yield Suggestion(Move.PROMOTE, why, facts)


def _unchanged(store: Store, compared: Sequence[Fact]) -> tuple[Fact, ...]:
    """Returns the facts as they now stand, or none if any has changed since the scan."""
    texts = {fact.id: fact.text for fact in compared}
    facts = [
        fact
        for fact in facts_by_id(store, texts)
        if fact.status is Status.CURRENT and fact.text == texts[fact.id]
    ]
    return tuple(best_first(facts)) if len(facts) == len(texts) else ()


def _confirmations(store: Store, view: View) -> Iterator[Suggestion]:
    """Yields facts that name what is gone, lapsed plans, then old facts.

    A dismissal lasts until the fact is next confirmed, or something more that it names goes.
    """
    now, dismissed_at, asked = clock.now(), dismissed_confirmations(store), set()
    stale = [id_ for id_, at in stale_fact_times(store, view) if dismissed_at.get(id_, 0) < at]
    for fact in facts_by_id(store, stale[:MOST_OF_A_KIND]):
        asked.add(fact.id)
        why = f"The repository no longer has {', '.join(fact.missing)}. Does it still hold?"
        yield Suggestion(Move.CONFIRM, why, (fact,))
    for fact in newest_facts(store, view, MOST_PLANS_READ, holding=CUES):
        is_open = fact.status is Status.CURRENT and dismissed_at.get(fact.id, 0) < fact.confirmed_at
        if is_open and fact.id not in asked and (lapsed := lapse(fact)) and lapsed[0] <= now:
            asked.add(fact.id)
            why = f"It said “{lapsed[1]}” {_days(now - fact.valid_from)} ago. Does it still hold?"
            yield Suggestion(Move.CONFIRM, why, (fact,))
    half_life = store.config.general.half_life_days
    aging = confirmed_before(store, view, now - half_life * clock.DAY)
    ages = Ages(store.db, now, half_life)
    for fact_id, project_id, kind, authority, at, told in aging:
        is_old = ages.is_old(project_id, kind, authority, at)
        if is_old and fact_id not in asked and dismissed_at.get(fact_id, 0) < at:
            for fact in facts_by_id(store, [fact_id]):
                reach = f", and {plural(told, 'session')} had it from memtui" if told else ""
                why = f"It was last confirmed {_days(now - fact.confirmed_at)} ago{reach}."
                yield Suggestion(Move.CONFIRM, why, (fact,))


def _days(seconds: float) -> str:
    return plural(int(seconds // clock.DAY), "day")


def lapse(fact: Fact) -> tuple[float, str] | None:
    """Returns when a fact's time is up, and the words that say so. None if confirmed since."""
    text = fact.text.lower().replace("’", "'")
    said = datetime.combine(clock.day_of(fact.valid_from), time.min)
    is_plan = INTENT.search(text) and not STANDING.search(text)
    if found := (PLANNED_DATE if is_plan else DEADLINE).search(text) or SOON.search(text):
        with suppress(ValueError, OverflowError, OSError):  # such as 31 February
            ends = _end(found.groupdict(), said).timestamp()
            return (ends, _as_said(fact, found[0])) if ends > fact.confirmed_at else None
    if found := STOPGAP.search(text) or CHANGING.search(text):
        return fact.confirmed_at + OPEN_ENDED_DAYS * clock.DAY, _as_said(fact, found[0])
    return None


def _as_said(fact: Fact, phrase: str) -> str:
    found = re.search(re.escape(phrase), fact.text, re.IGNORECASE)
    return found[0] if found else phrase


def _end(named: dict[str, str | None], said: datetime) -> datetime:
    """Returns the first moment after the time that was named."""
    if iso := named.get("iso"):
        return datetime.fromisoformat(iso) + timedelta(1)
    if month := named.get("month"):
        day = named["day"] or named["day_after"]
        return _coming(said, named["year"], month_number(month), day)
    if quarter := named.get("quarter"):
        return _coming(said, named["its_year"], 3 * int(quarter), None)
    if weekday := named.get("weekday"):
        return said + timedelta((WEEKDAYS.index(weekday) - said.weekday() - 1) % 7 + 2)
    if count := named["count"]:
        return said + timedelta((COUNTS.get(count) or int(count)) * SPANS[named["unit"] or ""] + 1)
    if span := named["span"]:
        return said + timedelta(SPANS[span] * (2 if named.get("which") == "next" else 1))
    return said + timedelta(2)  # tomorrow


def _coming(said: datetime, year: str | None, month: int, day: str | None) -> datetime:
    def end_in(year: int) -> datetime:
        if day:
            return datetime(year, month, int(day)) + timedelta(1)
        return datetime(year + month // 12, month % 12 + 1, 1)

    if year:
        return end_in(int(year))
    return ends if (ends := end_in(said.year)) > said else end_in(said.year + 1)
