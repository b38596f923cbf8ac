"""Finds what is the matter with each line that an agent loads."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..model import LIVE, Conflict, Fact
from ..recall.overruled import Overruled
from ..review.drift import Drift
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.followed import lines_of
from .report import Finding, Line, Mark, Place, Source, When

Told = tuple[Source, Line, Fact]


def mark_overruled(
    store: Store, sources: Sequence[Source], overruled: Sequence[Overruled], drift: Sequence[Drift]
) -> None:
    """Marks a line for as long as it is loaded, even if there is nothing left to mend."""
    instead = {f.id: f for f in facts_by_id(store, {o.instead_id or 0 for o in overruled})}
    to_mend = {(line.file, line.fact) for line in drift}
    by_fact = defaultdict(list)
    for found in overruled:
        by_fact[found.path, found.fact_id].append(found)
    for source in sources:
        real = source.file and os.path.realpath(source.file)
        for _, line, fact in _with_facts([source]):
            for found in by_fact.get((real, fact.id), ()):
                if line.number <= found.last_line and found.line <= line.last:
                    other, is_noted = (
                        instead.get(found.instead_id or 0),
                        (real, fact.id) not in to_mend,
                    )
                    line.findings.append(
                        Finding(Mark.OVERRULED, found.why, other, is_noted=is_noted)
                    )
                    break


def mark_disputed(store: Store, sources: Sequence[Source], conflicts: Sequence[Conflict]) -> None:
    places = defaultdict(list)
    for item in lines_of(store, {side.id for c in conflicts for side in (c.older, c.newer)}):
        places[item.fact_id].append(Place(item.path, item.line))
    findings = defaultdict(list)
    for conflict in conflicts:
        for side in (conflict.older, conflict.newer):
            rival = conflict.rival_of(side)
            where = (*places[rival.id],)
            findings[side.id].append(Finding(Mark.DISPUTED, "", rival, where, conflict.id))
    for _, line, fact in _with_facts(sources):
        line.findings += findings.get(fact.id, ())


def mark_stale(sources: Sequence[Source]) -> None:
    for _, line, fact in _with_facts(sources):
        if fact.missing and fact.status in LIVE:
            line.findings.append(Finding(Mark.STALE, ", ".join(fact.missing)))


def mark_past_limit(sources: Sequence[Source]) -> None:
    for source in sources:
        for line in source.lines:
            if line.is_cut and line.text.strip():
                line.findings.append(Finding(Mark.PAST_LIMIT))


def mark_repeated(sources: Sequence[Source]) -> None:
    """Marks what a session is told twice."""
    alike = defaultdict(list)
    for told in _told(sources):
        alike[_gist(told[2])].append(told)
    for group in alike.values():
        for told in group if len(group) > 1 else ():
            repeats = (other for other in group if other[1] is not told[1] and _meet(told, other))
            places = {Place(s.file, line.number if s.file else None): 1 for s, line, _ in repeats}
            if places:
                told[1].findings.append(Finding(Mark.REPEATED, places=(*places,)))


def mark_only_here(sources: Sequence[Source], others: Iterable[Sequence[Source]]) -> None:
    """Marks the lines that none of the other agents has. A fact in force reaches them all."""
    theirs = {_gist(fact) for other in others for _, _, fact in _told(other)}
    for _, line, fact in _told(sources):
        if not fact.in_force and _gist(fact) not in theirs:
            line.findings.append(Finding(Mark.ONLY_HERE))


def lacking(sources: Sequence[Source], others: dict[str, list[Source]]) -> list[Source]:
    """Returns the other agents' files, with only the lines that this agent is never told."""
    known = {_gist(fact) for _, _, fact in _told(sources)}
    found: dict[str, Source] = {}
    for agent, theirs in others.items():
        for source in theirs:
            real = os.path.realpath(source.file)
            news = [
                line
                for _, line, fact in _told([source])
                if not fact.in_force and _gist(fact) not in known
            ]
            if news:
                first = found.get(real) or replace(source, lines=news)
                found[real] = replace(first, agents=(*first.agents, agent))
    return [*found.values()]


def _with_facts(sources: Sequence[Source]) -> Iterator[Told]:
    return ((s, line, line.fact) for s in sources for line in s.lines if line.fact)


def _told(sources: Sequence[Source]) -> Iterator[Told]:
    """Yields the lines that reach the agent, but for those that memory has overruled."""
    for source, line, fact in _with_facts(sources):
        reaches = source.when is not When.NEVER and not line.is_cut
        if reaches and fact.status in LIVE and Mark.OVERRULED not in line.marks:
            yield source, line, fact


def _gist(fact: Fact) -> str:
    """A global fact and a project's are never merged, so their words are compared."""
    return " ".join(fact.text.lower().replace("`", "").replace("*", "").split()).rstrip(".")


def _meet(one: Told, other: Told) -> bool:
    """Whether two lines in the same words are one rule, and reach one session."""
    (source, _, fact), (other_source, _, other_fact) = one, other
    if source is other_source:
        # The same words under two headings may be two rules, and the brief names a fact once
        # for each of its disputes.
        return bool(source.file) and fact.id == other_fact.id
    whens = {source.when, other_source.when}
    is_index = source.kind == other_source.kind == "notes" and When.ON_DEMAND in whens
    return When.ALWAYS in whens and not is_index
