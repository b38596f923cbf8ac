"""`export --format json`: the whole store, unless a project is named."""

import io
import sys
from argparse import Namespace

from ...core.errors import MemtuiError, NotFoundError
from ...core.exporters.json_export import export_json, write_export
from ...core.store.view import EVERYTHING, GLOBAL_ONLY
from ...core.text.display import plural
from ..typed_path import typed_path
from . import display, json_output
from .context import own_store, view_of
from .prompts import progress_bar


def export(options: Namespace) -> None:
    path = typed_path(options.path)
    with own_store() as store, progress_bar("Exporting") as progress:
        view = view_of(store, options) if options.project else EVERYTHING
        if view == GLOBAL_ONLY:
            raise NotFoundError(f"memtui knows no project at {options.project}.")
        if options.path != "-":
            done = export_json(store, path, view, progress)
        elif isinstance(stdout := sys.__stdout__, io.TextIOWrapper):  # not the bar's stand-in
            stdout.reconfigure(encoding="utf-8")
            done = write_export(store, stdout, view, progress)
    if options.path == "-":
        pass
    elif options.json:
        json_output.emit({"path": str(path.absolute()), **done.counts, "problems": done.problems})
    else:
        held = (  # as `import` and `sessions` count them
            plural(done.counts["facts"], "fact"),
            plural(done.counts["sessions"] - done.subagents, "session"),
            plural(done.counts["events"] - done.titles, "event"),
        )
        display.say(f"Exported {', '.join(held)} to {path}")
    if done.problems:
        raise MemtuiError(f"{done.problems[0]} The export holds everything else.")
