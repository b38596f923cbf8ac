"""The keys that edit agents' files from any pane: F mends overruled lines, and W adds a fact.

The first frame does without the dialogs and `memory.drift`, so they are imported on use.
"""

from collections.abc import Hashable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.api import Memory
from ...core.errors import RefusedError
from ...core.text.display import plural
from ..keys import MEND, real_names
from ..panes.base import Cached, Pane

if TYPE_CHECKING:
    from ...core.api.drift import Drift, Plan

NOTHING = "Nothing to mend: no rules file or note says what memory has overruled."
Lines = dict[tuple[str, int], list[int]]  # the lines' numbers, by their file and fact


class FileEdits:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.overruled: Lines = {}
        self._read = Cached(_overruled)
        # The facts that the last change overruled, and where the cursor was after it.
        self._fresh: tuple[list[int], Hashable] = [], None

    def count(self) -> int:
        """Reads again which lines wait to be mended, and counts their facts as Review does."""
        self.overruled = self._read(self.memory)
        return len({fact_id for _, fact_id in self.overruled})

    def offer(self, before: Lines, pane: Pane) -> str:
        """Returns what to say about the lines that a change has just overruled."""
        fresh = {name: lines for name, lines in self.overruled.items() if name not in before}
        self._fresh = [fact_id for _, fact_id in fresh], _cursor(pane)
        if not fresh:
            return ""
        files, lines = [*{file: 0 for file, _ in fresh}], [n for ns in fresh.values() for n in ns]
        name, mend = Path(files[0]).name, real_names(MEND, pane)[0]
        if len(files) > 1:
            return f"{plural(len(files), 'file')} still say otherwise. {mend} mends them."
        place = f"{name}:{lines[0]}" if len(lines) == 1 else name
        return f"{place} still says otherwise. {mend} mends it."

    def mend(self, pane: Pane, only_selected: bool = False) -> None:
        """Offers to mend what was just overruled, or else what is selected, or else all in view."""
        from ..dialogs.file_edits import DiffDialog

        drift, (fresh, cursor) = self.memory.drift, self._fresh
        choices = [pane.selected_lines(), ([], [])]
        if fresh and cursor == _cursor(pane) and not only_selected:
            choices.insert(0, (fresh, []))
        for facts, files in choices:
            if lines := drift.list(facts, files, follow=False):
                break
        else:
            raise RefusedError(NOTHING)

        title = f"Mend {plural(len(lines), 'line')}"
        pane.app.clear_notifications()
        dialog = DiffDialog(self.memory, title, self._folder(), partial(_plan, lines))
        pane.app.push_screen(dialog, partial(self._done, pane, {line.fact for line in lines}))

    def write(self, pane: Pane) -> None:
        from ..dialogs.file_edits import WriteDialog

        if (fact := pane.selected_fact()) is None:
            raise RefusedError("There is no fact here to add to a file.")
        targets = self.memory.drift.targets(fact)
        folder = self._folder() or fact.project_path or ""
        pane.app.clear_notifications()
        dialog = WriteDialog(self.memory, fact, targets, folder)
        pane.app.push_screen(dialog, partial(self._done, pane, set()))

    def _folder(self) -> str:
        project_id = self.memory.view.project_id
        return self.memory.projects.get(project_id).path if project_id else ""

    def _done(self, pane: Pane, fact_ids: set[int], news: str | None) -> None:
        if news:
            pane.mended(news, fact_ids)
        else:
            pane.main_screen.reload()  # planning has read the files again


def _plan(lines: list["Drift"], memory: Memory) -> "Plan":
    """Follows the files only if a line isn't where it was, since that can take seconds."""
    if not (plan := memory.drift.plan(lines)).problems:
        return plan
    if current := memory.drift.list({line.fact for line in lines}, {line.file for line in lines}):
        return memory.drift.plan(current)
    raise RefusedError("The file no longer says that, so there is nothing to mend.")


def _overruled(memory: Memory) -> Lines:
    found: Lines = {}
    for line in memory.review.lines_to_mend():
        found.setdefault((line.file, line.fact), []).append(line.line)
    return found


def _cursor(pane: Pane) -> Hashable:
    return pane.TITLE, pane.rows.selected_key
