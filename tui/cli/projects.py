"""Listing projects, and merging two."""

import os
from argparse import Namespace

from rich.text import Text

from ...core.curate.projects import merge_projects, plan_merge
from ...core.errors import NotFoundError
from ...core.exporters.rules_file import refresh_published
from ...core.model import Project
from ...core.store.counts import count_memory
from ...core.store.database import Store
from ...core.store.project_identity import find_project
from ...core.store.projects import list_projects, live_fact_ids
from ...core.store.view import View
from ...core.text.display import plural, printable
from ..format.projects import merge_outcome, merge_plan
from . import display, json_output
from .context import own_store
from .prompts import agreed


def projects(options: Namespace) -> None:
    with own_store() as store:
        if options.merge:
            _merge(store, options)
            return
        rows = [_shape(store, project) for project in list_projects(store)]
    if options.json:
        json_output.emit(rows)
    elif rows:
        display.table(map(_row, rows), wide_column=3)
    else:
        print("No projects yet. `memtui ingest` reads your agents' history.")


def _shape(store: Store, project: Project) -> json_output.Json:
    sessions = count_memory(store, View(project.id)).sessions
    return {**vars(project), "sessions": sessions, "facts": len(live_fact_ids(store, project.id))}


def _row(project: json_output.Json) -> list[Text]:
    held = f"{plural(project['sessions'], 'session')}, {plural(project['facts'], 'fact')}"
    number, name = (f"{project['id']:>3}", "dim"), (project["name"], "bold")
    return [display.text(cell) for cell in (number, name, (held, ""), (project["path"], "dim"))]


def _merge(store: Store, options: Namespace) -> None:
    source, into = (_named(store, name) for name in options.merge)
    merge = plan_merge(store, source, into)
    if merged := agreed(options, merge_plan(merge), "Merge them?"):
        merge = merge_projects(store, source, into)
        refresh_published(store)
    if options.json:
        json_output.emit(
            {**vars(merge), "source": source.path, "into": into.path, "merged": merged}
        )
    elif merged:
        display.say(merge_outcome(merge))


def _named(store: Store, name: str) -> Project:
    """By its name, path or id in the list, or by any folder of it."""
    known = list_projects(store)
    found = [project for project in known if name in (project.name, project.path)]
    found = found or [project for project in known if name == str(project.id)]
    if len(found) > 1:
        raise NotFoundError(
            f"{name} names {len(found)} projects. Give an id from `memtui projects`."
        )
    folder = os.path.expanduser(name)
    # Inside a repository, a mistyped name would pass for one of its subfolders.
    if not found and os.path.isdir(folder):
        found = [*filter(None, [find_project(store, os.path.abspath(folder))])]
    if not found:
        raise NotFoundError(f"There is no project {printable(name)}. `memtui projects` lists them.")
    return found[0]
