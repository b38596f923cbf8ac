"""The tool that asks the code map."""

from ...core.codemap import operations, queries
from ...core.codemap.lookup import Definition
from ...core.text.display import one_line
from .calls import Call
from .read_tools import MOST, USUAL
from .text import bounded, short

LONGEST_DOC = 120


def code(call: Call, name: str, callers: bool = False, limit: int | None = None) -> str:
    most = max(1, min(limit or (MOST if callers else USUAL), MOST))
    with operations.current_map(call.store, call.folder) as db:
        if not callers:
            lines = [_line(definition) for definition in queries.find(db, name)]
            return bounded(lines, most) or "No definition has that in its name."
        found = queries.callers(db, name)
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
