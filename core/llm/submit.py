"""Hands requests to a model that memtui doesn't call, such as an agent's, and takes its answers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ..errors import NotFoundError, RefusedError
from ..model import Session
from ..store.database import IN_LIST, Store
from ..store.facts import select_facts
from ..store.model_calls import read_so_far
from ..store.view import View
from .answer import read_answer
from .apply import Outcome, Tally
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
    partial: bool  # the rest of the session comes in a later request

    @property
    def text(self) -> str:
        return f"{self.instructions}\nDATA\n{self.data}"


@dataclass
class Submitted(Tally):
    findings: list[Outcome] = field(default_factory=list)


def first_requests(
    store: Store, queue: Sequence[Waiting], limit: int | None, tokens: int | None
) -> list[Request]:
    """Returns requests for the start of the queue: each a session's whole rest, if that fits."""
    found: list[Request] = []
    room = math.inf if tokens is None else tokens * 4 - len(INSTRUCTIONS)
    for request in islice(_requests(store, queue, room), limit):
        if (room := room - len(request.data)) < 0 and found:
            break
        found.append(request)
        if request.partial:  # the rest of it comes before any later session
            break
    return found


def _requests(store: Store, queue: Sequence[Waiting], room: float) -> Iterator[Request]:
    for_turns = None if room == math.inf else max(int(room * (1 - KNOWN_SHARE)), LEAST_ROOM)
    for waiting in queue:
        try:
            stretch = next_stretch(store, waiting.session_id, waiting.read_to, for_turns)
        except NotFoundError:  # forgotten a moment ago
            continue
        if stretch.is_worth_a_call:
            batch = batch_of(store, [stretch], room * KNOWN_SHARE)
            partial = stretch.read_to < waiting.last_event
            yield Request(
                waiting.native_id, stretch.read_to, INSTRUCTIONS, data_for(batch), partial
            )


def check_handed_out(store: Store, session: Session, view: View, queue: Sequence[Waiting]) -> None:
    """Refuses a session that `next` doesn't give in this view, and never gave."""
    if view.project_id not in (None, session.project_id):
        raise RefusedError(
            "That session is another project's, so `model next` doesn't give it here."
        )
    is_waiting = any(waiting.session_id == session.id for waiting in queue)
    if not (is_waiting or session.archived or read_so_far(store, session.id)):
        raise RefusedError(
            "`model next` doesn't give that session: it is excluded, paused, scripted or a"
            " sub-agent's."
        )


def submit_answer(
    store: Store, session_id: int, text: str, through: int | None = None, by_agent: bool = False
) -> Submitted:
    """Takes a model's answer for a whole session, or for its events up to `through`."""
    answer, submitted = read_answer(text), Submitted()
    stretch = next_stretch(store, session_id, 0, None, through)
    if stretch.session.archived:
        raise RefusedError(
            "That session is archived, so quotes can't be checked. Restore it first."
        )
    targets = [finding.target for finding in answer.findings if finding.target]
    in_view = View(stretch.session.project_id).facts("f") + " AND NOT listed"
    known = {
        fact.id: fact for fact in select_facts(store, f"id {IN_LIST} AND {in_view}", (targets,))
    }
    outcomes = store_reading(store, Batch([stretch], known), answer, submitted, by_agent)
    if outcomes is None:
        raise RefusedError("The session has just changed, so nothing was stored. Try again.")
    submitted.findings = outcomes
    return submitted
