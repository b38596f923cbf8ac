"""`projects`: lists them, or merges two."""

from argparse import Namespace

from ...core.api import Memory
from ...core.text.display import plural
from ..format.maintenance import merge_outcome, merge_plan
from . import display, json_output
from .context import opened
from .prompts import agreed


def projects(options: Namespace) -> None:
    with opened(options) as memory:
        if options.merge:
            _merge(memory, options)
            return
        rows = [json_output.project(memory, project) for project in memory.projects.list()]
    if options.json:
        json_output.emit(rows)
    elif rows:
        display.table(map(_row, rows), wide_column=3)
    else:
        print("No projects yet. `memtui ingest` reads your agents' history.")


def _row(project: json_output.Json) -> list[display.Cell]:
    held = f"{plural(project['sessions'], 'session')}, {plural(project['facts'], 'fact')}"
    number, name = (f"{project['id']:>3}", "dim"), (project["name"], "bold")
    return [number, name, held, (project["path"], "dim")]


def _merge(memory: Memory, options: Namespace) -> None:
    source, into = map(memory.projects.find, options.merge)
    merge = memory.projects.plan_merge(source, into)
    if merged := agreed(options, merge_plan(merge), "Merge them?"):
        merge = memory.projects.merge(source, into)
    shape = {**vars(merge), "source": source.path, "into": into.path, "merged": merged}
    display.result(options, shape, *([merge_outcome(merge)] if merged else []))
