"""The lines of the source that is chosen in the Brief pane: our brief, a rules file or a note."""

from collections.abc import Callable, Collection, Hashable
from operator import attrgetter

from textual.content import Content

from ...core.api.brief import Audit, Brief, Finding, Mark, Source
from ...core.model import Fact
from ...core.text.display import plural
from ..format import audit as wording
from ..format.brief import Row
from .file_lines import draw_line, file_rows, remarks
from .lines import dotted, text
from .rows import Rows
from .sources import source_key
from .told import draw_row, told_rows

PROBLEMS = tuple(mark for mark in Mark if mark is not Mark.ONLY_HERE)
NO_BUDGET = "The budget is too small for any brief. Raise max_tokens in the config."
UNMARKED = "No such line is here. Esc shows them all."


class SourceLines(Rows[Row]):
    def __init__(
        self, fact_by_id: Callable[[int | None], Fact | None], moved: Callable[[], None]
    ) -> None:
        super().__init__(self._draw, moved, identify=attrgetter("name"), id="told")
        self._fact_by_id = fact_by_id
        self._audit: Audit | None = None
        self._shown: Hashable = None
        self._told: dict[int | None, list[Finding]] = {}  # by each fact of the brief
        self._digits = 1

    def show_source(
        self,
        brief: Brief,
        audit: Audit | None,
        file: Source | None,
        wanted: Collection[Mark],
        project: str,
    ) -> None:
        """Shows a file, or else the brief, which needn't wait for the audit."""
        shown = file and source_key(file)
        is_another, self._shown, self._audit = shown != self._shown, shown, audit
        told = audit.sources[0].lines if audit else ()
        self._told = {line.fact.id: line.findings for line in told if line.fact}
        if file and audit:
            self._digits = len(str(file.lines[-1].number)) if file.lines else 1
            name = wording.source_name(file, audit.folder)
            self.border_title = text(dotted(name, wording.loading(file)))
            empty = UNMARKED if wanted else "The file is empty."
            self.show(file_rows(file, wanted), empty, is_another)
            if is_another:
                self._select_gravest()
        else:
            facts = plural(len(brief.facts), "fact")
            self.border_title = text(f"A new session in {project} · {facts}")
            rows = [row for row in told_rows(brief) if not wanted or self.has(row, wanted)]
            self.show(rows, UNMARKED if wanted else NO_BUDGET, is_another)

    def findings(self, row: Row | None) -> list[Finding]:
        if row is None:
            return []
        return row.line.findings if row.line else self._told.get(row.fact_id, [])

    def has(self, row: Row | None, marks: Collection[Mark]) -> bool:
        return any(finding.mark in marks for finding in self.findings(row))

    def _select_gravest(self) -> None:
        rows = [row for row in self.items if isinstance(row, Row)]
        marked = (row for mark in PROBLEMS for row in rows if self.has(row, (mark,)))
        if row := next(marked, None):
            self.select(row.name)
            self.view.place((self.cursor, 0), self.view.height // 2)

    def _draw(self, row: Row, width: int) -> list[Content]:
        if self._audit and row.line:
            return draw_line(row.line, self._audit, self._digits, width)
        drawn = draw_row(row, self._fact_by_id(row.fact_id), width)
        # The brief says itself what is stale, and names a rival that is in it.
        news = [
            finding
            for finding in self.findings(row)
            if finding.mark is not Mark.STALE
            and not (finding.other and finding.other.id in self._told)
        ]
        return drawn + remarks(news, self._audit, 2, width) if self._audit else drawn
