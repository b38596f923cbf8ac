"""`import`: a preview, a question if someone is there to answer it, and one step of undo."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from ...core.api import Memory
from ...core.api.transfer import Outcome
from ...core.files import typed_path
from ..format.maintenance import NOTHING_TO_IMPORT, import_sections, import_summary
from . import display, json_output
from .context import opened
from .prompts import YES, agreed, answer_to, may_ask, progress_bar

MOST_LINES = 25
IS_IT_YOURS = "Is this your own memory? What it says will count as your words. [y/N] "
ADD_MINE = "If it is your own, add --mine to import all of it as yours."
REDO_AS_MINE = "If it is your own, run `memtui undo`, then import it with --mine."


def import_(options: Namespace) -> None:
    path, asks = typed_path(options.path), may_ask(options)
    with opened(options) as memory:
        is_mine = options.mine or (
            asks and not options.dry_run and _is_said_to_be_mine(memory, path)
        )
        run = partial(
            memory.transfer.import_path, path, everywhere=options.everywhere, mine=is_mine
        )
        previews = asks or options.dry_run
        with progress_bar("Reading" if previews else "Importing") as progress:
            outcome = run(dry_run=previews, progress=progress)
        if outcome.may_be_mine:
            outcome.notes.append(ADD_MINE if previews or outcome.is_empty else REDO_AS_MINE)
        question = "" if outcome.is_empty else "Import it?"
        applied = agreed(options, _preview(path, outcome), question, reversible=True)
        if applied and previews:
            shown = outcome.notes
            with progress_bar("Importing") as progress:
                outcome = run(progress=progress)
            for note in outcome.notes:
                if note not in shown:
                    display.say(note)
    if options.json:
        json_output.emit({"applied": applied, **json_output.import_outcome(outcome)})
    elif applied:
        display.say(f"Imported: {import_summary(outcome)}. `memtui undo` takes it back.")


def _is_said_to_be_mine(memory: Memory, path: Path) -> bool:
    return memory.transfer.may_be_mine(path) and answer_to(IS_IT_YOURS) in YES


def _preview(path: Path, outcome: Outcome) -> list[str]:
    gist = NOTHING_TO_IMPORT if outcome.is_empty else f"{import_summary(outcome)}."
    lines = [f"{path} ({outcome.system}): {gist}"]
    for heading, rows in import_sections(outcome, MOST_LINES):
        lines += [f"{heading}:", *(f"  {row}" for row in rows)]
    return lines + outcome.notes
