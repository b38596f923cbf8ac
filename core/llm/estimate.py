"""What reading a queue would cost, measured on the requests that it would send."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice

from ..errors import NotFoundError
from ..model import EventKind
from ..store.database import Store
from ..store.history_readings import unread_prompts
from ..text.display import count_tokens
from .batch import MOST_SESSIONS, next_batch
from .queue import Waiting
from .request import request_for
from .stretch import Stretch

MOST_MEASURED = 500  # prompts. A longer history is sampled
PLACES, BATCHES_AT_A_PLACE = 16, 2


@dataclass(frozen=True)
class Cost:
    calls: int
    tokens: int  # that are sent. The answers come on top
    is_sampled: bool = False


@dataclass(frozen=True)
class _Measured:
    prompts: int
    tokens: int  # 0 if it isn't worth a call


def cost_of(store: Store, queue: Sequence[Waiting], batch_size: int) -> Cost:
    """Builds every request of a short history, and a few from all over a long one."""
    prompts = unread_prompts(store, [session.session_id for session in queue])
    ends = [*accumulate(max(prompts.get(session.session_id, 0), 1) for session in queue)]
    if not queue or ends[-1] <= MOST_MEASURED:
        sizes = [batch.tokens for batch in _batches(store, queue, batch_size) if batch.tokens]
        return Cost(len(sizes), sum(sizes))
    share = ends[-1] / PLACES  # of the prompts, for which each place stands
    calls = tokens = 0.0
    for place in range(PLACES):
        start = bisect_right(ends, (place + 0.5) * share)
        batches = [*islice(_batches(store, queue[start:], batch_size), BATCHES_AT_A_PLACE)]
        scale = share / max(sum(batch.prompts for batch in batches), 1)
        calls += scale * sum(batch.tokens > 0 for batch in batches)
        tokens += scale * sum(batch.tokens for batch in batches)
    return Cost(max(round(calls), 1), round(tokens), is_sampled=True)


def _batches(store: Store, queue: Sequence[Waiting], batch_size: int) -> Iterator[_Measured]:
    """Walks the queue as a reading would, and stores nothing."""
    left = [*queue]
    while left:
        try:
            batch = next_batch(store, left[:MOST_SESSIONS], batch_size)
        except NotFoundError:  # forgotten a moment ago
            del left[0]
            continue
        tokens = count_tokens(len(request_for(batch))) if batch.worth_a_call else 0
        yield _Measured(sum(map(_prompts_in, batch.stretches)), tokens)
        last, reached = left[len(batch.stretches) - 1], batch.stretches[-1].read_to
        is_cut = last.read_to < reached < last.last_event
        rest = [replace(last, read_to=reached, failures=0)] if is_cut else []
        left[: len(batch.stretches)] = rest


def _prompts_in(stretch: Stretch) -> int:
    return max(sum(event.kind is EventKind.PROMPT for event in stretch.events), 1)
