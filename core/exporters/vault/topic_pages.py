"""Topic maps, which list, and syntheses, which follow one topic through a project's sessions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from posixpath import join

from ...clock import day_of
from ...model import Fact, Kind, Session, Status
from ...review.reflect import OTHER
from ...text.display import plural
from .contents import Contents, Owner, grouped
from .fact_pages import conflict_key, conflict_title
from .names import page_key
from .page import Draft, Links, Name, Page, bullets, escaped, section

FEWEST_SESSIONS = 2
ORDER = (Status.CURRENT, Status.DISPUTED, Status.PROPOSED, Status.SUPERSEDED)


@dataclass(frozen=True)
class Synthesis:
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


def find_syntheses(contents: Contents) -> list[Synthesis]:
    found = []
    for topic, facts in contents.topics:
        for owner, own in _by_owner(contents, facts):
            sessions = {session.id: session for fact in own for session in contents.sources(fact)}
            if topic != OTHER and len(sessions) >= FEWEST_SESSIONS:
                in_order = sorted(sessions.values(), key=lambda session: session.started_at)
                found.append(Synthesis(owner, topic, own, in_order))
    return found


def topic_drafts(contents: Contents, syntheses: Sequence[Synthesis]) -> Iterator[Draft]:
    by_topic = grouped((synthesis.topic, synthesis) for synthesis in syntheses)
    for topic, facts in contents.topics:
        name = Name(page_key("topic", topic), "Topics", topic, "topic")
        yield name, partial(_map_page, contents, topic, facts, by_topic[topic])
    for synthesis in syntheses:
        folder = join(synthesis.owner.folder, "Synthesis")
        name = Name(synthesis.key, folder, synthesis.title, "synthesis")
        yield name, partial(_synthesis_page, contents, synthesis)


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
        blocks.append(
            section(
                escaped(owner.name) if owner.project else "All projects",
                bullets(map(links.marked, in_force_first)),
                *story,
            )
        )
    return Page({"type": "topic", "facts": len(facts)}, blocks)


def _synthesis_page(contents: Contents, synthesis: Synthesis, links: Links) -> Page:
    owner, facts, sessions = synthesis.owner, synthesis.facts, synthesis.sessions
    first, last = day_of(sessions[0].started_at), day_of(sessions[-1].started_at)
    conflicts = {c.id: c for fact in facts for c in contents.disputes[fact.id]}.values()
    still_open = [
        *(
            f"{links.to(conflict_key(c), conflict_title(c))}: {links.fact(c.older)},"
            f" or {links.fact(c.newer)}?"
            for c in conflicts
        ),
        *(links.marked(fact) for fact in facts if fact.status is Status.PROPOSED),
    ]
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
    return Page(
        properties,
        [
            f"# {escaped(synthesis.title)}",
            f"What {plural(len(sessions), 'session')} in {links.owner(owner)} said about"
            f" {links.topic(synthesis.topic)}, from {first} to {last}.",
            section(
                "Where it stands",
                bullets(links.marked(fact) for fact in facts if fact.status is Status.CURRENT),
            ),
            section("Still open", bullets(still_open)),
            section("What changed", bullets(changes)),
            section("How it came about", *(_step(contents, synthesis, s, links) for s in sessions)),
        ],
    )


def _step(contents: Contents, synthesis: Synthesis, session: Session, links: Links) -> str:
    lines = []
    for fact in contents.said_in[session.id]:
        if (contents.topic_of[fact.id], contents.owner(fact)) == (synthesis.topic, synthesis.owner):
            lines.append(f"{_part_played(contents, fact, session)}: {links.fact(fact)}")
    return f"**{day_of(session.started_at)}**, {links.session(session)}\n{bullets(lines)}"


def _part_played(contents: Contents, fact: Fact, session: Session) -> str:
    if contents.session_of(contents.receipts[fact.id][0]) != session:
        return "Said again"
    if contents.replaced[fact.id]:
        return "Changed"
    if any(conflict.newer.id == fact.id for conflict in contents.disputes[fact.id]):
        return "Said otherwise"
    if fact.status is Status.PROPOSED:
        return "Proposed"
    return "Decided" if fact.kind is Kind.DECISION else "Learned"
