"""What stood around a fact's quotes: the turns of a session, or the lines of a file."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..capture.clean import safe_text
from ..errors import UnreadableError
from ..model import PERSON, Event, EventKind, Fact, Receipt
from ..repo.folders import is_foreign
from ..resolve.settle import SPEAKER
from ..store.database import Store
from ..store.events import events_by_id
from ..store.facts import list_receipts
from ..store.sessions import get_session
from ..store.turns import ANSWERING, ASKING, Excerpt, Turn, neighbour
from ..text.encoding import read_text
from ..text.markdown import marked_lines
from ..text.sentences import find_words, quoted_spans
from ..text.snippet import Span
from ..text.stems import stems

MOST_READ = 3  # of a fact's sayings; the earlier ones come with their quotes alone
LARGEST_FILE = 500_000  # bytes
NEAR_LINES = 40
LONGEST_LINE = 2000
HEADING = re.compile(r"#{1,6} +(.+)")


@dataclass(frozen=True)
class Saying:
    """One occasion on which a fact was said."""

    receipt: Receipt
    turns: tuple[Turn, ...] = ()
    title: str = ""  # of its session
    excerpt: Excerpt | None = None
    lack: str = ""  # why there are neither turns nor an excerpt


def exchange_around(store: Store, fact: Fact) -> list[Turn]:
    """Returns the turn in which a fact was last said, between the other side's turns.

    An approved proposal also brings the turn that proposed it. An archived session gives none.
    """
    return _last_exchange(store, list_receipts(store, fact.id))


def sayings_of(store: Store, fact: Fact) -> list[Saying]:
    """Returns each time that a fact was said, the latest first. It may read files."""
    left, sayings = list_receipts(store, fact.id), list[Saying]()
    while left and len(sayings) < MOST_READ:
        sayings.append(saying := _saying(store, left))
        shown = [saying.receipt, *(turn.receipt for turn in saying.turns)]
        left = [receipt for receipt in left if receipt not in shown]
    return [*sayings, *map(Saying, left)]


def _saying(store: Store, receipts: list[Receipt]) -> Saying:
    """Reads around the first of the receipts."""
    receipt = receipts[0]
    if receipt.session_id:
        session = get_session(store, receipt.session_id)
        its_own = [other for other in receipts if other.session_id == session.id]
        if receipt.event_id and (turns := _last_exchange(store, its_own)):
            return Saying(receipt, (*turns,), session.title)
        if session.archived:
            return Saying(receipt, lack="Its session is archived.")
    if receipt.source:
        return _from_a_file(receipt)
    if receipt.event_id or receipt.session_id:
        return Saying(receipt, lack="Only this quote is stored.")
    how = "You typed it in" if receipt.speaker == PERSON else "It was stored directly"
    return Saying(receipt, lack=f"{how}, so there is no exchange.")


def _last_exchange(store: Store, receipts: list[Receipt]) -> list[Turn]:
    said = {r.event_id: r for r in receipts if r.event_id}
    if not (quoted := events_by_id(store, [*said])):
        return []
    last, receipt = quoted[0], said[quoted[0].id]
    others = ANSWERING if last.kind in (*ASKING, EventKind.PASTE) else ASKING
    shown = [last, *filter(None, (neighbour(store, last, others, way) for way in (False, True)))]
    shown += [e for e in quoted if e.session_id == last.session_id and e.kind in others][:1]

    def turn(event: Event) -> Turn:
        own = said.get(event.id)
        pieces = own.pieces if own else receipt.answers if event.at <= last.at else []
        return Turn(event, receipt.agent or "", (*quoted_spans(event.text, pieces),), own)

    return [turn(event) for event in sorted({*shown}, key=lambda event: (event.at, event.id))]


def _from_a_file(receipt: Receipt) -> Saying:
    """A file is shown only while it holds the quote: an import can name any path."""
    if not receipt.line:  # a lock file, or another tool's store
        return Saying(receipt)
    if (texts := _read(receipt.source)) is None:
        return Saying(receipt, lack="That file can't be read here any more.")
    whole, text = texts
    if (quoted := _place(text, receipt)) is None:
        is_quoted = receipt.speaker != SPEAKER
        return Saying(receipt, lack="The file no longer says this." if is_quoted else "")
    # A secret of several lines has become one.
    line = whole.count("\n", 0, (_place(whole, receipt) or quoted)[0]) + 1
    above, said, below = text[: quoted[0]], text[slice(*quoted)], text[quoted[1] :]
    headings = (HEADING.match(row) for row, is_code in marked_lines(above) if not is_code)
    heading = ["", *(found[1] for found in headings if found and receipt.speaker != SPEAKER)][-1]
    above = "\n".join(row[-LONGEST_LINE:] for row in above.split("\n")[-NEAR_LINES:])
    below = "\n".join(row[:LONGEST_LINE] for row in below.split("\n")[:NEAR_LINES])
    span = (len(above), len(above) + len(said))
    return Saying(receipt, excerpt=Excerpt(above + said + below, span, line, heading))


def _place(text: str, receipt: Receipt) -> Span | None:
    """Returns where the quote stands now, which needn't be on the line that it was read from."""
    rows, number = text.split("\n"), (receipt.line or 1) - 1
    start = sum(len(row) + 1 for row in rows[:number])
    if receipt.speaker != SPEAKER:
        found = find_words(text, receipt.quote)
        return min(found, key=lambda span: abs(span[0] - start), default=None)
    # What a manifest shows is in our own words.
    row = rows[number] if 0 <= number < len(rows) else ""
    is_about_it = stems(row) & stems(receipt.quote) and len(row) <= LONGEST_LINE
    return (start, start + len(row)) if is_about_it else None


def _read(source: str) -> tuple[str, str] | None:
    """Returns a file's text as it is, and as it may be shown."""
    with suppress(OSError, ValueError, UnreadableError):
        path = Path(source)
        if not is_foreign(source) and path.is_file() and path.stat().st_size <= LARGEST_FILE:
            return _texts(path, path.read_bytes())
    return None


@lru_cache(maxsize=16)
def _texts(path: Path, _contents: bytes) -> tuple[str, str]:
    text = read_text(path)
    return text, safe_text(text)
