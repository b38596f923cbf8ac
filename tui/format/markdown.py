"""Facts, sessions and the panes' other rows as Markdown, to paste into an issue or a chat."""

from collections.abc import Sequence

from ...core import clock
from ...core.api import Memory
from ...core.model import Conflict, Fact, LedgerEntry, Receipt
from ...core.text.display import one_line, printable
from . import words


def as_markdown(memory: Memory, item: object) -> str | None:
    """Returns a row of any pane as Markdown, or None if it has no such form.

    Dates are written out, since "today" won't stay true.
    """
    from ...core.api.repository import Related
    from ...core.api.review import Entry, Suggestion
    from ...core.api.search import EventHit
    from .brief import Row

    match item:
        case Fact():
            blocks = _fact(memory, item)
        case Related() | Entry():
            blocks = _fact(memory, item.fact)
        case Row(fact_id=int(fact_id)):
            blocks = _facts(memory, memory.facts.get_many([fact_id]))
        case Suggestion(conflict=Conflict() as conflict) | (Conflict() as conflict):
            blocks = [f"### Conflict {conflict.id}", conflict.reason]
            for label, side in (("Older", conflict.older), ("Newer", conflict.newer)):
                blocks += [f"#### {label}", *_fact(memory, side)]
                if support := conflict.support_for(side):
                    blocks.append(f"In the repository: {support}")
        case Suggestion():
            blocks = [f"### {one_line(item.text)}", item.why, *_facts(memory, item.facts)]
        case LedgerEntry():
            about = [item.action, words.who(item.actor, item.agent), clock.to_the_minute(item.at)]
            blocks = [_headline(item.text, [*about, "undone"] if item.undone else about)]
            blocks.append(_notes(words.entry_notes(item)))
        case EventHit(event=event, session=session):
            about = [words.event_label(event.kind, session.host), clock.to_the_minute(event.at)]
            blocks = [_headline(session.title, about), _quoted(event.text)]
        case _:
            return None
    return printable("\n\n".join(filter(None, blocks))) or None


def _facts(memory: Memory, facts: Sequence[Fact]) -> list[str]:
    return [block for fact in facts for block in _fact(memory, fact)]


def _fact(memory: Memory, fact: Fact) -> list[str]:
    about = [f"fact {fact.id}", fact.kind, *(words.flags(fact) or ["current"])]
    return [
        _headline(fact.text, [*about, f"trust {fact.trust:.0%}"]),
        _notes(words.reasons(fact)),
        *map(_receipt, memory.facts.receipts(fact)),
    ]


def _receipt(receipt: Receipt) -> str:
    source = f"{words.source_of(receipt)}, {clock.to_the_minute(receipt.at)}"
    return _quoted(f"{receipt.quote}\n\n— {source}")


def _headline(title: str, about: Sequence[str]) -> str:
    parts = one_line(title).split("`")
    parts[::2] = [part.replace("*", r"\*") for part in parts[::2]]  # "*.py" would end the bold
    return f"**{'`'.join(parts)}** ({', '.join(about)})"


def _notes(notes: Sequence[tuple[str, str]]) -> str:
    lines = (f"{label}: {note}" if label else note for label, note in notes)
    return "\n".join(f"- {one_line(line)}" for line in lines)


def _quoted(said: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in said.strip().splitlines())
