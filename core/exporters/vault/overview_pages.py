"""The index, a profile of the person and of each project, and the Bases views."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ...clock import day_of
from ...model import Conflict, Fact, Kind, Session, Status
from ...text.display import plural
from ...text.markdown import KEY_PROPERTY
from .contents import Contents, Owner, fact_key, grouped
from .fact_pages import conflict_key, conflict_title
from .names import page_key
from .page import (
    Draft,
    Links,
    Name,
    Page,
    bullets,
    code,
    doubt,
    escaped,
    property_text,
    section,
)
from .topic_pages import Synthesis

INDEX = page_key("index")
LATEST = 8
MOST_TOPICS = 25
HEADINGS = {
    Kind.STACK: "Stack",
    Kind.RULE: "Rules",
    Kind.CONVENTION: "Conventions",
    Kind.PREFERENCE: "Preferences",
    Kind.DECISION: "Decisions",
    Kind.LESSON: "Lessons",
}
ABOUT = (
    "memtui writes these pages. Add to them or change them as you like: your lines stay when a page"
    " is updated. Agents aren't told what you write here. To change what they know, use `memtui`."
)


@dataclass(frozen=True)
class Table:
    """A Bases view, which Obsidian fills from the pages' properties."""

    about: str
    condition: str
    columns: str
    group_by: str


VIEWS = {
    "Timeline": Table(
        "sessions, decisions and facts, the newest first",
        'note.type == "session" || note.type == "decision" || note.type == "fact"',
        "date type project status outcome",
        "project",
    ),
    "Decisions": Table(
        "what was chosen, why, and instead of what",
        'note.type == "decision"',
        "date project reason instead_of status superseded_by",
        "project",
    ),
    "Contradictions": Table(
        "facts that can't both hold",
        'note.type == "contradiction"',
        "date project older newer suggested",
        "project",
    ),
    "Unconfirmed": Table(
        "facts that are in the inbox, old, or not said by you",
        'file.hasProperty("unconfirmed")',
        "unconfirmed project kind date confirmed id",
        "unconfirmed",
    ),
}


def overview_drafts(contents: Contents, syntheses: Sequence[Synthesis]) -> Iterator[Draft]:
    yield Name(INDEX, "", "Index", "memtui"), partial(_index_page, contents, syntheses)
    for owner in (contents.person, *contents.projects.values()):
        name = Name(owner.key, owner.folder or "Profiles", owner.name, "profile")
        own = [synthesis for synthesis in syntheses if synthesis.owner == owner]
        yield name, partial(_profile_page, contents, owner, own)


def _index_page(contents: Contents, syntheses: Sequence[Synthesis], links: Links) -> Page:
    facts, sessions = [*contents.facts.values()], [*contents.sessions.values()]
    fact_counts = Counter(contents.owner(fact) for fact in facts if fact.in_force)
    session_counts = Counter(map(contents.owner, sessions))
    profiles = [
        f"{links.to(contents.person.key, 'You')}: {plural(fact_counts[contents.person], 'fact')}"
        " for all your projects",
        *(
            f"{links.owner(owner)}: {plural(fact_counts[owner], 'fact')},"
            f" {plural(session_counts[owner], 'session')}"
            for owner in sorted(contents.projects.values(), key=lambda owner: owner.name)
        ),
    ]
    waiting = [
        f"{_dispute(conflict, links)} ({links.owner(contents.owner(conflict.newer))})"
        for conflict in contents.conflicts[:LATEST]
    ]
    if (more := len(contents.conflicts) - LATEST) > 0:
        waiting.append(links.to(view_key("Contradictions"), plural(more, "more contradiction")))
    if unconfirmed := sum(bool(doubt(fact)) for fact in facts):
        waiting.append(links.to(view_key("Unconfirmed"), plural(unconfirmed, "unconfirmed fact")))
    topics = contents.topics[:MOST_TOPICS]  # the largest; each fact links to its own
    decisions = [fact for fact in contents.decisions if fact.in_force][: -LATEST - 1 : -1]
    return Page(
        {"type": "index"},
        [
            "# Memory",
            f"{plural(fact_counts.total(), 'fact')} in force, from"
            f" {plural(len(sessions), 'session')} in {plural(len(contents.projects), 'project')}.",
            section("Profiles", bullets(profiles)),
            section("Waiting for you", bullets(waiting)),
            section(
                "Latest decisions",
                bullets(
                    f"{day_of(f.valid_from)}, {links.owner(contents.owner(f))}: {links.marked(f)}"
                    for f in decisions
                ),
            ),
            section(
                "Latest sessions",
                bullets(
                    f"{day_of(s.started_at)}, {links.owner(contents.owner(s))}: {links.session(s)}"
                    for s in sessions[: -LATEST - 1 : -1]
                ),
            ),
            section("Topics", bullets(f"{links.topic(t)} ({len(of)})" for t, of in topics)),
            section(
                "Across sessions",
                bullets(
                    synthesis.line(links)
                    for synthesis in sorted(syntheses, key=lambda s: -len(s.sessions))[:LATEST]
                ),
            ),
            section(
                "Views",
                bullets(
                    f"{links.to(view_key(name), name)}: {v.about}" for name, v in VIEWS.items()
                ),
            ),
            section("About this folder", ABOUT),
        ],
    )


def _dispute(conflict: Conflict, links: Links) -> str:
    sides = f"“{escaped(conflict.older.text)}” or “{escaped(conflict.newer.text)}”?"
    return f"{links.to(conflict_key(conflict), conflict_title(conflict))}: {sides}"


def _profile_page(
    contents: Contents, owner: Owner, syntheses: list[Synthesis], links: Links
) -> Page:
    facts = [fact for fact in contents.facts.values() if contents.owner(fact) == owner]
    sessions = [s for s in contents.sessions.values() if contents.owner(s) == owner][::-1]
    conflicts = [c for c in contents.conflicts if contents.owner(c.newer) == owner]
    in_force = sorted((fact for fact in facts if fact.in_force), key=lambda fact: not fact.pinned)
    inbox = [fact for fact in facts if fact.status is Status.PROPOSED]
    ended = [fact for fact in facts if fact.status is Status.SUPERSEDED]
    about = "What holds in all your projects."
    if owner.project:
        about = (
            f"What agents know about {code(owner.project.path)}. What holds in"
            f" {links.to(contents.person.key, 'all your projects')} holds here too."
        )
    months = grouped((f"{day_of(session.started_at):%Y-%m}", session) for session in sessions)
    return Page(
        {"type": "profile", "folder": property_text(owner.project.path) if owner.project else ""},
        [
            f"# {escaped(owner.name)}",
            f"{about} Back to the {links.to(INDEX, 'index')}.",
            section("Contradictions", bullets(_dispute(c, links) for c in conflicts)),
            *(
                section(heading, bullets(links.marked(f) for f in in_force if f.kind is kind))
                for kind, heading in HEADINGS.items()
            ),
            section("Said in several projects", "" if owner.project else _habits(contents, links)),
            section("In the inbox", bullets(map(links.fact, inbox))),
            section("No longer true", bullets(map(links.marked, ended))),
            section("Across sessions", bullets(synthesis.line(links) for synthesis in syntheses)),
            section("Files that keep changing", _busy_files(contents, sessions)),
            section(
                "Sessions",
                *(
                    section(
                        month,
                        bullets(f"{day_of(s.started_at)}: {links.session(s)}" for s in own),
                        level=3,
                    )
                    for month, own in months.items()
                ),
            ),
        ],
    )


def _habits(contents: Contents, links: Links) -> str:
    def line(same: list[Fact]) -> str:
        places = (links.to(fact_key(fact), contents.owner(fact).name) for fact in same)
        return f"{escaped(same[0].text)}: {', '.join(places)}"

    facts = (
        fact for fact in contents.facts.values() if fact.in_force and contents.owner(fact).project
    )
    wordings = grouped((fact.text.casefold().rstrip("."), fact) for fact in facts)
    return bullets(
        line(same) for same in wordings.values() if len({f.project_id for f in same}) > 1
    )


def _busy_files(contents: Contents, sessions: Sequence[Session]) -> str:
    summaries = filter(None, (contents.summaries[session.id] for session in sessions))
    counts = Counter(name for summary in summaries for name in summary.files)
    return bullets(f"{code(name)}: {n} sessions" for name, n in counts.most_common(LATEST) if n > 1)


def view_key(name: str) -> str:
    return page_key("view", name)


def view_drafts() -> Iterator[Draft]:
    for name in VIEWS:
        yield Name(view_key(name), "Views", name, "memtui", ".base"), partial(_base, name)


def _base(name: str, links: Links) -> Page:
    table, columns = VIEWS[name], VIEWS[name].columns.split()
    ours = [f'file.hasProperty("{KEY_PROPERTY}")']
    if links.prefix:  # the same vault may hold another export
        ours.append(f"file.inFolder({json.dumps(links.prefix, ensure_ascii=False)})")
    view = {
        "type": "table",
        "name": name,
        "order": ["file.name", *(f"note.{column}" for column in columns)],
        "sort": [{"property": "note.date", "direction": "DESC"}],
    }
    grouping = {"property": f"note.{table.group_by}", "direction": "ASC"}
    headings = {column: column.replace("_", " ").capitalize() for column in columns}
    return Page(
        {
            "filters": {"and": [*ours, table.condition]},
            "properties": {f"note.{c}": {"displayName": text} for c, text in headings.items()},
            "views": [view, {**view, "name": "Grouped", "groupBy": grouping}],
        }
    )
