"""The tool that tells what memory holds about a file or a name in the code."""

from contextlib import suppress

from ...core.api import Memory
from ...core.api.repository import Definition
from ...core.errors import MemtuiError
from ...core.text.display import one_line
from .read_tools import MOST, USUAL
from .text import bounded, day, line_with_reason, short

LONGEST_DOC = 120
MOST_FACTS = 15


def about(memory: Memory, name: str, callers: bool = False, limit: int | None = None) -> str:
    if callers:
        return _from_the_map(memory, name, callers, limit)
    found = memory.repository.about(name)
    facts = [related.fact for related in found.facts if related.fact.in_force]
    memory.facts.note_told(facts[:MOST_FACTS])
    answer = bounded([line_with_reason(memory, fact) for fact in facts], MOST_FACTS)
    lines = [answer or f"No fact is about {short(found.name)}."]
    if "/" not in found.name:
        with suppress(MemtuiError):  # facts need no code map
            lines.append(_from_the_map(memory, name, limit=limit))
    if found.sessions:
        edits = ", ".join(f"{day(s.ended_at)} by {short(s.host)}" for s in found.sessions)
        lines.append(f"Edited {edits}. memory_search with file: looks in those sessions.")
    return "\n".join(lines)


def _from_the_map(
    memory: Memory, name: str, callers: bool = False, limit: int | None = None
) -> str:
    most = max(1, min(limit or (MOST if callers else USUAL), MOST))
    if not callers:
        lines = [_line(definition) for definition in memory.repository.definitions(name)]
        return bounded(lines, most) or "No definition has that in its name."
    found = memory.repository.callers(name)
    lines = [
        short(f"{site.path}:{site.line} {site.full_name}{found.meaning(site, ' calls ')}")
        for site in found.sites
    ]
    answer = bounded(lines, most) or "No call is known to mean it."
    return f"{answer}\n{found.caveat}" if found.unsure else answer


def _line(found: Definition) -> str:
    place = short(f"{found.path}:{found.line}-{found.end_line} {found.full_name}")
    parts = (place, short(found.signature), short(one_line(found.doc, LONGEST_DOC)))
    return " | ".join(filter(None, parts))
