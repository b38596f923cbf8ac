"""The tool that tells what memory holds about a file or a name in the code."""

from contextlib import suppress

from ...core.errors import MemtuiError
from ...core.verify import about as asking
from .calls import Call
from .code import code
from .text import bounded, day, line_with_reason, short

MOST_FACTS = 15


def about(call: Call, name: str, callers: bool = False, limit: int | None = None) -> str:
    if callers:
        return code(call, name, callers, limit)
    asking.look_again(call.store, call.view)
    found = asking.about(call.store, call.view, asking.from_root(name, call.folder))
    facts = [related.fact for related in found.facts if related.fact.in_force]
    call.note_told(facts[:MOST_FACTS])
    answer = bounded([line_with_reason(call, fact) for fact in facts], MOST_FACTS)
    lines = [answer or f"No fact is about {short(found.name)}."]
    if "/" not in found.name:
        with suppress(MemtuiError):  # facts need no code map
            lines.append(code(call, name, limit=limit))
    if found.sessions:
        edits = ", ".join(f"{day(s.ended_at)} by {short(s.host)}" for s in found.sessions)
        lines.append(f"Edited {edits}. memory_search with file: looks in those sessions.")
    return "\n".join(lines)
