"""Reading past history: a plan to show first, and then a call for each batch of that plan alone.

The person asked for it, so neither the daily cap nor the `since` setting applies. It writes no
setting, and its calls and faults stay out of the background's record.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..config.load import load_config
from ..config.model import ModelSettings
from ..store.database import Store
from ..store.history_readings import close_readings, is_open
from ..store.journal import Job, undo_step
from ..store.model_calls import read_so_far_of, unread_sessions
from ..store.projects import list_projects
from ..store.view import View
from .estimate import Cost, cost_of
from .queue import Waiting, waiting
from .request import request_for
from .run import Ask, Run, batch_to_send, make_call

MOST_TRIES = 2  # at one place in a session, whose answers are discarded as it keeps changing


@dataclass(frozen=True)
class HistoryPlan:
    """What a reading would send, and where. Sessions that are stored later are no part of it."""

    settings: ModelSettings
    view: View
    first: int | None  # the project that is read first
    sessions: Sequence[Waiting]
    agents: Mapping[str, int]  # how many of the sessions are each agent's, the most first
    projects: Sequence[tuple[str, int]]  # and each project's, by name, in the order of reading
    left_out: int  # unread sessions that are excluded, paused or scripted
    cost: Cost

    @property
    def ends(self) -> dict[int, int]:
        """Each session's last event, by its id."""
        return {session.session_id: session.last_event for session in self.sessions}


@dataclass
class HistoryRun(Run):
    sessions: int = 0  # in the plan
    read: int = 0  # of those, to their end
    left: int = 0  # that could still be sent
    is_held_up: bool = False  # by the background reader, which came first


Watch = Callable[[HistoryRun], None]


def plan_history(
    store: Store, settings: ModelSettings, view: View, first: int | None
) -> HistoryPlan:
    queue = waiting(store, settings, view, first)
    names = {project.id: project.name for project in list_projects(store)}
    projects = Counter(session.project_id for session in queue)
    return HistoryPlan(
        settings,
        view,
        first,
        queue,
        dict(Counter(session.host for session in queue).most_common()),
        [(names.get(project_id, ""), count) for project_id, count in projects.items()],
        max(len(unread_sessions(store, view, settings.since)) - len(queue), 0),
        cost_of(store, queue, settings.batch_size),
    )


def read_history(store: Store, plan: HistoryPlan, job: str, ask: Ask, watch: Watch) -> HistoryRun:
    """Reads until the plan's end or a fault. Each answer is stored with how far it has read."""
    run, tries = HistoryRun(sessions=len(plan.sessions)), Counter[tuple[int, int]]()
    with undo_step(Job.HISTORY, uid=job):
        while True:
            _count(store, plan, run)
            watch(run)
            queue = _still_to_read(store, plan)  # afresh, as the watcher may take long
            queue = [s for s in queue if tries[s.session_id, s.read_to] < MOST_TRIES]
            if run.fault or not queue or not is_open(store, job):
                break
            tries[queue[0].session_id, queue[0].read_to] += 1
            _read(store, plan.settings, queue, ask, run)
    if not run.left:
        close_readings(store)
    return run


def _still_to_read(store: Store, plan: HistoryPlan) -> list[Waiting]:
    """Returns the rest of the plan, less what was paused or excluded since."""
    store.config = load_config(store.home)
    settings, ends = replace(plan.settings, exclude=store.config.model.exclude), plan.ends
    queue = waiting(store, settings, plan.view, plan.first)
    return [session for session in queue if session.read_to < ends.get(session.session_id, 0)]


def _count(store: Store, plan: HistoryPlan, run: HistoryRun) -> None:
    ends = plan.ends
    run.read = sum(at >= ends[id_] for id_, at in read_so_far_of(store, ends).items())
    run.left = len(_still_to_read(store, plan))


def _read(
    store: Store, settings: ModelSettings, queue: Sequence[Waiting], ask: Ask, run: Run
) -> None:
    if batch := batch_to_send(store, settings, queue):
        with store.writing():  # it fails before the call is paid for, if the store is gone
            request = request_for(batch)
        make_call(store, settings, queue[0], batch, request, ask, run)
