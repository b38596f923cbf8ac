"""A summary page for each session, and the raw logs: a page a day, split between exchanges."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from posixpath import join
from typing import Any

from ... import clock
from ...agents import agent_label
from ...clock import day_of
from ...errors import StoreError
from ...model import Event, EventKind, Kind, Session
from ...store.archive_file import archive_path, read_archive
from ...store.database import Store
from ...store.sessions import list_events
from .contents import Contents, grouped, session_key
from .names import digest, page_key
from .page import (
    Draft,
    Links,
    Name,
    Page,
    code,
    escaped,
    fenced,
    list_section,
    property_text,
    quoted,
    section,
)

PART_BYTES = 512_000
HEADER_BYTES = 2_000  # room for the properties and the links between parts
PROSE = (EventKind.PROMPT, EventKind.REPLY, EventKind.ANSWER, EventKind.TASK, EventKind.NOTICE)
LogsBySession = Mapping[int, Sequence[tuple[str, str]]]  # each day, with the key of its log


def session_drafts(contents: Contents, logs: LogsBySession) -> Iterator[Draft]:
    for sessions in grouped((s.project_id, s) for s in contents.sessions.values()).values():
        padded = [None, *sessions, None]
        for before, session, after in zip(padded, sessions, padded[2:], strict=False):
            folder = join(contents.owner(session).folder, "Sessions")
            title = f"{day_of(session.started_at)} {session.title}"
            name = Name(session_key(session), folder, title, f"s{session.id}")
            own_logs = logs.get(session.id, ())
            yield name, partial(_session_page, contents, session, before, after, own_logs)


def _session_page(
    contents: Contents,
    session: Session,
    before: Session | None,
    after: Session | None,
    logs: Sequence[tuple[str, str]],
    links: Links,
) -> Page:
    owner, summary = contents.owner(session), contents.summaries[session.id]
    facts = contents.said_in[session.id]
    decisions = [fact for fact in facts if fact.kind is Kind.DECISION]
    others = [fact for fact in facts if fact.kind is not Kind.DECISION]
    new = [fact for fact in others if contents.was_learned_in(fact, session)]
    agent, outcome = agent_label(session.host), summary.outcome if summary else ""
    properties = {
        "type": "session",
        "project": links.bare(owner.key),
        "date": day_of(session.started_at),
        "agent": property_text(agent),
        "branch": property_text(session.branch),
        "session_id": property_text(session.native_id),
        "outcome": property_text(outcome),
    }
    branch = f", on {code(session.branch)}" if session.branch else ""
    around = [
        f"All of it: {code(f'memtui show {session.native_id}')}",
        *(f"Raw log: {links.to(key, when)}" for when, key in logs),
        *([f"Before: {links.session(before)}"] if before else []),
        *([f"After: {links.session(after)}"] if after else []),
    ]
    blocks = [
        f"# {escaped(session.title)}",
        f"With {escaped(agent)} in {links.owner(owner)}{branch}, {_span(session)}.",
        section("Goal", escaped(summary.goal if summary else "")),
        section("Outcome", escaped(outcome)),
        list_section("Decisions", map(links.marked, decisions)),
        list_section("Learned", map(links.marked, new)),
        list_section("Said again", (links.marked(fact) for fact in others if fact not in new)),
        list_section("Files changed", map(code, summary.files if summary else ())),
        list_section("See also", around),
    ]
    return Page(properties, blocks)


def _span(session: Session) -> str:
    start, end = clock.local(session.started_at), clock.local(session.ended_at)
    until = f"{end:%H:%M}" if start.date() == end.date() else clock.to_the_minute(session.ended_at)
    return f"{clock.to_the_minute(session.started_at)} to {until}"


@dataclass
class Day:
    folder: str
    date: str
    sessions: list[Session] = field(default_factory=list)

    def name(self, part: int = 1) -> Name:
        title = f"{self.date} part {part}" if part > 1 else self.date
        key = page_key("log", self.folder, self.date, part)
        return Name(key, join(self.folder, "Logs"), title, "log")


class Logs:
    """Composes the raw logs. Events are many, so `known` holds what the last run found out."""

    def __init__(self, store: Store, contents: Contents, known: Mapping[str, Any]) -> None:
        self._store, self._known = store, known
        self.learned: dict[str, Any] = {}
        self.unreadable: dict[int, str] = {}  # why, by session
        rows = store.tuples(
            "SELECT coalesce(parent_id, id), id, subagent, event_count + archived FROM sessions"
        )
        self._families = grouped((main, member) for main, *member in rows)
        days: dict[tuple[str, str], Day] = {}
        self.by_session: dict[int, list[tuple[str, str]]] = {}
        for session in contents.sessions.values():
            folder = contents.owner(session).folder
            own = [days.setdefault((folder, d), Day(folder, d)) for d in self._dates(session)]
            for log in own:
                log.sessions.append(session)
            self.by_session[session.id] = [(log.date, log.name().key) for log in own]
        self.days = [*days.values()]

    def _extent(self, session: Session) -> str:
        zone = clock.iso(session.ended_at)  # another time zone has other days
        return digest(self._families[session.id], zone)

    def _dates(self, session: Session) -> list[str]:
        key, extent = session_key(session), self._extent(session)
        seen, dates = self._known.get(key, ("", []))
        if seen != extent:
            found = {str(day_of(event.at)) for _, event in self._events(session)}
            if session.id in self.unreadable:
                found.update(dates or [str(day_of(session.started_at))])
            dates = sorted(found)
        self.learned[key] = ["" if session.id in self.unreadable else extent, dates]
        return [*dates]

    def _events(self, session: Session) -> list[tuple[bool, Event]]:
        """Each with whether it is a sub-agent's."""
        events = []
        if session.archived:
            path = archive_path(self._store.home, session.host, session.native_id)
            try:
                events = [
                    (bool(e.subagent), Event(0, session.id, e.kind, e.text, e.at, e.source_id))
                    for e in read_archive(path).events
                    if e.kind is not EventKind.TITLE
                ]
            except StoreError as error:
                self.unreadable[session.id] = str(error)
        for member, subagent, _ in self._families[session.id]:
            events += [(bool(subagent), event) for event in list_events(self._store, member)]
        return sorted(events, key=lambda pair: (pair[1].at, pair[0]))

    def signature(self, log: Day, links: Links) -> str:
        return digest(*((self._extent(s), links.session(s)) for s in log.sessions))

    def pages(
        self, log: Day, links: Links, place: Callable[[Name], object]
    ) -> list[tuple[Name, Page]]:
        parts = self._parts(log, links)
        names = [log.name(number) for number in range(1, len(parts) + 1)]
        for name in names[1:]:
            place(name)
        pages = []
        for number, (name, blocks) in enumerate(zip(names, parts, strict=True), 1):
            around = [
                links.to(names[other - 1].key, label)
                for other, label in ((number - 1, "Previous part"), (number + 1, "Next part"))
                if 1 <= other <= len(names)
            ]
            properties = {"type": "log", "date": date.fromisoformat(log.date), "part": number}
            pages.append((name, Page(properties, [f"# {name.title}", " · ".join(around), *blocks])))
        return pages

    def _parts(self, log: Day, links: Links) -> list[list[str]]:
        parts: list[list[str]] = [[]]
        room = PART_BYTES - HEADER_BYTES
        for session in log.sessions:
            heading, is_headed = f"## {links.session(session)}", False
            for block in self._exchanges(session, log.date):
                size = len(block.encode()) + 2
                if parts[-1] and size + len(heading.encode()) > room:
                    parts.append([])
                    room, is_headed = PART_BYTES - HEADER_BYTES, False
                parts[-1] += [block] if is_headed else [heading, block]
                room -= size if is_headed else size + len(heading.encode()) + 2
                is_headed = True
        return parts

    def _exchanges(self, session: Session, when: str) -> Iterator[str]:
        """A prompt with all that answers it. Only one that no part could hold comes in pieces."""
        exchanges: list[list[str]] = [[]]
        for of_subagent, event in self._events(session):
            if str(day_of(event.at)) == when:
                if event.kind is EventKind.PROMPT and exchanges[-1]:
                    exchanges.append([])
                exchanges[-1].append(_entry(session, event, of_subagent))
        if session.id in self.unreadable:
            exchanges[0].insert(0, "*This session's archive can't be read.*")
        for entries in filter(None, exchanges):
            whole = "\n\n".join(entries)
            yield from [whole] if len(whole.encode()) <= PART_BYTES - HEADER_BYTES else entries


def _entry(session: Session, event: Event, of_subagent: bool) -> str:
    speakers = {
        EventKind.PROMPT: "You",
        EventKind.PASTE: "You pasted",
        EventKind.ANSWER: "You answered",
        EventKind.REPLY: agent_label(session.host),
        EventKind.TEST: "Test result",
    }
    label = speakers.get(event.kind, event.kind.capitalize())
    if of_subagent:
        label += ", sub-agent"
    head = f"**{clock.local(event.at):%H:%M} {escaped(label)}**"
    if event.kind is EventKind.EDIT:
        return f"{head} {code(event.text)}"
    has_layout = "```" in event.text or "\n  " in event.text or "\n\t" in event.text
    is_prose = event.kind in PROSE and not has_layout
    return f"{head}\n{quoted(event.text) if is_prose else fenced(event.text)}"
