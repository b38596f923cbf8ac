"""Reads from a session's events whether something failed, and whether it then worked."""

from collections.abc import Sequence
from itertools import pairwise

from ..distill.choices import confirms_fix, reports_failure
from ..distill.lessons import is_failure
from ..model import Event, EventKind
from ..text.patterns import pattern
from .wording import share_in

LEAST_SHARED = 0.3  # of a sentence's terms, with the trouble

_SHIPS = pattern(r"""
    \W*(?:(?:ok|okay|yes|please|pls|now|nice|good|great)\W+)*(?:commit|push|merge)\b
    |.{0,80}\b(?:nice|perfect|awesome)!""")
_EXPLAINS = pattern(
    r"\b(?:because|since|so|due to|caus\w+|instead|doesn't|does not|silently|needs?)\b"
)
_TROUBLE = pattern(r"""
    \b(?:fail\w*|errors?|crash\w*|broke\w*|bugs?|hangs?|root cause|the (?:fix|issue|problem|culprit)
    |fixed|workaround)\b""")


def shows_a_failure(event: Event) -> bool:
    """Whether a tool or the person shows one. The agent's word doesn't count."""
    if event.kind in (EventKind.PROMPT, EventKind.PASTE):
        return reports_failure(event.text)
    return event.kind in (EventKind.ERROR, EventKind.TEST) and is_failure(event)


def accepts_the_fix(prompt: str) -> bool:
    """Whether the person says that it works, or has it committed."""
    return confirms_fix(prompt) or bool(_SHIPS.match(prompt) and not reports_failure(prompt))


def tells_of_a_failure(reply: str) -> bool:
    return bool(_TROUBLE.search(reply))


def bears_on(quote: str, account: str, failures: Sequence[str]) -> bool:
    """Whether a sentence of the agent's account is about the trouble, and no aside."""
    troubles = [s for line in account.split("\n") for s in line.split(". ") if _TROUBLE.search(s)]
    is_related = share_in(quote, "\n".join([*troubles, *failures])) >= LEAST_SHARED
    return is_related or bool(_EXPLAINS.search(quote))


def ends_well(events: Sequence[Event]) -> bool:
    """Whether the command that failed last was run again, and worked.

    If it was the person who saw the failure, passing tests will do.
    """
    failed: set[str] = set()
    is_well = False
    for before, event in pairwise([*events[:1], *events]):
        if shows_a_failure(event):
            failed, is_well = _programs(before), False
        elif failed & _programs(event) or (event.kind is EventKind.TEST and not failed):
            is_well = True
    return is_well


def _programs(event: Event) -> set[str]:
    """Returns what a command runs, such as "npm test", less its variables, flags and `cd`."""
    steps = event.text.partition("|")[0].split("&&") if event.kind is EventKind.COMMAND else []
    runs = ([word for word in step.split() if "=" not in word and word[0] != "-"] for step in steps)
    return {" ".join(words[:2]) for words in runs if words and words[0] != "cd"}
