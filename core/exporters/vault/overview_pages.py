"""The ways in: the index, and a profile of the person and of each project."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from ...model import Conflict, Fact, Kind, Session, Status
from ...text.display import plural
from .bases import VIEWS, view_key
from .contents import Memory, Owner, fact_key, grouped
from .fact_pages import conflict_key, conflict_title
from .markup import code, escaped, property_text
from .names import page_key
from .page import Draft, Links, Name, Page, bullets, day, doubt, section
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


def overview_drafts(memory: Memory, syntheses: Sequence[Synthesis]) -> Iterator[Draft]:
    yield Name(INDEX, "", "Index", "memtui"), partial(_index_page, memory, syntheses)
    for owner in (memory.person, *memory.projects.values()):
        name = Name(owner.key, owner.folder or "Profiles", owner.name, "profile")
        own = [synthesis for synthesis in syntheses if synthesis.owner == owner]
        yield name, partial(_profile_page, memory, owner, own)


def _index_page(memory: Memory, syntheses: Sequence[Synthesis], links: Links) -> Page:
    facts, sessions = [*memory.facts.values()], [*memory.sessions.values()]
    fact_counts = Counter(memory.owner(fact) for fact in facts if fact.in_force)
    session_counts = Counter(map(memory.owner, sessions))
    profiles = [
        f"{links.to(memory.person.key, 'You')}: {plural(fact_counts[memory.person], 'fact')}"
        " for all your projects",
        *(
            f"{links.owner(owner)}: {plural(fact_counts[owner], 'fact')},"
            f" {plural(session_counts[owner], 'session')}"
            for owner in sorted(memory.projects.values(), key=lambda owner: owner.name)
        ),
    ]
    waiting = [
        f"{_dispute(conflict, links)} ({links.owner(memory.owner(conflict.newer))})"
        for conflict in memory.conflicts[:LATEST]
    ]
    if (more := len(memory.conflicts) - LATEST) > 0:
        waiting.append(links.to(view_key("Contradictions"), plural(more, "more contradiction")))
    if unconfirmed := sum(bool(doubt(fact)) for fact in facts):
        waiting.append(links.to(view_key("Unconfirmed"), plural(unconfirmed, "unconfirmed fact")))
    topics = memory.topics[:MOST_TOPICS]  # the largest; each fact links to its own
    decisions = [fact for fact in memory.decisions if fact.in_force][: -LATEST - 1 : -1]
    return Page(
        {"type": "index"},
        [
            "# Memory",
            f"{plural(fact_counts.total(), 'fact')} in force, from"
            f" {plural(len(sessions), 'session')} in {plural(len(memory.projects), 'project')}.",
            section("Profiles", bullets(profiles)),
            section("Waiting for you", bullets(waiting)),
            section(
                "Latest decisions",
                bullets(
                    f"{day(f.valid_from)}, {links.owner(memory.owner(f))}: {links.marked(f)}"
                    for f in decisions
                ),
            ),
            section(
                "Latest sessions",
                bullets(
                    f"{day(s.started_at)}, {links.owner(memory.owner(s))}: {links.session(s)}"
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


def _profile_page(memory: Memory, owner: Owner, syntheses: list[Synthesis], links: Links) -> Page:
    facts = [fact for fact in memory.facts.values() if memory.owner(fact) == owner]
    sessions = [s for s in memory.sessions.values() if memory.owner(s) == owner][::-1]
    conflicts = [c for c in memory.conflicts if memory.owner(c.newer) == owner]
    in_force = sorted((fact for fact in facts if fact.in_force), key=lambda fact: not fact.pinned)
    inbox = [fact for fact in facts if fact.status is Status.PROPOSED]
    ended = [fact for fact in facts if fact.status is Status.SUPERSEDED]
    about = "What holds in all your projects."
    if owner.project:
        about = (
            f"What agents know about {code(owner.project.path)}. What holds in"
            f" {links.to(memory.person.key, 'all your projects')} holds here too."
        )
    months = grouped((f"{day(session.started_at):%Y-%m}", session) for session in sessions)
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
            section("Said in several projects", "" if owner.project else _habits(memory, links)),
            section("In the inbox", bullets(map(links.fact, inbox))),
            section("No longer true", bullets(map(links.marked, ended))),
            section("Across sessions", bullets(synthesis.line(links) for synthesis in syntheses)),
            section("Files that keep changing", _busy_files(memory, sessions)),
            section(
                "Sessions",
                *(
                    section(
                        month,
                        bullets(f"{day(s.started_at)}: {links.session(s)}" for s in own),
                        level=3,
                    )
                    for month, own in months.items()
                ),
            ),
        ],
    )


def _habits(memory: Memory, links: Links) -> str:
    def line(same: list[Fact]) -> str:
        places = (links.to(fact_key(fact), memory.owner(fact).name) for fact in same)
        return f"{escaped(same[0].text)}: {', '.join(places)}"

    facts = (fact for fact in memory.facts.values() if fact.in_force and memory.owner(fact).project)
    wordings = grouped((fact.text.casefold().rstrip("."), fact) for fact in facts)
    return bullets(
        line(same) for same in wordings.values() if len({f.project_id for f in same}) > 1
    )


def _busy_files(memory: Memory, sessions: Sequence[Session]) -> str:
    summaries = filter(None, (memory.summaries[session.id] for session in sessions))
    counts = Counter(name for summary in summaries for name in summary.files)
    return bullets(f"{code(name)}: {n} sessions" for name, n in counts.most_common(LATEST) if n > 1)
