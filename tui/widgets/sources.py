"""The table of what an agent loads: each source with its cost and the counts of its marks."""

from collections.abc import Callable, Collection, Hashable
from math import ceil

from rich.cells import cell_len
from textual.content import Content

from ...core.agents import agent_label
from ...core.api.brief import Audit, Mark, Source, When
from ...core.text.display import plural
from ..format import audit as wording
from .file_lines import STYLES
from .lines import MUTED, fit, muted, text
from .listing import Heading
from .rows import Rows

WHEN_CELLS, TOKEN_CELLS, BAR_CELLS = 10, 7, 10
ROOMY = 110  # from this width on there is a bar, and room to say why a source loads


def source_key(source: Source) -> Hashable:
    return source.file, bool(source.agents)


class SourceList(Rows[Source]):
    def __init__(self, moved: Callable[[], None]) -> None:
        super().__init__(self._draw, moved, identify=source_key, id="sources")
        self.audit: Audit | None = None
        self._name_cells = self._loading_cells = self._most_tokens = 0

    def show_audit(self, audit: Audit | None, wanted: Collection[Mark], is_reading: bool) -> None:
        """Shows the sources that have a wanted mark, or with none wanted, all of them."""
        self.audit = audit
        if audit is None:
            self.border_title, self.border_subtitle = "Reading the agent's files…", None
            self.show([], reset=True)
            return
        marked = [source for source in audit.sources if source.marks.keys() & wanted]
        items: list[Source | Heading] = [
            *(marked or audit.sources[:1] if wanted else audit.sources)
        ]
        if lacking := [] if wanted else audit.lacking:
            title = f"Not told to {agent_label(audit.agent)}"
            items += [Heading(title), *lacking]
        both = [*audit.sources, *audit.lacking]
        self._name_cells = max(cell_len(wording.source_name(s, audit.folder)) for s in both)
        self._loading_cells = max(cell_len(wording.loading(s)) for s in both)
        self._most_tokens = max(source.tokens for source in audit.sources)
        self.border_title = text(wording.total(audit))
        remark = "comparing new lines…" if is_reading else wording.remark(audit)
        self.border_subtitle = text(remark) if remark else None
        self.styles.height = len(items) + bool(lacking) + 2
        self.show(items)

    def _draw(self, source: Source, width: int) -> list[Content]:
        assert self.audit
        name = wording.source_name(source, self.audit.folder)
        line = _cell(text(_ending(name, cells := min(self._name_cells, width * 2 // 5))), cells)
        if source.agents:
            lack = f"{plural(len(source.lines), 'line')}, {wording.loading(source)}"
            return [text(line, muted(lack))]
        is_always = source.when is When.ALWAYS
        if width >= ROOMY:
            line += _cell(muted(wording.loading(source)), min(self._loading_cells, width // 4))
        else:
            line += _cell(muted(wording.WHEN[source.when]), WHEN_CELLS).right_crop(2)
        line += text((f"{source.tokens:>{TOKEN_CELLS},}  ", "" if is_always else MUTED))
        if width >= ROOMY:
            bar = "━" * ceil(BAR_CELLS * min(source.tokens / max(self._most_tokens, 1), 1))
            line += _cell(text((bar, "$primary" if is_always else MUTED)), BAR_CELLS)
        return [line + _marks(source, width - line.cell_length)]


def _marks(source: Source, room: int) -> Content:
    """Returns the counts of marks: by name as far as there is room, and else by sign."""
    problem = [text((source.problem, "$text-error"))] if source.problem else []
    counts = [*source.marks.items()]
    for named in range(len(counts), -1, -1):
        parts = [
            text((wording.counted(m, n) if at < named else f"{wording.SIGNS[m]}{n}", STYLES[m]))
            for at, (m, n) in enumerate(counts)
        ]
        line = muted(" · " if named else " ").join([*problem, *parts])
        if line.cell_length <= room:
            break
    return line


def _cell(content: Content, cells: int) -> Content:
    content = fit(content, cells)
    return content.pad_right(cells - content.cell_length + 2)


def _ending(name: str, cells: int) -> str:
    """Cuts a path at its start, since its end tells it from the others."""
    while cell_len(name) > max(cells, 2):
        name = f"…{name[2:]}"
    return name
