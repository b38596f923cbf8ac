"""The pages that gather facts: the index, profiles, topic maps, syntheses and Bases views."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from posixpath import join

from ...clock import day_of
from ...model import Conflict, Fact, Kind, Session, Status
from ...review.reflect import OTHER
from ...text.display import plural
from ...text.markdown import KEY_PROPERTY
from .contents import Contents, Owner, fact_key, grouped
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
    list_section,
    property_text,
    section,
)

INDEX = page_key("index")
LATEST = 8
MOST_TOPICS = 25
FEWEST_SESSIONS = 2  # for a synthesis
ORDER = (Status.CURRENT, Status.DISPUTED, Status.PROPOSED, Status.SUPERSEDED)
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


@dataclass(frozen=True)
class Synthesis:
    """One topic, followed through a project's sessions."""

    owner: Owner
    topic: str
    facts: list[Fact]
    sessions: list[Session]

    @property
    def key(self) -> str:
        return page_key("synthesis", self.owner.key, self.topic)

    @property
    def title(self) -> str:
        return f"{self.topic} in {self.owner.name if self.owner.project else 'all projects'}"

    def line(self, links: Links) -> str:
        return f"{links.to(self.key, self.title)}, over {plural(len(self.sessions), 'session')}"


def overview_drafts(contents: Contents) -> Iterator[Draft]:
    syntheses = _find_syntheses(contents)
    by_topic = grouped((synthesis.topic, synthesis) for synthesis in syntheses)
    for topic, facts in contents.topics:
        name = Name(page_key("topic", topic), "Topics", topic, "topic")
        yield name, partial(_map_page, contents, topic, facts, by_topic[topic])
    for synthesis in syntheses:
        folder = join(synthesis.owner.folder, "Synthesis")
        name = Name(synthesis.key, folder, synthesis.title, "synthesis")
        yield name, partial(_synthesis_page, contents, synthesis)
    for view in VIEWS:
        yield Name(_view_key(view), "Views", view, "memtui", ".base"), partial(_base, view)
    yield Name(INDEX, "", "Index", "memtui"), partial(_index_page, contents, syntheses)
    for owner in (contents.person, *contents.projects.values()):
        name = Name(owner.key, owner.folder or "Profiles", owner.name, "profile")
        own = [synthesis for synthesis in syntheses if synthesis.owner == owner]
        yield name, partial(_profile_page, contents, owner, own)


def _index_page(contents: Contents, syntheses: Sequence[Synthesis], links: Links) -> Page:
    def dated(thing: Fact | Session, at: float, link: str) -> str:
        return f"{day_of(at)}, {links.owner(contents.owner(thing))}: {link}"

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
        waiting.append(links.to(_view_key("Contradictions"), plural(more, "more contradiction")))
    if unconfirmed := sum(bool(doubt(fact)) for fact in facts):
        waiting.append(links.to(_view_key("Unconfirmed"), plural(unconfirmed, "unconfirmed fact")))
    topics = contents.topics[:MOST_TOPICS]  # the largest; each fact links to its own
    decisions = [f for f in facts[::-1] if f.kind is Kind.DECISION and f.in_force][:LATEST]
    longest = sorted(syntheses, key=lambda synthesis: -len(synthesis.sessions))[:LATEST]
    decided = [dated(fact, fact.valid_from, links.marked(fact)) for fact in decisions]
    worked = [dated(s, s.started_at, links.session(s)) for s in sessions[::-1][:LATEST]]
    views = [f"{links.to(_view_key(name), name)}: {table.about}" for name, table in VIEWS.items()]
    blocks = [
        "# Memory",
        f"{plural(fact_counts.total(), 'fact')} in force, from"
        f" {plural(len(sessions), 'session')} in {plural(len(contents.projects), 'project')}.",
        list_section("Profiles", profiles),
        list_section("Waiting for you", waiting),
        list_section("Latest decisions", decided),
        list_section("Latest sessions", worked),
        list_section("Topics", (f"{links.topic(topic)} ({len(own)})" for topic, own in topics)),
        list_section("Across sessions", (synthesis.line(links) for synthesis in longest)),
        list_section("Views", views),
        section("About this folder", ABOUT),
    ]
    return Page({"type": "index"}, blocks)


def _dispute(conflict: Conflict, links: Links) -> str:
    sides = f"“{escaped(conflict.older.text)}” or “{escaped(conflict.newer.text)}”?"
    return f"{links.conflict(conflict)}: {sides}"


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
    days = ((day_of(session.started_at), links.session(session)) for session in sessions)
    months = grouped((f"{day:%Y-%m}", f"{day}: {link}") for day, link in days)
    blocks = [
        f"# {escaped(owner.name)}",
        f"{about} Back to the {links.to(INDEX, 'index')}.",
        list_section("Contradictions", (_dispute(conflict, links) for conflict in conflicts)),
        *(
            list_section(heading, (links.marked(fact) for fact in in_force if fact.kind is kind))
            for kind, heading in HEADINGS.items()
        ),
        list_section("Said in several projects", () if owner.project else _habits(contents, links)),
        list_section("In the inbox", map(links.fact, inbox)),
        list_section("No longer true", map(links.marked, ended)),
        list_section("Across sessions", (synthesis.line(links) for synthesis in syntheses)),
        list_section("Files that keep changing", _busy_files(contents, sessions)),
        section("Sessions", *(list_section(month, own, level=3) for month, own in months.items())),
    ]
    folder = property_text(owner.project.path) if owner.project else ""
    return Page({"type": "profile", "folder": folder}, blocks)


def _habits(contents: Contents, links: Links) -> Iterator[str]:
    facts = (f for f in contents.facts.values() if f.in_force and contents.owner(f).project)
    for same in grouped((fact.text.casefold().rstrip("."), fact) for fact in facts).values():
        if len({fact.project_id for fact in same}) > 1:
            places = (links.to(fact_key(fact), contents.owner(fact).name) for fact in same)
            yield f"{escaped(same[0].text)}: {', '.join(places)}"


def _busy_files(contents: Contents, sessions: Sequence[Session]) -> list[str]:
    summaries = filter(None, (contents.summaries[session.id] for session in sessions))
    counts = Counter(name for summary in summaries for name in summary.files)
    return [f"{code(name)}: {n} sessions" for name, n in counts.most_common(LATEST) if n > 1]


def _find_syntheses(contents: Contents) -> list[Synthesis]:
    found = []
    for topic, facts in contents.topics:
        for owner, own in _by_owner(contents, facts):
            sessions = {session.id: session for fact in own for session in contents.sources(fact)}
            if topic != OTHER and len(sessions) >= FEWEST_SESSIONS:
                in_order = sorted(sessions.values(), key=lambda session: session.started_at)
                found.append(Synthesis(owner, topic, own, in_order))
    return found


def _by_owner(contents: Contents, facts: Sequence[Fact]) -> list[tuple[Owner, list[Fact]]]:
    groups = grouped((contents.owner(fact), fact) for fact in facts)
    return sorted(groups.items(), key=lambda group: (bool(group[0].project), group[0].name))


def _map_page(
    contents: Contents, topic: str, facts: list[Fact], syntheses: list[Synthesis], links: Links
) -> Page:
    blocks = [f"# {escaped(topic)}", f"A map of {plural(len(facts), 'fact')}, by project."]
    for owner, own in _by_owner(contents, facts):
        in_force_first = sorted(own, key=lambda fact: ORDER.index(fact.status))
        story = [f"How it came about: {s.line(links)}." for s in syntheses if s.owner == owner]
        heading = escaped(owner.name) if owner.project else "All projects"
        blocks.append(section(heading, bullets(map(links.marked, in_force_first)), *story))
    return Page({"type": "topic", "facts": len(facts)}, blocks)


def _synthesis_page(contents: Contents, synthesis: Synthesis, links: Links) -> Page:
    owner, facts, sessions = synthesis.owner, synthesis.facts, synthesis.sessions
    first, last = day_of(sessions[0].started_at), day_of(sessions[-1].started_at)
    conflicts = {c.id: c for fact in facts for c in contents.disputes[fact.id]}.values()
    holding = [links.marked(fact) for fact in facts if fact.status is Status.CURRENT]
    disputed = [
        f"{links.conflict(c)}: {links.fact(c.older)}, or {links.fact(c.newer)}?" for c in conflicts
    ]
    proposed = [links.marked(fact) for fact in facts if fact.status is Status.PROPOSED]
    changes = [
        f"{day_of(fact.valid_to)}: {links.fact(fact)} → {links.fact(successor)}"
        for fact in facts
        if fact.valid_to and (successor := contents.facts.get(fact.superseded_by or 0))
    ]
    properties = {
        "type": "synthesis",
        "project": links.bare(owner.key) if owner.project else "",
        "topic": links.bare(page_key("topic", synthesis.topic)),
        "date": first,
        "until": last,
    }
    blocks = [
        f"# {escaped(synthesis.title)}",
        f"What {plural(len(sessions), 'session')} in {links.owner(owner)} said about"
        f" {links.topic(synthesis.topic)}, from {first} to {last}.",
        list_section("Where it stands", holding),
        list_section("Still open", disputed + proposed),
        list_section("What changed", changes),
        section("How it came about", *(_step(contents, synthesis, s, links) for s in sessions)),
    ]
    return Page(properties, blocks)


def _step(contents: Contents, synthesis: Synthesis, session: Session, links: Links) -> str:
    lines = []
    for fact in contents.said_in[session.id]:
        if (contents.topic_of[fact.id], contents.owner(fact)) == (synthesis.topic, synthesis.owner):
            lines.append(f"{_part_played(contents, fact, session)}: {links.fact(fact)}")
    return f"**{day_of(session.started_at)}**, {links.session(session)}\n{bullets(lines)}"


def _part_played(contents: Contents, fact: Fact, session: Session) -> str:
    if not contents.was_learned_in(fact, session):
        return "Said again"
    if contents.replaced[fact.id]:
        return "Changed"
    if any(conflict.newer.id == fact.id for conflict in contents.disputes[fact.id]):
        return "Said otherwise"
    if fact.status is Status.PROPOSED:
        return "Proposed"
    return "Decided" if fact.kind is Kind.DECISION else "Learned"


def _view_key(name: str) -> str:
    return page_key("view", name)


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
    settings = {
        "filters": {"and": [*ours, table.condition]},
        "properties": {f"note.{c}": {"displayName": text} for c, text in headings.items()},
        "views": [view, {**view, "name": "Grouped", "groupBy": grouping}],
    }
    return Page(settings)
