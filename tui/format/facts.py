"""A fact in words: how it stands to other facts, to sessions and to code, and why it matched."""

from typing import TYPE_CHECKING

from ...core.agents import agent_label
from ...core.api.facts import PATHS, Explanation, Link, Reached
from ...core.api.sessions import Telling
from ...core.model import Fact, Scope, Status
from ...core.text.display import one_line, plural
from . import words

if TYPE_CHECKING:
    from ...core.api.facts import Kept
    from ...core.api.search import Why

WAYS = {"brief": "in the brief", "recall": "at a prompt", "mcp": "through MCP"}
LISTED_MEANS = (
    "Listed: it is compared with your facts, but memtui tells no agent until you accept it."
)
LEAST_SHOWN = 0.005  # of a match's score


def linked_facts(about: Explanation) -> list[tuple[str, Fact]]:
    """Returns each fact that stands in some way to this one, after a label that says how."""
    fact = about.fact
    override = "Overrides, here" if fact.scope is Scope.PROJECT else "Overridden in a project by"
    groups = {
        "Conflicts with": about.rivals,
        "Merged into" if fact.merged else "Replaced by": [*filter(None, [about.replaced_by])],
        "Replaces": [other for other in about.replaces if not other.merged],
        "Merged with": [other for other in about.replaces if other.merged and not other.listed],
        override: about.overrides if fact.in_force else [],
    }
    return [(label, other) for label, others in groups.items() for other in others]


def place_rows(fact: Fact) -> list[tuple[str, str]]:
    """Returns a row for each line of a followed file that says a fact."""
    return [("In", words.place(fact, where)) for where in fact.places]


def reach_of(about: Explanation) -> str:
    cited = about.fact.times_cited or "none"
    return f"Told to {plural(about.times_told, 'session')}, cited in {cited}."


def way_told(telling: Telling) -> str:
    return WAYS.get(telling.via, telling.via)


def about_reach(reach: Reached) -> tuple[str, str, str]:
    """Returns "told" or "cited", the session's title, and how and when."""
    telling = reach.telling
    how = [agent_label(telling.host), way_told(telling), words.day(telling.at)]
    verb = "told" if telling.cited_at is None else "cited"
    return verb, reach.title or "A session that wasn't captured", " · ".join(how)


def link_row(link: Link) -> tuple[str, str]:
    """Returns a label for a link to the code, and what follows it."""
    if link.gone_at and link.was_never_seen:
        return "Missing", f"{link.kind} {link.name} (noticed {words.day(link.gone_at)})"
    if link.gone_at:
        was = f", last in {link.path}" if link.path != link.name else ""
        return "Gone", f"{link.kind} {link.name}{was} (noticed {words.day(link.gone_at)})"
    if link.renamed:
        return "Renamed", f"{link.name} is now {link.path}"
    found = link.path if link.kind in PATHS else f"{link.name}, {link.place}"
    return link.kind.capitalize(), found


def link_rows(fact: Fact, links: list[Link]) -> list[tuple[str, str]]:
    """Returns a row for each link, or none for a retired fact, whose links aren't kept up."""
    is_kept = fact.in_force or fact.status == "proposed"
    return [*dict.fromkeys(map(link_row, links))] if is_kept else []


def why_rows(why: "Why") -> dict[str, list[tuple[str, float]]]:
    """Returns the parts of a match's score, the largest first."""
    groups = {"words": why.terms, "bonuses": why.bonuses}
    return {
        title: sorted(shown, key=lambda part: -part[1])
        for title, parts in groups.items()
        if (shown := [(name, part) for name, part in parts.items() if part >= LEAST_SHOWN])
    }


def why_line(why: "Why") -> str:
    rows = (
        f"{title}: {' + '.join(f'{name} {part:.2f}' for name, part in parts)}"
        for title, parts in why_rows(why).items()
    )
    return " · ".join((f"score {why.score:.2f}", *rows))


def outcome(verb: str, facts: list[Fact]) -> str:
    """Returns what to say after a change to facts."""
    what = one_line(facts[0].text, 60) if len(facts) == 1 else plural(len(facts), "fact")
    if any(fact.status is Status.DISPUTED for fact in facts):
        return f"{verb}: {what}\nThere is a conflict to settle: press 2."
    return f"{verb}: {what}"


def way_kept(kept: "Kept") -> str:
    return (
        "Already known" if kept.known else "Kept, and out of the inbox" if kept.settled else "Kept"
    )
