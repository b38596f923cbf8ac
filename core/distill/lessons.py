"""Finds lessons: a trap that the agent got past, or a command that replaced a failing one."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ..model import Event, EventKind, Kind, Scope, Statement
from ..text.patterns import pattern
from . import clause_parts
from .claims import make_claim
from .prose import Clause, masked, sentences
from .scorer import LEAST_CONFIDENCE, log_odds, whole_sentence
from .transient import transient_signs

LONGEST_REPLY = 4000
LONGEST_LESSON = 260
LONGEST_COMMAND = 120
SURVEY_FROM = 4  # items
REPORTED_FROM = -0.7  # log odds

# Most replies report no lesson, and looking for these words costs far less than scoring.
_EXPLAINS = re.compile(
    r"because|cause|turn(?:s|ed) out|, so |unless|without|only works|requires|has to|have to|must"
    r"|came from|due to"
)
_TROUBLE = pattern(r"""
    fail|error|crash|hang|break|broke|flak|timeout|times? out|can't|cannot|doesn't|won't|missing
    |reject|refus|only works|silently|stale|ignor|\bneeds?\b|requires|ha(?:s|ve) to""")
_NARRATES = pattern(r"\b(?:let me|let's|i'll|i will|i need to|i'm going|likely|could|may|seems)\b")
_LEAD_IN = pattern(r"""
    ^(?:\W*(?:found it|fixed|confirmed|got it|(?:the )?root cause|note|lesson|gotcha)
    \W*[:,—-]\W*)+""")
# An item of a list with headings is one point of a survey, not a report of what happened.
_HEADED_ITEM = re.compile(r"^ *(?:[-*]|\d+\.) +\*\*.*", re.MULTILINE)
_CITES = re.compile(r"\[m\d")

# Failures of the surroundings, which will come again. A lesson gives our words for one, never
# the tool's, since a tool's output must not write memory.
_TRAPS = (
    ("command not found", r"command not found|: not found$|is not recognized as|no such command"),
    ("a module is missing", r"no module named|cannot find module|modulenotfounderror"),
    ("the system Python is locked", r"externally.managed.environment"),
    ("permission denied", r"permission denied|eacces|operation not permitted"),
    ("no such script", r"missing script|no rule to make target|task '.{1,40}' not found"),
    ("an unknown option", r"(?:unknown|unrecognized|invalid|illegal) (?:option|flag|argument)"),
    ("connection refused", r"connection refused|econnrefused|cannot connect to the docker"),
    ("a dependency conflict", r"eresolve|unsupported engine"),
    ("out of memory", r"heap out of memory|outofmemoryerror"),
    ("a variable is not set", r"environment variable|[A-Z_]{4,} (?:is not|must be) set"),
)
_TRAP = re.compile("|".join(f"({signs})" for _, signs in _TRAPS), re.IGNORECASE | re.MULTILINE)
# For text in lower case. Without groups, repeats or case-blindness it is many times quicker.
_MAYBE_A_TRAP = re.compile(
    "|".join(signs for _, signs in _TRAPS).replace("[A-Z_]{4,}", "").lower(), re.MULTILINE
)
_SETS_UP = pattern(r"(?:docker[ -]compose (?:\S+ )*up|docker start|\w+ (?:\S+ )?start|make \w+$)")
_CAUSE = re.compile(r"(?<=` fails) \([^)]*\)")  # its "not" is not the lesson's
_PLUMBING = re.compile(r"^cd \S+ && |\s+2>&1.*|\s+\|\s.*")
_FAILED = pattern(r"\b[1-9]\d* (?:failed|errors?|failures?)\b|^(?:FAIL|ERROR)|exit code [1-9]")


def reported_lessons(reply: str) -> list[Statement]:
    """Returns the likeliest lesson in an agent's reply, if there is one."""
    if len(reply) > LONGEST_REPLY or not _EXPLAINS.search(reply) or _CITES.search(reply):
        return []
    rest, items = _HEADED_ITEM.subn("", reply)
    found = [
        (log_odds("reply", whole_sentence(text, mask).features()), text.strip())
        for text, mask in sentences(rest if items >= SURVEY_FROM else reply)
        if len(text) <= LONGEST_LESSON and _EXPLAINS.search(mask) and _TROUBLE.search(mask)
        if not _NARRATES.search(mask)
    ]
    odds, quote = max(found, default=(-math.inf, ""))
    text = clause_parts.tidy(_LEAD_IN.sub("", quote))
    if odds < REPORTED_FROM or {*transient_signs(Clause(quote), masked(text))} - {"complaint"}:
        return []
    return [_lesson(clause_parts.capitalised(text), quote)]


def workaround_lessons(turn: Sequence[Event]) -> Iterator[Statement]:
    """Yields a lesson for each command that failed until it was run another way.

    `turn` has the oldest event first. After an edit the fix was to the code, so it is no lesson.
    """
    actions = [event for event in turn if event.kind is not EventKind.REPLY]
    for n, (command, result) in enumerate(pairwise(actions)):
        failed = _short(command.text) if command.kind is EventKind.COMMAND else ""
        if not failed or not (trap := _trap_in(result)):
            continue
        prepared = ""
        for event, after in zip(actions[n + 2 : n + 6], [*actions[n + 3 :], None], strict=False):
            if event.kind not in (EventKind.COMMAND, EventKind.ERROR, EventKind.TEST):
                break
            if event.kind is not EventKind.COMMAND or _is_failure(after):
                continue
            tried = _short(event.text)
            if tried == failed and prepared:
                yield _lesson(f"`{failed}` fails ({trap}) until `{prepared}` has run", prepared)
            elif contrast := _contrast(failed, tried):
                yield _lesson(f"`{contrast[0]}` fails ({trap}); `{contrast[1]}` works", tried)
            elif tried != failed:
                prepared = tried if _SETS_UP.match(tried) else prepared
                continue
            break


def _lesson(text: str, quote: str) -> Statement:
    claim = make_claim(text, _CAUSE.sub("", text), "")
    claim = replace(claim, kind=Kind.LESSON, scope=Scope.PROJECT, confidence=LEAST_CONFIDENCE)
    return Statement(claim, quote)


def _trap_in(result: Event) -> str | None:
    """Returns our name for the failure that a result shows, if it is one of `_TRAPS`."""
    found = _MAYBE_A_TRAP.search(result.text.lower()) and _TRAP.search(result.text)
    return _TRAPS[(found.lastindex or 1) - 1][0] if found and _is_failure(result) else None


def _is_failure(result: Event | None) -> bool:
    if result and result.kind is EventKind.TEST:
        return bool(_FAILED.search(result.text))
    return bool(result and result.kind in (EventKind.ERROR, EventKind.NOTICE, EventKind.ANSWER))


def _short(command: str) -> str:
    """Returns a command without its `cd` and pipes, or nothing if it can't be quoted in a fact."""
    core = _PLUMBING.sub("", command)
    return core if len(core) <= LONGEST_COMMAND and not re.search(r"[\n`]|\[redacted", core) else ""


def _contrast(failed: str, tried: str) -> tuple[str, str] | None:
    """Returns what differs between two commands that start the same work, or None."""
    old, new = failed.split(), tried.split()
    if old == new or not new:
        return None
    added = new[len(old) :]
    if new[: len(old)] == old:
        return (failed, tried) if all(word.startswith("-") for word in added) else None
    shared = 0
    while shared < min(len(old), len(new)) and old[-1 - shared] == new[-1 - shared]:
        shared += 1
    if not shared or len(old) - shared > 3 or len(new) - shared > 4:
        return None
    # Where one only adds a prefix, or changes a middle word, the program is part of the lesson.
    dropped = shared - 1 if shared in (len(old), len(new)) else shared
    return " ".join(old[: len(old) - dropped]), " ".join(new[: len(new) - dropped])
