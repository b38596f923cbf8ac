"""What memory holds about a file, folder, symbol, package or script."""

from collections.abc import Hashable
from itertools import groupby

from textual import work
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from ...core.agents import agent_label
from ...core.api.repository import Definition, Related
from ...core.errors import MemtuiError
from ...core.model import Fact, Session
from ...core.text.display import one_line
from ..format import words
from ..format.facts import link_row
from ..keys import key
from ..threads import on_a_thread
from ..widgets.detail import Detail, Paragraph, labelled
from ..widgets.lines import MUTED, dotted, fact_words, muted, spread, status_mark, text
from ..widgets.listing import under_headings
from ..widgets.query_box import QueryBox
from ..widgets.rows import Rows
from .base import PaneScreen, SessionLine, after_typing
from .fact_actions import FactActions

EMPTY = (
    "Press f and type a path, or the name of a function, a package or a script.\n\n"
    "Facts that name something in the repository are listed here. None does yet."
)
Item = Related | Definition | Session


class CodePane(FactActions):
    TITLE = "Code"
    BINDINGS = [
        key("f", "find", "find", "Type a path or a name.", "code.find"),
        key("enter", "open", "open", "Go to that fact, or that session.", "code.open"),
        key("a", "confirm", "confirm", "Confirm the fact: it still holds.", "code.confirm"),
        key("x", "reject", "reject", "Reject the fact: it no longer holds.", "code.reject"),
    ]

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.detail = Detail("subject")
        self.rows: Rows[Item] = Rows(self._draw, self._moved, identify=_identify, id="related")
        self.box = QueryBox(self.rows.action_step, "f finds a path or a name")
        self.shown = ""

    def compose(self) -> ComposeResult:
        yield self.box
        yield Container(self.rows, self.detail, classes="split")

    def enter(self) -> None:
        super().enter()
        self._refresh_links()

    def action_find(self) -> None:
        self.give_focus(self.box)

    def clear_filters(self) -> None:
        self.box.value = ""

    def return_to(self, fact_ids: list[int]) -> None:
        any(self.rows.select(("fact", fact_id)) for fact_id in fact_ids)

    @work(group="links")
    async def _refresh_links(self) -> None:
        try:
            if await on_a_thread(self.memory, lambda memory: memory.repository.refresh_links()):
                self.reload()
        except MemtuiError as error:
            self.tell(str(error), refused=True)

    def on_input_changed(self) -> None:
        self.reload()

    def reload(self) -> None:
        name = self.box.value.strip()
        try:
            groups = self._about(name) if name else self._linked_facts()
            empty = f"Nothing is known about {one_line(name, 60)}." if name else EMPTY
        except MemtuiError as error:
            groups, empty = {}, str(error)
        another, self.shown = name != self.shown, name
        self.rows.border_title = "Code"
        self.rows.show(under_headings(groups.items()), empty, reset=another)

    def _about(self, name: str) -> dict[str, list[Item]]:
        found = self.memory.repository.about(name, refresh=False)
        if not (found.facts or found.definitions or found.sessions):  # it may be half typed
            return self._linked_facts(name)
        return {
            "Facts": [*found.facts],
            "Defined": [*found.definitions],
            "Edited in": [*found.sessions],
        }

    def _linked_facts(self, part: str = "") -> dict[str, list[Item]]:
        linked = self.memory.repository.linked_facts(part)
        return {title: [*group] for title, group in groupby(linked, key=_link_state)}

    def chosen(self) -> list[Fact]:
        return [item.fact] if isinstance(item := self.rows.selected, Related) else []

    def copied_text(self) -> str | None:
        item = self.rows.selected
        if isinstance(item, Definition):
            return f"{item.path}:{item.line}"
        return item.fact.text if isinstance(item, Related) else item.title if item else None

    @after_typing
    def action_open(self) -> None:
        if self.shown != self.box.value.strip():
            self.reload()
        item = self.rows.selected
        if isinstance(item, Related) and self.detail.has_keys:
            self.follow(item.fact)
        elif isinstance(item, Related):
            self.main_screen.go_to(item.fact)
        elif isinstance(item, Session):
            self.main_screen.go_to(SessionLine(item.id, None, [self.shown]))
        elif item:
            self.box.value = item.path
            self.box.cursor_position = len(item.path)
        else:
            self.tell("There is nothing here to open.", refused=True)

    def action_confirm(self) -> None:
        self.curate("Confirmed", self.memory.facts.confirm)

    def _moved(self) -> None:
        item = self.rows.selected
        if isinstance(item, Definition):
            signature = Paragraph("text", text((item.signature, "bold")), item.doc)
            place = labelled("At", f"{item.path}:{item.line}")
            self.detail.describe(_identify(item), item.kind.capitalize(), [signature, place])
        elif isinstance(item, Session):
            when = dotted(agent_label(item.host), words.moment(item.started_at))
            title = Paragraph("text", text((item.title, "bold"), "\n", muted(when)))
            self.detail.describe(_identify(item), "Session", [title])
        else:
            self.detail.show_fact(self.memory, item.fact if item else None)

    def _draw(self, item: Item, width: int) -> list[Content]:
        if isinstance(item, Definition):
            return [spread(text(item.full_name), muted(f" {item.path}:{item.line}"), width)]
        if isinstance(item, Session):
            about = dotted(self.project_label(item.project_id), words.day(item.started_at))
            return [spread(text(one_line(item.title)), muted(f" {about}"), width)]
        fact = item.fact
        about = dotted(*words.flags(fact), self.project_label(fact.project_id))
        lines = [spread(text(status_mark(fact), fact_words(fact)), muted(f" {about}"), width)]
        if item.link:
            style = "$text-warning" if item.link.name in fact.missing else MUTED
            lines.append(text((f"  {': '.join(link_row(item.link))}", style)))
        return lines


def _link_state(related: Related) -> str:
    link = related.link
    return "Gone" if link and link.gone_at else "Renamed" if link and link.renamed else "Linked"


def _identify(item: Item) -> Hashable:
    if isinstance(item, Related):
        return "fact", item.fact.id
    return ("session", item.id) if isinstance(item, Session) else (item.path, item.line)
