"""Hands requests to a model that memtui doesn't call, such as an agent's, and takes its answers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ..errors import NotFoundError, RefusedError
from ..store.database import IN_LIST, Store
from ..store.facts import select_facts
from ..store.view import View
from .answer import read_answer
from .apply import Tally
from .batch import KNOWN_SHARE, Batch, batch_of
from .queue import Waiting
from .reading import store_reading
from .request import INSTRUCTIONS, data_for
from .stretch import next_stretch

LEAST_ROOM = 2000  # characters


@dataclass(frozen=True)
class Request:
    """What a model must read for one session."""

    session: str  # the agent's own id for it
    through: int  # the last event that it covers
    instructions: str  # the same in each
    data: str

    @property
    def text(self) -> str:
        return f"{self.instructions}\nDATA\n{self.data}"


def first_requests(
    store: Store, queue: Sequence[Waiting], limit: int | None, tokens: int | None
) -> list[Request]:
    """Returns requests for the start of the queue: each a session's whole rest, if that fits."""
    found: list[Request] = []
    room = math.inf if tokens is None else tokens * 4 - len(INSTRUCTIONS)
    for request, is_whole in islice(_requests(store, queue, room), limit):
        if (room := room - len(request.data)) < 0 and found:
            break
        found.append(request)
        if not is_whole:  # the rest of it comes before any later session
            break
    return found


def _requests(
    store: Store, queue: Sequence[Waiting], room: float
) -> Iterator[tuple[Request, bool]]:
    """Yields each request, and whether it reaches its session's end."""
    for_turns = None if room == math.inf else max(int(room * (1 - KNOWN_SHARE)), LEAST_ROOM)
    for waiting in queue:
        try:
            stretch = next_stretch(store, waiting.session_id, waiting.read_to, for_turns)
        except NotFoundError:  # forgotten a moment ago
            continue
        if stretch.is_worth_a_call:
            batch = batch_of(store, [stretch], room * KNOWN_SHARE)
            request = Request(waiting.native_id, stretch.read_to, INSTRUCTIONS, data_for(batch))
            yield request, stretch.read_to >= waiting.last_event


def submit_answer(
    store: Store, session_id: int, text: str, through: int | None = None, by_agent: bool = False
) -> Tally:
    """Takes a model's answer for a whole session, or for its events up to `through`."""
    answer, tally = read_answer(text), Tally()
    stretch = next_stretch(store, session_id, 0, None, through)
    if stretch.session.archived:
        raise RefusedError(
            "That session is archived, so quotes can't be checked. Restore it first."
        )
    targets = [finding.target for finding in answer.findings if finding.target]
    in_view = View(stretch.session.project_id).facts("f")
    known = {
        fact.id: fact for fact in select_facts(store, f"id {IN_LIST} AND {in_view}", (targets,))
    }
    if not store_reading(store, Batch([stretch], known), answer, tally, by_agent):
        raise RefusedError("The session has just changed, so nothing was stored. Try again.")
    return tally
