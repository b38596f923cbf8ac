"""Search as you type, over sessions, facts and decisions."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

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
from .base import Pane, PaneScreen, SessionLine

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


@dataclass(frozen=True)
class Found:
    question: Question
    results: Results


class SearchPane(Pane):
    TITLE = "Search"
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
        self.hits: Rows[Hit] = Rows(self._draw, _identify, self._show_why, id="hits")
        self.query_input = QueryBox(self.hits.action_step, "Search", self._suggest)
        self.why = Static(id="why")
        self.shown = Found(Question("", self.memory.view), Results([], []))
        self.thorough_query: str | None = None  # a keystroke ranks only some of many matches
        self.deep_query: str | None = None  # archives have no index: too slow for every letter

    @property
    def main(self) -> Rows[Hit]:
        return self.hits

    @property
    def question(self) -> Question:
        query = self.query_input.value
        deep = query == self.deep_query
        return Question(query, self.memory.view, deep, deep or query == self.thorough_query)

    def compose(self) -> ComposeResult:
        yield self.query_input
        yield self.hits
        yield self.why

    def enter(self) -> None:
        self.give_focus(self.query_input)

    def step_back(self) -> bool:
        if self.screen.focused is self.query_input:
            self.give_focus(self.hits)
            return bool(self.hits.items)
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
            self._show(await on_a_thread(self.memory, lambda memory: _answer(memory, question)))
        except MemtuiError as error:
            self.tell(str(error), refused=True)

    def _show(self, found: Found) -> None:
        if found.question != self.question:
            return  # more was typed meanwhile
        for problem in found.results.problems[:1]:
            self.tell(problem, refused=True)
        another, self.shown = found.question != self.shown.question, found
        count, (query, view, deep, thorough) = len(found.results.hits), found.question
        title = f"{count}+ found" if count == MOST_HITS else f"{count} found"
        if found.results.cut_short and not thorough:
            title += (
                " · ⏎ adds meaning" if self.memory.semantic.is_on else " · ⏎ looks further back"
            )
        self.hits.border_title = title if query else None
        self.query_input.explain(found.results.notes)
        if left_out := found.results.archived_left_out:
            note = f"{plural(left_out, 'archived session')} left out · ctrl+o looks inside"
        else:
            note = "archives included" if deep else ""
        self.hits.border_subtitle = note or None
        elsewhere = "" if view.project_id is None else " Other projects may: press esc, then w."
        has_asked = query.strip().lower().removesuffix(":") not in ("", *FILTERS)
        empty = f"Nothing here matches.{elsewhere}" if has_asked else EMPTY
        self.hits.was_moved &= not another
        self.hits.show(found.results.hits, empty, reset=another)

    def _show_why(self) -> None:
        hit = self.hits.selected
        why = self.shown.results.why.get(hit.id) if isinstance(hit, Fact) else None
        self.why.display = why is not None
        if why:
            self.why.border_title = f"Why this matched · score {why.score:.2f}"
            rows = (_why_row(title, parts) for title, parts in why_rows(why).items())
            self.why.update(Content("\n").join(rows))

    def action_complete(self) -> None:
        self.after_typing(self._complete)

    def _complete(self) -> None:
        if self.screen.focused is not self.query_input or not self.query_input.complete():
            self.screen.focus_next()

    def action_open(self) -> None:
        self.after_typing(self._open)

    def action_archives(self) -> None:
        self.after_typing(self._toggle_archives)

    def _toggle_archives(self) -> None:
        query, _, deep, _ = self.question
        self.deep_query = None if deep else query
        self.hits.border_subtitle = None if deep else "looking inside archives…"
        self.reload()

    def _open(self) -> None:
        if self.shown.question != self.question:
            try:
                self._show(_answer(self.memory, self.question))
            except MemtuiError as error:
                self.tell(str(error), refused=True)
                return
        has_chosen = self.hits.was_moved or self.hits.has_keys
        if self.shown.results.cut_short and not (self.question.thorough or has_chosen):
            self.thorough_query = self.question.query
            self.hits.border_title = "looking further…"
            self.reload()
        elif isinstance(hit := self.hits.selected, EventHit):
            self.main_screen.go_to(
                SessionLine(hit.session.id, hit.event.id, self.shown.results.phrases)
            )
        elif hit:
            self.main_screen.go_to(hit)
        else:
            self.tell("There is no match to open.", refused=True)

    def copied_text(self) -> str | None:
        hit = self.hits.selected
        return hit.event.text if isinstance(hit, EventHit) else hit.text if hit else None

    def _draw(self, hit: Hit, width: int) -> list[Content]:
        phrases = self.shown.results.phrases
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


def _answer(memory: Memory, question: Question) -> Found:
    query, view, deep, thorough = question
    results = memory.within(view).search(
        query, MOST_HITS, typing=True, archived=deep, thorough=thorough
    )
    return Found(question, results)


def _why_row(title: str, parts: list[tuple[str, float]]) -> Content:
    pieces = (
        text(name, " ", ("■" * max(1, round(part * BAR_WIDTH)), "$primary"), muted(f" {part:.2f}"))
        for name, part in parts
    )
    return text(muted(f"{title:<9}"), Content("   ").join(pieces))


def _identify(hit: Hit) -> Hashable:
    return ("event", hit.event.id) if isinstance(hit, EventHit) else ("fact", hit.id)
