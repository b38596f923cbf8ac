"""Search as you type, over sessions, facts and decisions."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from ...core.api import Memory, View
from ...core.api.search import FILTERS, EventHit, Results
from ...core.errors import MemtuiError
from ...core.model import EventKind, Fact, Scope
from ...core.text.display import one_line, plural, printable
from ...core.text.snippet import snippet
from ..format import words
from ..format.facts import why_rows
from ..keys import key
from ..threads import on_a_thread
from ..widgets.lines import dotted, highlighted, muted, spread, status_mark, text, wrap
from ..widgets.prose import without_markdown
from ..widgets.query_box import QueryBox
from ..widgets.rows import Rows
from .base import Pane, PaneScreen, SessionLine, after_typing

if TYPE_CHECKING:
    from ...core.api.facts import Draft

MOST_HITS = 100
EMPTY = """Type to search sessions, facts and decisions. Any text works: paths, names, a typo.

"exact phrase"   -without   last week   in March
agent:   project:   kind:   file:   since:   until:   (tab completes them)"""
BAR_WIDTH = 6
Hit = Fact | EventHit


class Question(NamedTuple):
    query: str
    view: View
    in_archives: bool = False
    thorough: bool = False

    def answer(self, memory: Memory) -> Results:
        return memory.within(self.view).search(
            self.query, MOST_HITS, typing=True, archived=self.in_archives, thorough=self.thorough
        )


class SearchPane(Pane):
    TITLE = "Search"
    OFFERS_KEEP = True
    BINDINGS = [
        key(
            "enter", "open", "open", "Go to that line of the session, or that fact.", "search.open"
        ),
        key(
            "tab",
            "complete",
            "complete",
            "Complete a filter; again for the next choice.",
            "search.complete",
            False,
        ),
        key(
            "ctrl+o", "archives", "archives", "Look inside archives too.", "search.archives", False
        ),
    ]

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.rows: Rows[Hit] = Rows(self._draw, self._show_why, identify=_identify, id="hits")
        self.query_input = QueryBox(self.rows.action_step, "Search", self._suggest)
        self.why = Static(id="why")
        self.answered, self.results = Question("", self.memory.view), Results([], [])
        self.thorough_query: str | None = None  # a keystroke ranks only some of many matches
        self.deep_query: str | None = None  # archives have no index: too slow for every letter

    @property
    def question(self) -> Question:
        query = self.query_input.value
        deep = query == self.deep_query
        return Question(query, self.memory.view, deep, deep or query == self.thorough_query)

    def compose(self) -> ComposeResult:
        yield self.query_input
        yield self.rows
        yield self.why

    def enter(self) -> None:
        self.give_focus(self.query_input)

    def step_back(self) -> bool:
        if self.screen.focused is self.query_input:
            self.give_focus(self.rows)
            return bool(self.rows.items)
        return False

    def reload(self) -> None:
        self._find(self.question)

    def on_input_changed(self) -> None:
        self.reload()
        self.query_input.offer()

    def _suggest(self, query: str) -> tuple[str, list[str]]:
        return self.memory.complete_filter(printable(query))

    @work(exclusive=True, group="search")
    async def _find(self, question: Question) -> None:
        try:
            self._show(question, await on_a_thread(self.memory, question.answer))
        except MemtuiError as error:
            self.tell(str(error), refused=True)

    def _show(self, question: Question, results: Results) -> None:
        if question != self.question:
            return  # more was typed meanwhile
        for problem in results.problems[:1]:
            self.tell(problem, refused=True)
        another = question != self.answered
        self.answered, self.results = question, results
        count, (query, view, deep, thorough) = len(results.hits), question
        title = f"{count}+ found" if count == MOST_HITS else f"{count} found"
        if results.cut_short and not thorough:
            offer = "adds meaning" if self.memory.semantic.is_on else "looks further back"
            title += f" · ⏎ {offer}"
        self.rows.border_title = title if query else None
        self.query_input.explain(results.notes)
        if left_out := results.archived_left_out:
            note = f"{plural(left_out, 'archived session')} left out · ctrl+o looks inside"
        else:
            note = "archives included" if deep else ""
        self.rows.border_subtitle = note or None
        elsewhere = "" if view.project_id is None else " Other projects may: press esc, then w."
        has_asked = query.strip().lower().removesuffix(":") not in ("", *FILTERS)
        empty = f"Nothing here matches.{elsewhere}" if has_asked else EMPTY
        self.rows.was_moved &= not another
        self.rows.show(results.hits, empty, reset=another)

    def _show_why(self) -> None:
        hit = self.rows.selected
        why = self.results.why.get(hit.id) if isinstance(hit, Fact) else None
        self.why.display = why is not None
        if why:
            self.why.border_title = f"Why this matched · score {why.score:.2f}"
            rows = (_why_row(title, parts) for title, parts in why_rows(why).items())
            self.why.update(Content("\n").join(rows))

    @after_typing
    def action_complete(self) -> None:
        if self.screen.focused is not self.query_input or not self.query_input.complete():
            self.screen.focus_next()

    @after_typing
    def action_archives(self) -> None:
        query, _, deep, _ = self.question
        self.deep_query = None if deep else query
        self.rows.border_subtitle = None if deep else "looking inside archives…"
        self.reload()

    @after_typing
    def action_open(self) -> None:
        if self.answered != self.question:
            try:
                self._show(self.question, self.question.answer(self.memory))
            except MemtuiError as error:
                self.tell(str(error), refused=True)
                return
        has_chosen = self.rows.was_moved or self.rows.has_keys
        if self.results.cut_short and not (self.question.thorough or has_chosen):
            self.thorough_query = self.question.query
            self.rows.border_title = "looking further…"
            self.reload()
        elif isinstance(hit := self.rows.selected, EventHit):
            self.main_screen.go_to(SessionLine(hit.session.id, hit.event.id, self.results.phrases))
        elif hit:
            self.main_screen.go_to(hit)
        else:
            self.tell("There is no match to open.", refused=True)

    def draft(self) -> "Draft":
        if self.answered != self.question:
            self._show(self.question, self.question.answer(self.memory))
        if isinstance(hit := self.rows.require("There is no match to keep."), EventHit):
            return self.memory.facts.draft(hit.event, matching=self.results.phrases)
        return self.draft_of(hit)

    def copied_text(self) -> str | None:
        hit = self.rows.selected
        return hit.event.text if isinstance(hit, EventHit) else hit.text if hit else None

    def _draw(self, hit: Hit, width: int) -> list[Content]:
        phrases = self.results.phrases
        if isinstance(hit, EventHit):
            label = (words.event_label(hit.event.kind, hit.session.host), "$text-primary")
            source = text(label, muted(f"  {one_line(hit.session.title, 60)}"))
            where = self.project_label(hit.session.project_id)
            archived = "archived" if hit.session.archived else ""
            about = dotted(archived, where, words.day(hit.event.at))
            is_reply = hit.event.kind is EventKind.REPLY
            body = without_markdown(hit.event.text) if is_reply else hit.event.text
        else:
            flags = muted(f"  {dotted(*words.flags(hit))}")
            source = text(status_mark(hit), (hit.kind.capitalize(), "$text-accent"), flags)
            where = self.project_label(hit.project_id) if hit.scope is Scope.PROJECT else ""
            about = dotted(where, words.day(hit.valid_from))
            unsaid = hit.rationale and hit.rationale not in hit.text
            body = f"{hit.text} (why: {hit.rationale})" if unsaid else hit.text
        room = width - 6 if width > 120 else 2 * width - 24
        excerpt = highlighted(text(snippet(body, phrases, room)), phrases)
        return [spread(source, muted(f" {about}"), width), *wrap(excerpt, width, "  ")[:2]]


def _why_row(title: str, parts: list[tuple[str, float]]) -> Content:
    pieces = (
        text(name, " ", ("■" * max(1, round(part * BAR_WIDTH)), "$primary"), muted(f" {part:.2f}"))
        for name, part in parts
    )
    return text(muted(f"{title:<9}"), Content("   ").join(pieces))


def _identify(hit: Hit) -> Hashable:
    return ("event", hit.event.id) if isinstance(hit, EventHit) else ("fact", hit.id)
