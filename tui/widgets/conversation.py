"""One session: messages, with tool events folded, sub-agents nested and facts where they arose."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Self

from textual.content import Content

from ...core.api import Memory
from ...core.api.sessions import Summary
from ...core.model import Event, EventKind, Fact, Session
from ...core.text.display import one_line, plural
from ..format import words
from ..format.facts import way_told
from ..format.sessions import summary_rows, summary_title
from .finder import highlight_found
from .lines import (
    MUTED,
    QUOTE_MARGIN,
    dotted,
    fact_words,
    highlighted,
    muted,
    status_mark,
    text,
    wrap,
)
from .prose import code_content, prose_lines
from .rows import Rows

SPEAKERS = (EventKind.PROMPT, EventKind.PASTE, EventKind.ANSWER, EventKind.TASK)
AS_TYPED = (EventKind.PROMPT, EventKind.PASTE)  # shown with no Markdown
FOLDED_LINES = {EventKind.PROMPT: 12, EventKind.REPLY: 60}
FOLDED_OTHER = 6
FEW_EVENTS = 6  # events; a summary of so few would only repeat them
LABEL_WIDTH = 9
ARCHIVED = "□ This session is archived. Press R to restore its conversation."
NESTING = ("┆ ", "$text-secondary")


@dataclass
class Told:
    """The facts that a session was told, and which of its replies cited them."""

    facts: list[Fact]
    notes: dict[int, str] = field(default_factory=dict)  # by fact
    cited_by: dict[int, list[Fact]] = field(default_factory=dict)  # by reply
    cited: int = 0

    @classmethod
    def read(cls, memory: Memory, session: Session) -> Self:
        told = cls([])
        for one in memory.sessions.told(session):
            is_cited = one.telling.cited_at is not None
            told.facts.append(one.fact)
            told.cited += is_cited
            told.notes[one.fact.id] = way_told(one.telling) + (" · cited" if is_cited else "")
            if one.reply_id:
                told.cited_by.setdefault(one.reply_id, []).append(one.fact)
        return told

    @property
    def heading(self) -> Content:
        gone = sum(not fact.in_force for fact in self.facts)
        return text(
            (f"Told {plural(len(self.facts), 'fact')}", "$text-secondary"),
            muted(f" · {self.cited} cited" if self.cited else ""),
            (f" · {gone} no longer in force" if gone else "", "$text-warning"),
        )


def _told_line(fact: Fact, note: str, width: int) -> list[Content]:
    about = muted(f"  {dotted(note, *words.flags(fact))}")
    line = text(muted(f"[m{fact.id}] "), fact_words(fact), about)
    return wrap(line, width, text("  ", status_mark(fact)))


@dataclass(frozen=True)
class Block:
    """One selectable part of the conversation."""

    name: Hashable
    subject: Event | list[Event] | Session | Fact | Summary | Told | str  # a list: tool events
    host: str = ""
    nested: bool = False
    introduced: bool = False  # starts with the speaker's name
    quote: str = ""  # a fact's receipt, which stands in for an archived event
    note: str = ""  # for a fact that came to the session, not from it: how


@dataclass
class Folds:
    """What the person has unfolded and what is highlighted."""

    unfolded: set[Hashable] = field(default_factory=set)
    phrases: list[str] = field(default_factory=list)


class Conversation(Rows[Block]):
    def __init__(self, memory: Memory) -> None:
        super().__init__(
            self._draw, identify=attrgetter("name"), id="conversation", classes="reading"
        )
        self.memory = memory
        self.session: Session | None = None
        self.folds = Folds()
        self.sought = ""  # by find, to the letter

    def load(self, session: Session | None) -> None:
        another = not (session and self.session and session.id == self.session.id)
        if another:
            self.folds = Folds()
        self.session = session
        self.show(list(self._blocks(session)) if session else [], reset=another)

    def toggle(self, name: Hashable) -> None:
        self.folds.unfolded ^= {name}
        self.load(self.session)
        self.select(name)

    def land_on(self, session_id: int, event_id: int | None, phrases: list[str]) -> None:
        """Selects an event, after unfolding whatever hides it. It may be in a sub-agent."""
        name = ("event", event_id)
        self.folds = Folds({("subagent", session_id), name}, phrases)
        blocks = []
        for block in self._blocks(self.session) if self.session else ():
            blocks.append(block)
            if isinstance(block.subject, list) and any(e.id == event_id for e in block.subject):
                self.folds.unfolded.add(block.name)  # in time for the blocks that come next
        self.show(blocks)
        produced = self.memory.sessions.facts(session_id).get(event_id or 0, ())
        stand_ins = [("fact", event_id, fact.id) for fact in produced]
        if not any(map(self.select, (name, *stand_ins, ("subagent", session_id)))):
            self.action_end(1)

    def show_found(self, sought: str, event: Event | None) -> None:
        """Highlights what find is looking for, and selects the event that holds it."""
        self.sought = sought
        self._drawn.clear()
        if event is None:
            self.view.place(self.view.top)
            self.repaint()
            return
        self.folds.unfolded.add(name := ("event", event.id))
        if not self.select(name):
            self.land_on(event.session_id, event.id, [])

    def land_on_told(self, fact_id: int) -> None:
        self.folds = Folds({"told"})
        self.load(self.session)
        self.select(("told", fact_id))

    def _blocks(self, session: Session) -> Iterator[Block]:
        nested, host = bool(session.subagent), session.host
        produced = self.memory.sessions.facts(session.id)
        steps: list[Event | Session] = [*self.memory.sessions.events(session)]
        summary = self.memory.sessions.summary(session)
        if summary and (summary.by_model or session.archived or len(steps) > FEW_EVENTS):
            yield Block("summary", summary)
        told = Told.read(self.memory, session)
        if told.facts and not nested:
            yield Block("told", told)
            for fact in told.facts if "told" in self.folds.unfolded else ():
                yield Block(("told", fact.id), fact, note=told.notes[fact.id])
        if session.archived:
            yield Block("archived", ARCHIVED)
            present = {step.id for step in steps}
            yield from self._archived_facts({e: f for e, f in produced.items() if e not in present})
        steps += self.memory.sessions.subagents(session)
        steps.sort(key=lambda step: step.at if isinstance(step, Event) else step.started_at)
        speaker = None
        for are_tools, run in groupby(steps, key=_is_tool_event):
            if are_tools:
                tools = [step for step in run if isinstance(step, Event)]
                yield (fold := Block(("tools", tools[0].id), tools, host, nested))
                if fold.name in self.folds.unfolded:
                    yield from (Block(("event", event.id), event, host, nested) for event in tools)
                continue
            for step in run:
                if isinstance(step, Session):
                    yield (fold := Block(("subagent", step.id), step))
                    if fold.name in self.folds.unfolded:
                        yield from self._blocks(step)
                    continue
                introduced = step.kind is not speaker or step.kind in SPEAKERS
                speaker = step.kind
                yield Block(("event", step.id), step, host, nested, introduced)
                for fact in produced.get(step.id, ()):
                    yield Block(("fact", step.id, fact.id), fact)
                for fact in told.cited_by.get(step.id, ()):
                    yield Block(("cited", fact.id), fact, note="cited here")

    def _archived_facts(self, produced: dict[int, list[Fact]]) -> Iterator[Block]:
        for event_id, facts in produced.items():
            for fact in facts:
                quotes = {r.event_id: r.quote for r in self.memory.facts.receipts(fact)}
                yield Block(("fact", event_id, fact.id), fact, quote=quotes.get(event_id, ""))

    def _draw(self, block: Block, width: int) -> list[Content]:
        if block.nested:
            width -= 2
        unfolded, subject = block.name in self.folds.unfolded, block.subject
        arrow = ("▾ " if unfolded else "▸ ", MUTED)
        if isinstance(subject, Told):
            lines = [text(arrow, subject.heading)]
        elif isinstance(subject, Fact) and block.note:
            lines = _told_line(subject, block.note, width)
        elif isinstance(subject, Fact):
            about = muted(f"  {dotted(subject.kind, *words.flags(subject))}")
            lead = text(("↳ ", MUTED), status_mark(subject))
            lines = wrap(text(fact_words(subject).stylize("$text-success"), about), width, lead)
            if block.quote:
                quote = highlighted(text(block.quote), self.folds.phrases)
                margin = text("  ", QUOTE_MARGIN)
                lines = [text(""), *lines, *wrap(quote, width, margin, margin)]
        elif isinstance(subject, Summary):
            lines = [text((summary_title(subject), "bold $text-secondary"))]
            for label, said in summary_rows(subject, whole=unfolded):
                lines += wrap(text(said), width, muted(label.ljust(LABEL_WIDTH)))
            lines.append(text(("─" * width, "$foreground 20%")))
        elif isinstance(subject, str):
            lines = [] if self.items[0] is block else [text("")]
            lines += wrap(text((subject, "$text-warning")), width)
        elif isinstance(subject, Session):
            about = muted(f" · {plural(subject.event_count, 'event')}")
            title = one_line(subject.title, max(12, width - 14 - about.cell_length))
            lines = [text(arrow, ("Sub-agent  ", "$text-secondary"), title, about)]
        elif isinstance(subject, list):
            lines = [text(arrow, _tools_summary(subject, width))]
        else:
            lines = self._event_lines(block, subject, width, unfolded)
            lines = [highlight_found(line, self.sought) for line in lines] if self.sought else lines
        return [text(NESTING, line) for line in lines] if block.nested else lines

    def _event_lines(self, block: Block, event: Event, width: int, unfolded: bool) -> list[Content]:
        kind, phrases = event.kind, self.folds.phrases
        if kind is EventKind.NOTICE:
            notice = highlighted(muted(event.text), phrases)
            return self._body(event, wrap(notice, width, ("· ", MUTED)))
        limit = FOLDED_LINES.get(kind, FOLDED_OTHER)
        # Only what can show is drawn: a pasted log may run to thousands of lines.
        shown = event.text if unfolded else event.text[: (limit + 3) * width * 2]
        if _is_tool_event(event):
            style = "$text-error" if kind is EventKind.ERROR else MUTED
            is_code = kind is EventKind.COMMAND
            body = code_content(shown, "bash") if is_code else text((shown, style))
            lines = wrap(
                highlighted(body, phrases), width, (f"  {words.EVENT_MARKS[kind]} ", style)
            )
        else:
            lines = prose_lines(shown, width, kind not in AS_TYPED, phrases)
        is_cut = not unfolded and (len(lines) > limit + 2 or shown != event.text)
        lines = self._body(event, lines[:limit] if is_cut else lines)
        if is_cut:
            indent = "    " if _is_tool_event(event) else ""
            lines = [*lines, muted(f"{indent}… ⏎ shows the rest")]
        return [*self._head(block, event), *lines]

    def _body(self, event: Event, lines: list[Content]) -> list[Content]:
        """Is given the lines of an event's own text, and may mark them."""
        return lines

    def _head(self, block: Block, event: Event) -> list[Content]:
        """Returns the lines above an event's text: a gap, and the speaker's name."""
        if _is_tool_event(event) or event.kind is EventKind.NOTICE:
            return []
        gap = [] if self.items[0] is block else [text("")]
        style = "bold $text-accent" if event.kind in SPEAKERS else "bold $text-primary"
        name = (words.event_label(event.kind, block.host), style)
        title = text(name, muted(f"  {words.time_of_day(event.at)}"))
        return [*gap, title] if block.introduced else gap


def _is_tool_event(step: Event | Session) -> bool:
    return isinstance(step, Event) and step.kind in words.EVENT_MARKS


def _tools_summary(events: list[Event], width: int) -> Content:
    counts = Counter(event.kind for event in events)
    files = [*dict.fromkeys(e.text.rpartition("/")[2] for e in events if e.kind is EventKind.EDIT)]
    commands = [event.text for event in events if event.kind is EventKind.COMMAND]
    room = max(20, width - (28 if len(counts) > 1 else 4))
    if len(commands) == 1:
        ran = f"$ {one_line(commands[0], room)}"
    else:
        ran = plural(len(commands), "command")
    parts = [
        (counts[EventKind.ERROR], text((plural(counts[EventKind.ERROR], "error"), "$text-error"))),
        (commands, muted(ran)),
        (counts[EventKind.TEST], muted(plural(counts[EventKind.TEST], "test run"))),
        (files, muted(f"edited {', '.join(files[:6])}")),
    ]
    return muted(" · ").join([part for present, part in parts if present] or [muted("output")])
