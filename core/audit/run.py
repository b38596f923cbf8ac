"""Audits all that one agent is told in one project."""

from ..recall.overruled import overruled_lines
from ..recall.preview import Brief
from ..review.drift import list_drift
from ..store.conflicts import list_conflicts
from ..store.database import Store
from ..store.sessions import agents_in_use
from ..store.view import View
from . import marks
from .report import Audit, Mark, Source, When
from .sources import Files, brief_as_source


def audit(store: Store, brief: Brief, folder: str) -> Audit:
    """Returns what the brief's agent loads in a folder, with what is wrong with each line."""
    view = View(brief.project_id)
    files = Files(store, view, folder)
    own = [brief_as_source(store, brief), *files.of(brief.host)]
    others = {agent: files.of(agent) for agent in agents_in_use(store) if agent != brief.host}
    drift, conflicts = list_drift(store, view), list_conflicts(store, view)
    overruled = overruled_lines(store.db, view.project_id)
    for sources in (own, *others.values()):
        marks.mark_overruled(store, sources, overruled, drift)
        marks.mark_disputed(store, sources, conflicts)
        marks.mark_stale(sources)
    marks.mark_past_limit(own)
    marks.mark_repeated(own)
    if others:
        marks.mark_only_here(own, others.values())
    own.sort(key=_place)
    lacking = marks.lacking(own, others)
    return Audit(brief.host, folder, brief, own, [*others], lacking, files.unread())


def _place(source: Source) -> tuple[int, bool]:
    """What always loads keeps the agent's order. Of the rest, what has a problem comes first."""
    has_problem = source.problem or source.marks.keys() - {Mark.ONLY_HERE}
    return [*When].index(source.when), source.when is not When.ALWAYS and not has_problem
