"""`import`: a preview, a question if someone is there to answer it, and one step of undo."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from ...core.exchange.importing import import_path
from ...core.exchange.outcome import Outcome
from ...core.exchange.placing import Destination
from ...hooks.hosts import current_actor
from .. import import_words
from ..typed_path import typed_path
from . import display, shapes
from .asking import agreed, on_terminal, progress_bar
from .context import folder_of
from .curate import curating

MOST_LINES = 25
COUNTS = ("facts", "in_force", "proposed", "retired", "repeats", "changed", "conflicts")


def import_(options: Namespace) -> None:
    path = typed_path(options.path)
    asks = on_terminal() and not (options.yes or options.json)
    with curating() as store:
        destination = Destination(
            folder_of(store, options), bool(options.project), options.everywhere
        )
        run = partial(import_path, store, path, destination, actor=current_actor())
        previews = asks or options.dry_run
        with progress_bar("Reading" if previews else "Importing") as progress:
            outcome = run(preview=previews, progress=progress)
        question = "Import it?" * (not outcome.is_empty)
        applied = agreed(options, _preview(path, outcome), question, reversible=True)
        if applied and previews:
            shown = outcome.notes
            with progress_bar("Importing") as progress:
                outcome = run(progress=progress)
            for note in (note for note in outcome.notes if note not in shown):
                display.say(note)
    if options.json:
        fields = ("system", *COUNTS, "sessions", "events", "projects", "notes")
        shapes.emit({"applied": applied, **{name: getattr(outcome, name) for name in fields}})
    elif applied:
        display.say(f"Imported: {import_words.summary(outcome)}. `memtui undo` takes it back.")


def _preview(path: Path, outcome: Outcome) -> list[str]:
    gist = import_words.NOTHING if outcome.is_empty else f"{import_words.summary(outcome)}."
    lines = [f"{path} ({outcome.system}): {gist}"]
    for heading, rows in import_words.sections(outcome, MOST_LINES):
        lines += [f"{heading}:", *(f"  {row}" for row in rows)]
    return lines + outcome.notes
