"""Reads from a session's events whether something failed, and whether it then worked."""

from collections.abc import Sequence
from itertools import pairwise

from ..distill.choices import confirms_fix, reports_failure
from ..model import Event, EventKind
from ..text.patterns import pattern

_FAILED = pattern(r"\b(?<!\b0 )(?:fail(?:s|ed|ing|ures?)?|errors?)\b(?!:? 0\b)")
_SHIPS = pattern(
    r"\W*(?:(?:ok|okay|yes|please|pls|now|nice|good|great)\W+)*(?:commit|push|merge)\b"
)
_TROUBLE = pattern(r"""
    \b(?:fail\w*|errors?|crash\w*|broke\w*|bugs?|hangs?|root cause|the (?:fix|issue|problem|culprit)
    |fixed|workaround)\b""")


def shows_a_failure(event: Event) -> bool:
    """Whether a tool or the person shows one. The agent's word doesn't count."""
    if event.kind in (EventKind.PROMPT, EventKind.PASTE):
        return reports_failure(event.text)
    if event.kind is EventKind.TEST:
        return bool(_FAILED.search(event.text))
    return event.kind is EventKind.ERROR


def accepts_the_fix(prompt: str) -> bool:
    """Whether the person says that it works, or has it committed."""
    return confirms_fix(prompt) or bool(_SHIPS.match(prompt) and not reports_failure(prompt))


def tells_of_a_failure(reply: str) -> bool:
    return bool(_TROUBLE.search(reply))


def ends_well(events: Sequence[Event]) -> bool:
    """Whether the last failure is followed by a passing test, or by its command working."""
    failed: set[str] = set()
    is_well = False
    for before, event in pairwise([*events[:1], *events]):
        if shows_a_failure(event):
            is_well = False
            if before.kind is EventKind.COMMAND:
                failed.add(_program(before.text))
        elif event.kind is EventKind.TEST or (
            event.kind is EventKind.COMMAND and _program(event.text) in failed
        ):
            is_well = True
    return is_well


def _program(command: str) -> str:
    """Returns what a command runs, such as "npm test", less its variables, flags and `cd`."""
    last = command.partition("|")[0].rpartition("&&")[2]
    return " ".join([word for word in last.split() if "=" not in word and word[0] != "-"][:2])
