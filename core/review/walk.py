"""One round through all that needs a person, most harmful first. It writes nothing."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

from ..store.database import Store
from ..store.reversal import is_undone, last_undoable_action
from ..store.view import View
from . import urgent
from .overlap import is_in_view
from .scan import Scan
from .suggestions import MOST_OF_A_KIND, Move, Suggestion, name_of, suggestions

# What a scan finds comes last, so that the round can begin while the scan runs.
ORDER = (Move.CONFLICT, Move.PROPOSAL, Move.CONFIRM, Move.RULE, Move.MERGE, Move.PROMOTE)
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
            still_open = urgent.read(self.store, move, ids)
            admit(s for s in still_open if any(is_in_view(f, self.view) for f in s.facts))
        newcomers = [s for s in others if s.id not in self._places]
        admit([s for s in others if s.id in self._places])
        for move in self._joined:
            admit(self._join(move, ROOM[move] - used[move], asked))
        admit(sorted(newcomers, key=lambda s: (ORDER.index(s.move), s.id in self._put_off)))
        self.waiting = sorted(waiting, key=lambda s: (ORDER.index(s.move), self._places[s.id]))
        return self.waiting

    def _join(self, move: Move, room: int, asked: set[int]) -> list[Suggestion]:
        if room <= 0:
            return []
        leads = urgent.leads(self.store, self.view, move)
        if self._put_off:
            leads.sort(key=lambda lead: name_of(move, lead[0]) in self._put_off)
        chosen: list[int] = []
        taken = {*asked}
        for number, fact_ids in leads:
            if taken.isdisjoint(fact_ids):
                chosen.append(number)
                taken.update(fact_ids)
                if len(chosen) == room:
                    break
        self._joined[move] += [number for number in chosen if number not in self._joined[move]]
        return urgent.read(self.store, move, chosen)

    def _drop_undone(self) -> None:
        """Drops the answers that were undone, here or in another pane or process."""
        self.answers = {
            name: answer
            for name, answer in self.answers.items()
            if not (answer.action_id and is_undone(self.store, answer.action_id))
        }
