"""Writes facts as lines of text for an agent."""

OPENING, CLOSING = "<memtui-context>", "</memtui-context>"
TAGS = ("memtui-", "system-", "system_", "system>", "hook_context", "untrusted_context")


def safe_line(text: str) -> str:
    """Returns one line that hides nothing, and can't open or close our tag or the agent's."""
    if not text.isascii():
        from ..text.invisible import visible  # most briefs do without it

        text = visible(text)
    text = " ".join(text.split())
    for bracket in ("<", "&lt;"):  # Gemini CLI writes our own tag in the second way
        if bracket in text:
            first, *rest = text.split(bracket)
            text = bracket.join([first, *(f"\\{p}" if _is_a_tag(p) else p for p in rest)])
    return text


def _is_a_tag(after_bracket: str) -> bool:
    name = after_bracket.lstrip(" /").lower()
    return after_bracket.startswith(("/", "!--")) or name.startswith(TAGS)


def fact_line(
    id: int,
    text: str,
    disputed: bool = False,
    old_since: str = "",
    by_agent: bool = False,
    missing: str | None = None,
    moves: str | None = None,
) -> str:
    """Returns a fact as "[m12] text", with a note of anything that should make an agent wary."""
    notes = {
        "disputed": disputed,
        f"may be stale: the repository no longer has {safe_line(missing or '')}": missing,
        safe_line(moves or ""): moves,
        f"old: last confirmed {old_since}": old_since,
        "said by an agent": by_agent,
    }
    marks = "; ".join(note for note, applies in notes.items() if applies)
    return f"[m{id}] {safe_line(text)}" + (f" ({marks})" if marks else "")


def block(lines: list[str]) -> str:
    """Wraps lines in our tag, so that capture knows them for ours and never stores them again."""
    return "\n".join([OPENING, *lines, CLOSING])


def size(text: str) -> int:
    """Returns a line's bytes with its newline. Bytes tell tokens better than characters do."""
    return len(text.encode()) + 1
