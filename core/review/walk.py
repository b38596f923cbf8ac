"""One round through all that needs a person, most harmful first. It writes nothing."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

from ..curate.advice import why_they_clash
from ..model import Status
from ..store.conflicts import conflicts_by_id, conflicts_by_urgency
from ..store.database import Store
from ..store.facts import facts_by_id, grouped_fact_ids
from ..store.journal import is_undone, last_undoable_action
from ..store.view import EVERYTHING, View
from .mending import drift_suggestions
from .proposals import why_it_waits
from .scan import Scan, is_in_view
from .suggestions import MOST_OF_A_KIND, Move, Suggestion, name_of, suggestions

Lead = tuple[int, tuple[int, ...]]  # a conflict's or a proposal's id, and its facts' ids
# What a scan finds comes last, so that the round can begin while the scan runs.
ORDER = (
    *(Move.CONFLICT, Move.DRIFT, Move.PROPOSAL, Move.CONFIRM),
    *(Move.RULE, Move.MERGE, Move.PROMOTE),
)
ROOM = {**dict.fromkeys(ORDER, MOST_OF_A_KIND), Move.PROPOSAL: 10}
SKIPPED = "skipped"


@dataclass(frozen=True)
class Answer:
    """How a suggestion was answered. It holds no text, so `forget` need not reach it."""

    move: Move
    fact_ids: frozenset[int]
    verb: str
    action_id: int | None  # None for a skip


class Walk:
    """A round of suggestions. Each keeps its place in it, so the count only moves for a reason."""

    def __init__(self, store: Store, view: View, put_off: Collection[str] = ()) -> None:
        self.store, self.view, self._put_off = store, view, {*put_off}
        self.waiting: list[Suggestion] = []
        self.answers: dict[str, Answer] = {}
        self._places: dict[str, int] = {}
        self._joined: dict[Move, list[int]] = {Move.CONFLICT: [], Move.PROPOSAL: []}

    @property
    def total(self) -> int:
        return len(self.answers) + len(self.waiting)

    def tally(self) -> Counter[tuple[str, Move]]:
        return Counter((answer.verb, answer.move) for answer in self.answers.values())

    def last_action(self) -> int:
        return last_undoable_action(self.store)

    def note(self, answered: Suggestion, verb: str, action_id: int | None) -> None:
        self.answers[answered.id] = Answer(answered.move, answered.fact_ids, verb, action_id)

    def skip(self, suggestion: Suggestion) -> None:
        self.note(suggestion, SKIPPED, None)

    def next_round(self) -> Self:
        """Starts a round in which what was skipped comes last of its kind, to let others in."""
        skipped = {name for name, answer in self.answers.items() if answer.verb == SKIPPED}
        return type(self)(self.store, self.view, self._put_off | skipped)

    def refresh(self, found: Scan) -> list[Suggestion]:
        """Checks the round against the store, fills it up, and returns what waits."""
        self._drop_undone()
        others = suggestions(self.store, self.view, found)
        asked = {fact_id for answer in self.answers.values() for fact_id in answer.fact_ids}
        used = Counter(answer.move for answer in self.answers.values())
        waiting: list[Suggestion] = []

        def admit(candidates: Iterable[Suggestion]) -> None:
            for new in candidates:
                has_room = used[new.move] < ROOM[new.move]
                if has_room and new.id not in self.answers and asked.isdisjoint(new.fact_ids):
                    waiting.append(new)
                    asked.update(new.fact_ids)
                    used[new.move] += 1
                    self._places.setdefault(new.id, len(self._places))

        # Those of the round go first, so that no newcomer takes the place of what is on screen.
        for move, ids in self._joined.items():
            still_open = _read(self.store, move, ids)
            admit(s for s in still_open if any(is_in_view(f, self.view) for f in s.facts))
        newcomers = [s for s in others if s.id not in self._places]
        admit([s for s in others if s.id in self._places])
        for move in self._joined:
            admit(self._join(move, ROOM[move] - used[move], asked))
        admit(sorted(newcomers, key=lambda s: (ORDER.index(s.move), s.id in self._put_off)))
        # A line is asked about even if its fact was, since that answer may be what overruled it.
        drifted = (s for s in drift_suggestions(self.store, self.view) if s.id not in self.answers)
        in_turn = sorted(drifted, key=lambda s: (s.id not in self._places, s.id in self._put_off))
        for new in in_turn[: ROOM[Move.DRIFT] - used[Move.DRIFT]]:
            waiting.append(new)
            self._places.setdefault(new.id, len(self._places))
        self.waiting = sorted(waiting, key=lambda s: (ORDER.index(s.move), self._places[s.id]))
        return self.waiting

    def _join(self, move: Move, room: int, asked: set[int]) -> list[Suggestion]:
        if room <= 0:
            return []
        found = _leads(self.store, self.view, move)
        if self._put_off:
            found.sort(key=lambda lead: name_of(move, lead[0]) in self._put_off)
        chosen: list[int] = []
        taken = {*asked}
        for number, fact_ids in found:
            if taken.isdisjoint(fact_ids):
                chosen.append(number)
                taken.update(fact_ids)
                if len(chosen) == room:
                    break
        self._joined[move] += [number for number in chosen if number not in self._joined[move]]
        return _read(self.store, move, chosen)

    def _drop_undone(self) -> None:
        """Drops the answers that were undone, here or in another pane or process."""
        self.answers = {
            name: answer
            for name, answer in self.answers.items()
            if not (answer.action_id and is_undone(self.store, answer.action_id))
        }


def named(store: Store, name: str) -> Suggestion | None:
    """Returns the conflict, line or proposal with a `Suggestion.id`, if it still waits."""
    move, _, number = name.partition("-")
    if move == Move.DRIFT:
        return next((s for s in drift_suggestions(store, EVERYTHING) if s.id == name), None)
    if move not in (Move.CONFLICT, Move.PROPOSAL) or not number.isdecimal() or len(number) > 18:
        return None
    return next(iter(_read(store, Move(move), [int(number)])), None)


def _leads(store: Store, view: View, move: Move) -> list[Lead]:
    """Returns the ids of the conflicts or the proposals that wait, the most urgent first."""
    if move is Move.PROPOSAL:
        inbox = grouped_fact_ids(store, view, [Status.PROPOSED], None, None)[0]
        return [(fact_id, (fact_id,)) for fact_id in inbox]
    return [(conflict_id, (a, b)) for conflict_id, a, b in conflicts_by_urgency(store, view)]


def _read(store: Store, move: Move, ids: list[int]) -> list[Suggestion]:
    """Returns those that still wait as suggestions, in the order given."""
    if move is Move.PROPOSAL:
        waiting = (fact for fact in facts_by_id(store, ids) if fact.in_inbox)
        return [Suggestion(move, why_it_waits(store, fact), (fact,)) for fact in waiting]
    found = {conflict.id: conflict for conflict in conflicts_by_id(store, ids)}
    return [
        Suggestion(move, why_they_clash(c), (c.older, c.newer), conflict=c)
        for c in map(found.get, ids)
        if c
    ]
