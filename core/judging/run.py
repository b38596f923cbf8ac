"""Takes the facts that wait through the judge: shortlist, weigh, then one short write for each."""

import math
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from ..model import Fact
from ..resolve.compare import Relation, Verdict
from ..resolve.meaning import weigh
from ..semantic import catalogue
from ..semantic.copies import require_whole
from ..semantic.files import SemanticError, judge_folder
from ..semantic.judge import VERSION, Chances, load_judge
from ..semantic.vectors import unload_model
from ..store.clean_up import count_one, has_met, open_job, set_next_fact
from ..store.conflicts import conflict_between
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.journal import Job, undo_step
from ..store.judged import is_waiting, note_judged, rivals_by_wording, waiting_ids
from ..store.pace import Progress
from ..store.verdicts import Outcome
from .apply import apply_verdict, as_judged, is_for_the_judge
from .shortlist import Shortlist
from .waiting import Judged, look_again

ROUND_SECONDS = 5.0  # of a backlog, after which new facts get their turn
REMEMBERED_PAIRS = 20_000  # so that an import doesn't repeat the work of its preview


class _LoadedJudge:
    def __init__(self, folder: Path) -> None:
        require_whole(folder, catalogue.JUDGE)
        unload_model()  # the shortlist has its vectors, and the judge can use the room
        self._chances = lru_cache(REMEMBERED_PAIRS)(load_judge(folder).chances)

    def chances(self, older: str, newer: str) -> Chances:
        return self._chances(older, newer)


_judge_in = lru_cache(1)(_LoadedJudge)


def judge_own(store: Store, others: set[int], judged: Judged, progress: Progress) -> None:
    """Judges the facts that wait, but for the `others`, which a command didn't change."""
    if not has_met(store, VERSION):
        look_again(store, others)
    # A merge can make the fact that stays wait again.
    while turns := [fact_id for fact_id in waiting_ids(store, VERSION) if fact_id not in others]:
        _judge(store, turns, judged, progress)


def judge_all(
    store: Store, progress: Progress = lambda *_: None, pause: Callable[[], object] = lambda: None
) -> None:
    """Judges all that wait, new facts first, and ends any second look.

    `pause` is called every few seconds and at the end, outside any transaction.
    """
    if not has_met(store, VERSION):
        look_again(store)
    done = 0
    while True:
        job, highest = open_job(store, VERSION)
        if not (waiting := waiting_ids(store, VERSION)):
            break

        def report(now: int, _: int, before: int = done, left: int = len(waiting)) -> None:
            progress(before + now, before + left)

        new = [fact_id for fact_id in waiting if fact_id > highest]
        done += _judge(store, new or waiting, Judged(), report, ROUND_SECONDS, "" if new else job)
        pause()
    if job:
        with store.writing():
            set_next_fact(store, job, 0)


def _judge(
    store: Store,
    turns: list[int],
    judged: Judged,
    progress: Progress,
    seconds: float = math.inf,
    job: str = "",
) -> int:
    """Returns how many had their turn before time was up."""
    shortlist, deadline = Shortlist(store, turns), math.inf
    for done, fact_id in enumerate(turns, 1):
        progress(done - 1, len(turns))
        # Another process may be at the same facts.
        for fact in facts_by_id(store, [fact_id] if is_waiting(store, fact_id, VERSION) else ()):
            weighed = [_weigh(store, fact, other) for other in _rivals(store, fact, shortlist)]
            with undo_step(Job.CLEAN_UP, by_hand=bool(job), uid=job), store.writing():
                _apply(store, fact, weighed, judged, job)
        shortlist.end_turn(fact_id)
        deadline = min(deadline, time.monotonic() + seconds)  # loading doesn't count
        if time.monotonic() >= deadline:
            return done
    return len(turns)


def _rivals(store: Store, fact: Fact, shortlist: Shortlist) -> list[Fact]:
    disputed = filter(shortlist.has_had_its_turn, rivals_by_wording(store, fact.id))
    ids = dict.fromkeys((*disputed, *shortlist.closest(fact.id)))
    return [other for other in facts_by_id(store, ids) if is_for_the_judge(store, fact, other)]


def _weigh(store: Store, a: Fact, b: Fact) -> tuple[Fact, Fact, Verdict]:
    if (folder := judge_folder(store.home)) is None:
        raise SemanticError("The local judge was turned off meanwhile.")
    older, newer = sorted((a, b), key=lambda f: (f.change_announced_at or f.valid_from, f.id))
    return older, newer, weigh(older, newer, _judge_in(folder))


def _apply(
    store: Store, fact: Fact, weighed: list[tuple[Fact, Fact, Verdict]], judged: Judged, job: str
) -> None:
    is_unchanged = [*map(as_judged, facts_by_id(store, [fact.id]))] == [as_judged(fact)]
    if not (is_unchanged and is_waiting(store, fact.id, VERSION)):
        return

    def may_retire_it(pair: tuple[Fact, Fact, Verdict]) -> bool:
        return pair[2].relation is Relation.SAME or (pair[2].replaces and pair[0] is fact)

    # A fact that goes disputes nothing first.
    for older, newer, verdict in sorted(weighed, key=may_retire_it, reverse=True):
        was_open = conflict_between(store, older.id, newer.id)[1] == "open"  # and no override
        if outcome := apply_verdict(store, older, newer, verdict):
            was_closed = was_open and outcome is Outcome.CLOSED
            judged.conflicts += (outcome is Outcome.RAISED) - was_closed
            judged.outcomes[outcome] += 1
            count_one(store, job, outcome)
            sides = facts_by_id(store, (older.id, newer.id))
            judged.retired.update(side.id for side in sides if side.superseded_by)
    note_judged(store, [fact.id], VERSION)
