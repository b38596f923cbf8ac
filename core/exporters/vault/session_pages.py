"""A summary page for each session."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from posixpath import join

from ... import clock
from ...model import Kind, Session
from ...transcripts.labels import agent_label
from .contents import Memory, grouped, session_key
from .markup import code, escaped, property_text
from .page import Draft, Links, Name, Page, bullets, day, section

LogsBySession = Mapping[int, Sequence[tuple[str, str]]]  # each day, with the key of its log


def session_drafts(memory: Memory, logs: LogsBySession) -> Iterator[Draft]:
    for sessions in grouped((s.project_id, s) for s in memory.sessions.values()).values():
        padded = [None, *sessions, None]
        for before, session, after in zip(padded, sessions, padded[2:], strict=False):
            folder = join(memory.owner(session).folder, "Sessions")
            title = f"{day(session.started_at)} {session.title}"
            yield (
                Name(session_key(session), folder, title, f"s{session.id}"),
                partial(_session_page, memory, session, before, after, logs.get(session.id, ())),
            )


def _session_page(
    memory: Memory,
    session: Session,
    before: Session | None,
    after: Session | None,
    logs: Sequence[tuple[str, str]],
    links: Links,
) -> Page:
    owner, summary = memory.owner(session), memory.summaries[session.id]
    goal, outcome, files = (
        (summary.goal, summary.outcome, summary.files) if summary else ("", "", ())
    )
    facts = memory.said_in[session.id]
    decisions = [fact for fact in facts if fact.kind is Kind.DECISION]
    others = [fact for fact in facts if fact.kind is not Kind.DECISION]
    new = {fact.id for fact in others if memory.session_of(memory.receipts[fact.id][0]) == session}
    properties = {
        "type": "session",
        "project": links.bare(owner.key),
        "date": day(session.started_at),
        "agent": property_text(agent_label(session.host)),
        "branch": property_text(session.branch),
        "session_id": property_text(session.native_id),
        "outcome": property_text(outcome),
    }
    branch = f", on {code(session.branch)}" * bool(session.branch)
    around = [
        f"All of it: {code(f'memtui show {session.native_id}')}",
        *(f"Raw log: {links.to(key, when)}" for when, key in logs),
        *([f"Before: {links.session(before)}"] if before else []),
        *([f"After: {links.session(after)}"] if after else []),
    ]
    return Page(
        properties,
        [
            f"# {escaped(session.title)}",
            f"With {escaped(agent_label(session.host))} in {links.owner(owner)}{branch},"
            f" {_span(session)}.",
            section("Goal", escaped(goal)),
            section("Outcome", escaped(outcome)),
            section("Decisions", bullets(map(links.marked, decisions))),
            section("Learned", bullets(links.marked(f) for f in others if f.id in new)),
            section("Said again", bullets(links.marked(f) for f in others if f.id not in new)),
            section("Files changed", bullets(map(code, files))),
            section("See also", bullets(around)),
        ],
    )


def _span(session: Session) -> str:
    start, end = clock.local(session.started_at), clock.local(session.ended_at)
    until = f"{end:%H:%M}" if start.date() == end.date() else f"{end:%Y-%m-%d %H:%M}"
    return f"{start:%Y-%m-%d %H:%M} to {until}"
