"""The commands that put memory beside the repository: `verify` and `about`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...core.api import Memory
from ...core.api.facts import Link
from ...core.model import Fact
from ...core.text.display import plural
from ..format import words
from ..format.facts import link_row
from ..format.repository import fact_groups
from . import json_output
from .context import opened
from .display import aside, say
from .sessions import print_sessions

if TYPE_CHECKING:
    from ...core.api.repository import Verification


def verify(options: Namespace) -> None:
    with opened(options) as memory:
        found = memory.repository.verify()
        if options.json:
            json_output.emit([json_output.verification(memory, one) for one in found])
            return
        for one in found:
            _print_verification(memory, one)
        if any(one.stale for one in found):
            say(("\nSettle a stale fact: memtui confirm ID (or edit, reject)", "dim"))
        if any(one.stack.contradicted for one in found):
            say(("\nSettle a contradicted fact: memtui conflicts", "dim"))


def _print_verification(memory: Memory, one: Verification) -> None:
    if not one.has_checkout:
        say((one.project.name, "bold"), f": no checkout at {one.project.path}; left as it is.")
        return
    groups = fact_groups(one)
    tally = [f"{plural(len(one.linked), 'fact')} tied to code"]
    tally.append(f"{len(one.stack.confirmed):,} borne out")
    tally += [f"{len(groups[name]):,} {name}" for name in ("stale", "contradicted")]
    say((one.project.name, "bold"), f": {', '.join(tally)}.")
    for name, facts in groups.items():
        if facts:
            say((f"\n{name.capitalize()}", "bold"))
        for fact in facts:
            links = memory.facts.links(fact) if name in ("stale", "renamed") else []
            _print_fact(fact, [k for k in links if (k.gone_at if name == "stale" else k.renamed)])
            if name in ("contradicted", "overridden"):
                found = one.stack.evidence[fact.id]
                say((f"{found.path} {found.saying}", "yellow"), indent=5)
    unread = [f"Couldn't read {path}: {why}." for path, why in one.stack.unreadable.items()]
    for problem in unread + one.problems:
        say((problem, "yellow"))


def _print_fact(fact: Fact, links: Sequence[Link]) -> None:
    say((f"{fact.id:>3}", "bold"), f"  {fact.text}", aside(words.flags(fact)))
    for link in links:
        say((": ".join(link_row(link)), "yellow" if link.gone_at else "dim"), indent=5)


def about(options: Namespace) -> None:
    with opened(options) as memory:
        found = memory.repository.about(options.name)
        if options.json:
            json_output.emit(json_output.about(memory, found, options.limit))
            return
        facts, definitions = found.facts[: options.limit], found.definitions[: options.limit]
        if not facts:
            say(f"No fact is about {found.name}.", "" if options.all else " Try --all.")
        for related in facts:
            _print_fact(related.fact, [related.link] if related.link else [])
        if definitions:
            say(("\nDefined", "bold"))
        for one in definitions:
            say((f"{one.path}:{one.line}", "dim"), f"  {one.signature}", indent=2)
        if found.sessions:
            say(("\nEdited in", "bold"))
            print_sessions(memory, found.sessions)
