"""Notices a rewind in Claude Code, which leaves no record of its own.

Each record names its parent. After a rewind, the next turn names the same parent as the first of
the withdrawn turns did. Tool results, hooks and progress notes branch too, but open no turn.
"""

from ..fields import Json, digest, joined_text, keep_recent, objects_at, text_at, value_at

TURNS_KEPT = 300
CLEAR = "<command-name>/clear<"  # version 1 hangs each resume from the same record as this


def rewound_since(line: Json, state: Json, at: float) -> float | None:
    """Takes each record of the main conversation. If it ends a rewind: when those turns began."""
    own, parent = text_at(line, "uuid"), text_at(line, "parentUuid")
    if not own or "parentUuid" not in line:
        return None
    if parent:
        state["chained"] = True
    if not _opens_turn(line):
        return None
    place, name = (digest(f"{state['session']}:{uuid}")[:8] for uuid in (parent, own))
    turns: list[tuple[str, str, float]] = state.get("turns", [])
    if any(name == seen for _, seen, _ in turns):  # written a second time
        return None
    since = next((began for sibling, _, began in turns if sibling == place), None)
    if not parent and (line.get("isMeta") or not state.get("chained")):
        since = None  # a new start, or a file whose records name no parents
    if _starts_over(line, state) and turns:
        since = state["first_turn"][0]
    if not line.get("isMeta") and CLEAR not in joined_text(value_at(line, "message", "content")):
        keep_recent(state, "turns", [place, name, at], TURNS_KEPT)
    return since if since is not None and since < at else None


def _starts_over(line: Json, state: Json) -> bool:
    """After a rewind to the very start the parent may be any record, but the count restarts."""
    if value_at(line, "turnPosition", "turnIndex") != 1 or "turnPromptId" not in line:
        return False
    prompt = digest(text_at(line, "turnPromptId"))[:8]
    if state.get("first_turn", [0, "", ""])[2] != state["session"]:
        state["first_turn"] = [state["at"], prompt, state["session"]]
    return bool(state["first_turn"][1] != prompt)


def _opens_turn(line: Json) -> bool:
    if line.get("type") == "system":
        return line.get("subtype") == "local_command"
    blocks = objects_at(line, "message", "content")
    return (
        line.get("type") == "user"
        and not line.get("isCompactSummary")
        and not any(block.get("type") == "tool_result" for block in blocks)
    )
