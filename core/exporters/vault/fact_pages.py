"""A page for each fact, each decision and each open conflict."""

from collections.abc import Iterator
from functools import partial
from posixpath import join

from ... import clock
from ...agents import agent_label
from ...clock import day_of
from ...curate.advice import advise, why_they_clash
from ...model import PASTED, PERSON, Conflict, Fact, Kind, LedgerEntry, Receipt, Status
from ...text.display import plural
from .contents import Contents, conflict_key, conflict_title, fact_key, session_key
from .names import page_key
from .page import (
    Draft,
    Links,
    Name,
    Page,
    callout,
    code,
    doubt,
    escaped,
    list_section,
    property_text,
    quoted,
    section,
)

MOST_RECEIPTS = 20
SHOWN_BY_RECEIPTS = ("learned", "decided", "proposed", "repeated")
DOUBTS = {
    "in the inbox": "No agent is told this until you run `memtui accept {0}`.",
    "not said by you": "An agent or a script said this. `memtui confirm {0}` vouches for it.",
    "old": "Nobody has said this for a long time. If it still holds: `memtui confirm {0}`.",
}


def fact_drafts(contents: Contents) -> Iterator[Draft]:
    for fact in contents.facts.values():
        shelf = "Decisions" if fact.kind is Kind.DECISION else "Facts"
        owner = contents.owner(fact)
        folder, mark = join(owner.folder, shelf), owner.name if owner.project else "global"
        yield Name(fact_key(fact), folder, _gist(fact), mark), partial(_fact_page, contents, fact)
    for conflict in contents.conflicts:
        folder = join(contents.owner(conflict.newer).folder, "Contradictions")
        name = Name(conflict_key(conflict), folder, conflict_title(conflict), f"c{conflict.id}")
        yield name, partial(_conflict_page, contents, conflict)


def _gist(fact: Fact) -> str:
    """A fact's text without its reason, in the middle of which a file's name would end."""
    gist, _, reason = fact.text.partition(" because ")
    return gist if fact.rationale and fact.rationale in reason else fact.text


def _fact_page(contents: Contents, fact: Fact, links: Links) -> Page:
    owner, topic = contents.owner(fact), contents.topic_of[fact.id]
    successor = contents.facts.get(fact.superseded_by or 0)
    properties = {
        "type": "decision" if fact.kind is Kind.DECISION else "fact",
        "id": f"m{fact.id}",
        "statement": property_text(fact.text),
        "kind": str(fact.kind),
        "status": str(fact.status),
        "scope": str(fact.scope),
        "project": links.bare(owner.key) if owner.project else "",
        "topic": links.bare(page_key("topic", topic)),
        "date": day_of(fact.valid_from),
        "confirmed": day_of(fact.confirmed_at),
        "until": day_of(fact.valid_to) if fact.valid_to else "",
        "authority": fact.authority.name.lower(),
        "times_said": fact.occasions,
        "negated": fact.negated or "",
        "pinned": fact.pinned or "",
        "unconfirmed": doubt(fact),
        "reason": property_text(fact.rationale),
        "instead_of": [*map(property_text, fact.alternatives)],
        "superseded_by": links.bare(fact_key(successor)) if successor else "",
        "sessions": [links.bare(session_key(s)) for s in contents.sources(fact)[-MOST_RECEIPTS:]],
        "aliases": [*map(property_text, fact.aliases)],
    }
    where = links.owner(owner) if owner.project else links.to(owner.key, "all your projects")
    overriding = "Here it overrides" if owner.project else "Overridden in its project by"
    what = "fact about the stack" if fact.kind is Kind.STACK else fact.kind
    related = [
        *(f"Replaces {links.fact(other)}" for other in contents.replaced[fact.id]),
        *(f"{overriding}: {links.fact(other)}" for other in contents.overrides[fact.id]),
        *(f"Also said as: {escaped(alias)}" for alias in fact.aliases),
        *(f"Applies to {code(path)}" for path in fact.paths),
    ]
    shown = (*SHOWN_BY_RECEIPTS, "superseded") if successor else SHOWN_BY_RECEIPTS
    history = [e for e in contents.history[fact.id] if e.text and e.action not in shown]
    blocks = [
        f"# {escaped(fact.text)}",
        f"A {what} in {where}. Topic: {links.topic(topic)}.",
        *_warnings(contents, fact, links),
        section("Under", escaped(", ".join(filter(None, (*fact.limited_to, fact.context))))),
        section("Why", escaped(fact.rationale[:1].upper() + fact.rationale[1:])),
        list_section("Instead of", map(escaped, fact.alternatives)),
        section("Outcome", escaped(fact.outcome)),
        section("Receipts", *_receipts(contents, fact, links)),
        list_section("Related", related),
        list_section("History", map(_change, history)),
    ]
    return Page(properties, blocks)


def _warnings(contents: Contents, fact: Fact, links: Links) -> Iterator[str]:
    if fact.status is Status.SUPERSEDED:
        successor = contents.facts.get(fact.superseded_by or 0)
        since = day_of(fact.valid_to or fact.confirmed_at)
        lines = [f"Replaced by {links.fact(successor)}."] if successor else []
        yield callout("failure", f"No longer true, since {since}", *lines)
    for conflict in contents.disputes[fact.id]:
        other = conflict.rival_of(fact)
        both = links.to(conflict_key(conflict), "both sides")
        yield callout("warning", "Disputed", f"It contradicts {links.fact(other)}. See {both}.")
    if why := doubt(fact):
        yield callout("question", f"Unconfirmed: {why}", DOUBTS[why].format(fact.id))


def _receipts(contents: Contents, fact: Fact, links: Links) -> Iterator[str]:
    receipts = contents.receipts[fact.id]
    if (earlier := len(receipts) - MOST_RECEIPTS) > 0:
        yield f"`memtui explain {fact.id}` shows {plural(earlier, 'earlier receipt')} as well."
    for receipt in receipts[-MOST_RECEIPTS:]:
        session = contents.session_of(receipt)
        source = f", in {links.session(session)}" if session else ""
        if receipt.source:
            source += f", from {code(receipt.place)}"
        when = clock.to_the_minute(receipt.at)
        yield f"**{_speaker(receipt)}**, {when}{source}:\n{quoted(receipt.quote)}"


def _speaker(receipt: Receipt) -> str:
    if receipt.source and receipt.speaker != PERSON:
        return "Imported"
    to = f" to {agent_label(receipt.agent)}" if receipt.agent and receipt.speaker == PERSON else ""
    return escaped(_actor(receipt.speaker) + to)


def _actor(name: str) -> str:
    labels = {PERSON: "You", PASTED: "Pasted text", "script": "A script", "memtui": name}
    return labels.get(name) or agent_label(name)


def _change(entry: LedgerEntry) -> str:
    by = "you" if entry.actor == PERSON else _actor(entry.actor)
    undone = ", undone" if entry.undone else ""
    line = f"{day_of(entry.at)}: {escaped(f'{entry.action} by {by}')}{undone}."
    return f"{line} {escaped(entry.rationale)}" if entry.rationale else line


def _conflict_page(contents: Contents, conflict: Conflict, links: Links) -> Page:
    older, newer, advice = conflict.older, conflict.newer, advise(conflict)
    owner = contents.owner(newer)
    properties = {
        "type": "contradiction",
        "project": links.bare(owner.key) if owner.project else "",
        "date": day_of(newer.valid_from),
        "older": links.bare(fact_key(older)),
        "newer": links.bare(fact_key(newer)),
        "suggested": links.bare(fact_key(advice.keep)) if advice.keep else "",
    }
    side = f"Keep {links.fact(advice.keep)}" if advice.keep else "None"
    command = f"memtui resolve {conflict.id}"
    ways = [
        f"Keep the older: `{command} --keep {older.id}`",
        f"Keep the newer: `{command} --keep {newer.id}`",
        f"Both hold: `{command} --both`",
        f"Neither does: `{command} --neither`",
        f"Not a conflict: `{command} --dismiss`",
    ]
    blocks = [
        f"# {escaped(conflict_title(conflict))}",
        f"An open contradiction in {links.owner(owner)}. {escaped(why_they_clash(conflict))}",
        callout("tip", "Suggestion", f"{side}: {advice.because}."),
        section(f"Older, m{older.id}", links.fact(older), *_receipts(contents, older, links)),
        section(f"Newer, m{newer.id}", links.fact(newer), *_receipts(contents, newer, links)),
        list_section("To settle it", ways),
    ]
    return Page(properties, blocks)
