"""How a session ended, from the agent's last report and the last test run."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ...model import Event, EventKind
from .sentences import Form, Piece, capitalised, ended, pieces, shortened, word_count

LONGEST = 260
FEW_WORDS, ENOUGH_WORDS = 10, 14
REPORTS_TRIED = 4
MOST_ITEMS = 5

_CHEER = re.compile(
    r"(?:(?:perfect|excellent|great|good|awesome|done|all done|all set|sure|ok(?:ay)?|got it"
    r"|absolutely|thanks|thank you|you're (?:welcome|(?:absolutely )?right)|no problem|found it"
    r"|good (?:catch|question|point)|great question)(?:[!.,]+| [-—])(?: +|$))+",
    re.IGNORECASE,
)
_SIGNPOST = re.compile(
    r"(?:(?:based on|now)\b[^.:]{0,80}?)?\b(?:here(?:'s| is| are)|let me|let's|feel free|enjoy"
    r"|would you like|(?:do you )?want me to|shall i|should i|happy to|glad)\b"
    r"|(?:\w+ )?summary(?: of [\w ]+)?:?$",
    re.IGNORECASE,
)
_UNDER_WAY = re.compile(r"\b(?:let me(?! know)|let's|i'll|i will|i need to|i'm going to)\b", re.I)
_OWN_PRAISE = re.compile(r"^I(?:'ve| have)? (?:now |just |successfully )*(?=\w+ed\b)|successfully ")
_ITEM_LEAD = re.compile(r"((?:`[^`]*`|\([^()]*\)|[^`(]){10,200}?)(?:: | [-—–] |(?<!etc)\. )")
_TEST_COUNT = re.compile(r"\b(\d+) (passed|failed|passing|failing|failures?)\b")
_WORK = (EventKind.COMMAND, EventKind.EDIT, EventKind.ERROR, EventKind.TEST)


def outcome_of(closing: Sequence[Event]) -> str:
    """Returns the agent's last report in short, with any abrupt ending and the last test run."""
    report = next(filter(None, map(_gist, _reports(closing)[:REPORTS_TRIED])), "")
    replies = [event.text for event in closing if event.kind is EventKind.REPLY]
    ending = _abrupt_ending(closing)
    if not report and replies and not ending:  # a bare "done" is still how it ended
        said = " ".join(piece.text for piece in pieces(replies[-1]))
        report = f"Last reply: “{shortened(said, 120)}”" if said else ""
    notes = " ".join(filter(None, (ending, _last_test_run(closing))))
    report = shortened(report, max(LONGEST - len(notes), LONGEST // 2))
    return " ".join(filter(None, (report, notes)))


def _reports(closing: Sequence[Event]) -> list[str]:
    """Returns the replies that end a turn, the latest first. Those before a tool call narrate."""
    reports: list[str] = []
    turn_ends = True
    for event in reversed(closing):
        if event.kind is EventKind.PROMPT or event.kind in _WORK:
            turn_ends = event.kind is EventKind.PROMPT
        elif event.kind is EventKind.REPLY and (
            turn_ends or (not reports and _reads_as_a_report(event.text))
        ):
            reports.append(event.text)
    return reports


def _reads_as_a_report(reply: str) -> bool:
    return not _UNDER_WAY.search(reply[-300:]) and word_count(reply[:1000]) > 30


def _gist(reply: str) -> str:
    """Returns a reply's first telling sentences, or the heads of the list that they introduce."""
    found = pieces(reply)
    kept: list[str] = []
    heading = ""
    for piece in found:
        introduces = bool(kept) and kept[-1].endswith(":") and not heading
        if piece.form is Form.ITEM and introduces:
            kept[-1] += f" {_listed(piece, found)}"
        elif piece.form is Form.ITEM and word_count(" ".join(kept)) < FEW_WORDS:
            label = f"{heading.rstrip(':')}: " if heading and not _SIGNPOST.match(heading) else ""
            kept.append(label + _listed(piece, found))
        if piece.form is Form.ITEM or word_count(" ".join(kept)) >= ENOUGH_WORDS:
            break
        heading = piece.text if piece.form is Form.HEADING else ""
        if not heading and (told := _telling(piece.text)) and not (kept and told.endswith("?")):
            kept.append(told)
    if len(kept) > 1 and kept[-1].endswith(":"):  # what it introduces was left out
        kept.pop()
    return " ".join(map(ended, kept)) if word_count(" ".join(kept)) >= 3 else ""


def _telling(sentence: str) -> str:
    """Returns what a sentence tells: nothing if it only cheers, points ahead or offers more."""
    cheer = _CHEER.match(sentence)
    rest = _OWN_PRAISE.sub("", sentence[cheer.end() if cheer else 0 :])
    return "" if _SIGNPOST.match(rest) or _UNDER_WAY.match(rest) else capitalised(rest)


def _listed(first: Piece, rest: Iterator[Piece]) -> str:
    items = [first.text, *(piece.text for piece in takewhile(lambda p: p.form is Form.ITEM, rest))]
    heads = [lead[1] if (lead := _ITEM_LEAD.match(item)) else item for item in items[:MOST_ITEMS]]
    return "; ".join(head.rstrip(".:") for head in heads) + ("…" if items[MOST_ITEMS:] else "")


def _abrupt_ending(closing: Sequence[Event]) -> str:
    """Says how a session broke off, in words that are also true of one that goes on."""
    steps = [e for e in closing if e.kind in (EventKind.PROMPT, EventKind.REPLY, *_WORK)]
    if not steps:
        return ""
    last = steps[-1]
    if last.kind is EventKind.ERROR:
        return "Last error: " + ended(shortened(" ".join(last.text[:400].split()), 90))
    if last.kind is EventKind.PROMPT:
        return "The last prompt has no answer."
    if last.kind is not EventKind.REPLY:
        return "The last turn has no closing reply."
    ahead = [piece.text for piece in pieces(last.text)][-1:] if len(last.text) < 300 else []
    is_midway = ahead and _UNDER_WAY.match(ahead[0])
    return f"Left at: “{shortened(ahead[0].rstrip(':'), 120)}”" if is_midway else ""


def _last_test_run(closing: Sequence[Event]) -> str:
    for event in reversed(closing):
        if event.kind is EventKind.TEST:
            counts = {word: int(count) for count, word in _TEST_COUNT.findall(event.text[-600:])}
            told = [f"{count} {word}" for word, count in counts.items() if count]
            return f"Last test run: {', '.join(told)}." if told else ""
    return ""
