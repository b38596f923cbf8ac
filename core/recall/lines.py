"""How memory is written for an agent."""

OPENING, CLOSING = "<memtui-context>", "</memtui-context>"


def inert(text: str) -> str:
    """One line that can close no tag: neither ours nor one that the agent wraps around it."""
    return " ".join(text.split()).replace("</", "<\\/").replace("<memtui-", "<\\memtui-")


def fact_line(
    id: int,
    text: str,
    disputed: bool = False,
    old_since: str = "",
    by_agent: bool = False,
    missing: str | None = None,
    moves: str | None = None,
) -> str:
    notes = {
        "disputed": disputed,
        f"may be stale: the repository no longer has {inert(missing or '')}": missing,
        inert(moves or ""): moves,
        f"old: last confirmed {old_since}": old_since,
        "said by an agent": by_agent,
    }
    marks = "; ".join(note for note, applies in notes.items() if applies)
    return f"[m{id}] {inert(text)}" + (f" ({marks})" if marks else "")


def block(lines: list[str]) -> str:
    """Tagged, so that capture knows it for ours and never stores it again."""
    return "\n".join([OPENING, *lines, CLOSING])


def size(text: str) -> int:
    """In bytes with its newline, since four bytes to a token holds better across scripts."""
    return len(text.encode()) + 1
