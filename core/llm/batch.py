"""What one call is about: stretches of one project's sessions, and the facts that they touch on."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from ..curate.guesses import guesses_from, proposed_guess_ids
from ..model import Fact
from ..store.database import Store
from ..store.facts import facts_by_id, wordings_in
from ..store.view import View
from ..text.stems import stems
from .queue import Waiting
from .stretch import Stretch, next_stretch

KNOWN_SHARE = 0.15  # of a batch's size
MOST_SESSIONS = 10
FEWEST_KNOWN, MOST_KNOWN = 5, 30
CHARACTERS_FOR_A_KNOWN = 1200  # of the sessions, for each further fact that goes with them
FACT_OVERHEAD = 24
LEAST_SHARED = 0.3  # of a fact's words, by weight, within one turn
NEWEST_FACTS = 3000

_stems = lru_cache(NEWEST_FACTS)(stems)


@dataclass(frozen=True)
class Batch:
    stretches: Sequence[Stretch]  # the earliest first
    known: Mapping[int, Fact]

    @property
    def worth_a_call(self) -> list[Stretch]:
        return [stretch for stretch in self.stretches if stretch.is_worth_a_call]

    def still_stands(self, store: Store) -> bool:
        """False once a fact or a turn that the model saw is gone, as its answer may repeat it."""
        has_its_facts = len(facts_by_id(store, self.known)) == len(self.known)
        return has_its_facts and all(stretch.still_stands(store) for stretch in self.stretches)


def next_batch(store: Store, queue: Sequence[Waiting], tokens: int) -> Batch:
    """Returns the start of the queue, as much as fits. After a failure it takes less."""
    room = tokens * 4 >> min(queue[0].failures, 2)
    stretches = packed(store, queue, int(room * (1 - KNOWN_SHARE)))
    return batch_of(store, stretches, int(room * KNOWN_SHARE))


def packed(store: Store, queue: Sequence[Waiting], room: int) -> list[Stretch]:
    """Returns the first session's next stretch, and the short sessions that fit after it."""
    first = queue[0]
    stretches = [next_stretch(store, first.session_id, first.read_to, room)]
    for last, waiting in pairwise(queue[:MOST_SESSIONS]):
        is_cut = stretches[-1].read_to < last.last_event
        if is_cut or waiting.project_id != first.project_id or first.failures or waiting.failures:
            break
        stretch = next_stretch(store, waiting.session_id, waiting.read_to, room)
        if stretch.size + sum(other.size for other in stretches) > room:
            break
        stretches.append(stretch)
    return stretches


def batch_of(store: Store, stretches: Sequence[Stretch], room: float) -> Batch:
    """Adds the facts that the stretches may repeat, change or contradict, the likeliest first.

    The distiller's guesses about these very turns are left out, as the model words its own, and so
    are those in the inbox.
    """
    own = {f.id for s in stretches for f in guesses_from(store, s.session.id, s.read_from)}
    view = View(stretches[0].session.project_id)
    own.update(proposed_guess_ids(store, view))
    wordings = {id_: text for id_, text in wordings_in(store, view, NEWEST_FACTS) if id_ not in own}
    size = sum(stretch.size for stretch in stretches)
    most = min(FEWEST_KNOWN + size // CHARACTERS_FOR_A_KNOWN, MOST_KNOWN)
    chosen = []
    for fact_id in _touched_on(wordings, stretches)[:most]:
        if (room := room - len(wordings[fact_id]) - FACT_OVERHEAD) >= 0:
            chosen.append(fact_id)
    return Batch(stretches, {fact.id: fact for fact in facts_by_id(store, sorted(chosen))})


def _touched_on(wordings: Mapping[int, str], stretches: Sequence[Stretch]) -> list[int]:
    """Ranks facts by the share of their words that one line holds. Rare words count for more."""
    facts = {fact_id: _stems(text) for fact_id, text in wordings.items() if _stems(text)}
    spread = Counter(word for words in facts.values() for word in words)
    weights = {word: math.log(1 + len(facts) / count) for word, count in spread.items()}
    lines = [stems(text) for stretch in stretches for _, text in stretch.lines]

    def share(words: frozenset[str]) -> float:
        shared = (sum(weights[word] for word in words & line) for line in lines)
        return max(shared, default=0) / sum(weights[word] for word in words)

    shares = {fact_id: share(words) for fact_id, words in facts.items()}
    ranked = sorted(shares, key=lambda fact_id: -shares[fact_id])
    # A change may share no word with what it replaces, so a few go in any case.
    return [f for place, f in enumerate(ranked) if place < FEWEST_KNOWN or shares[f] > LEAST_SHARED]
