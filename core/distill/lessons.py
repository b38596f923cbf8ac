"""Finds lessons: what an agent found out, or a command that replaced a failing one."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ..model import ANSWERED, SURE, Claim, Event, EventKind, Kind, Scope, Statement
from ..text.patterns import pattern
from ..text.stems import stems
from ..text.technologies import mentions
from .agreement import Exchange
from .choices import confirms_fix, reports_failure
from .claims import make_claim
from .clause_parts import capitalised
from .prose import masked, sentences
from .replies import (
    LONGEST,
    SHORTEST,
    Sentence,
    is_promising,
    is_whole,
    may_stand_alone,
    plain,
    reply_sentences,
    worth,
)
from .safeguards import may_relax_a_safeguard
from .scorer import LEAST_CONFIDENCE

LONGEST_COMMAND = 120
LONGEST_SYMPTOM = 120
LONGEST_WORD_OF_SUCCESS = 120
MOST_FROM_A_REPLY = 2
NEAR = 900  # characters between a cause and its fix
SAME_POINT = 0.4  # of the shorter one's words

# Log odds of the scorer of replies.
PROPOSED_FROM = -0.4
WITH_A_FIX_FROM = -1.0
FORCE_FROM = 0.25  # and then only with much else to speak for it

_GIVES_A_FIX = pattern(r"""
    \W*(?:(?:the |my )?(?:\w+ )?(?:fix|solution|workaround)\**(?: (?:is|was):? (?:to |by )?
    |:\** | [—–-] )|(?:i )?(?:fixed|solved|worked around) (?:it |this |that )?by )(?P<fix>.{8,})""")
_TELLS_A_CHANGE = pattern(r"""
    (?:i )?(?:switched|changed|replaced|set|setting|passing|pinned|added|adding|removed|moved|use
    |used|using|wrapped|bumped) """)
_BEFORE_A_FIX = pattern(r"^(?:i |(?:simple|easy|ready|straightforward)(?::| [—–-]) )")
_NARRATES = pattern(r"\b(?:i|let me|let's|maybe|might|probably)\b|\?|^(?:it|this|that)\b")
_FIX_HEADING = pattern(r"\W*(?:the )?(?:fix|solution|workaround)\W*$")
_GIVES_A_CAUSE = pattern(r"""
    \b(?:because|caus(?:e[sd]?|ing)|due to|c[oa]mes? from|turn(?:s|ed) out|culprit|, so
    |(?:issue|problem) (?:is|was))\b""")
_TROUBLE = pattern(r"""
    \b(?:fail|error|crash|hang|break|broke|flak|time[sd]? ?out|reject|refus|silently|ignor|requires
    |can't|cannot|doesn't|does not|don't|won't|isn't|never|only|without|because|instead)""")
# A cure that is a setting and not a change of logic will be needed wherever the tool is used.
_SETTING = re.compile(r"`(?:[^`]* )?(?:--?[a-z][\w-]*|[\w.-]+(?:=|: )[^`=\s]+|[A-Z]+_[A-Z_]+)[` ]")
_POINTS_AT_A_PASTE = pattern(r"\b(?:this|these|following|same|below|above)\b")
_ERROR_NAME = re.compile(r"\b(?:[A-Z][a-z]+){1,5}(?:Error|Exception)\b|\bE[A-Z]{4,12}\b(?<!ERROR)")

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


@dataclass(frozen=True)
class _Finding:
    """A sentence of a reply, with the fix that the reply gives for it."""

    sentence: Sentence
    odds: float
    fix: Sentence | None

    @property
    def is_likely(self) -> bool:
        return self.odds >= (WITH_A_FIX_FROM if self.fix else PROPOSED_FROM)

    @property
    def is_cured_by_a_setting(self) -> bool:
        """Whether some tool's behaviour was the cause, and a flag or a setting the cure."""
        cure = self.fix and _SETTING.search(self.fix.quote)
        return bool(cure and any(named.is_tool for named in mentions(self.sentence.quote)))

    @property
    def is_sure(self) -> bool:
        """Whether it is surely worth keeping, if it is true. No score alone is that sure."""
        lasts = self.is_cured_by_a_setting and self.odds >= FORCE_FROM
        return lasts and not may_relax_a_safeguard(self.statement().quote)

    def statement(self, symptom: str = "", is_borne_out: bool = False) -> Statement:
        found = plain(self.sentence.quote)
        if not self.sentence.quote.startswith(found[:8]):  # or else it opens with a name like "npm"
            found = capitalised(found)
        text, reasons = found, [f"Seen as: {symptom}"] if symptom else []
        if self.fix and len(whole := f"{found}. Fix: {_fix_in(self.fix)}") <= LONGEST:
            text = whole
        elif self.fix:
            reasons.append(f"Fix: {_fix_in(self.fix)}")
        is_lesson = self.fix or _TROUBLE.search(found) or _GIVES_A_CAUSE.search(found)
        unsure = round(LEAST_CONFIDENCE + min(max(self.odds - PROPOSED_FROM, 0), 2) / 10, 2)
        claim = replace(
            _claim(text, found, Kind.LESSON if is_lesson else Kind.STACK),  # an agent sets no rules
            rationale=". ".join(reasons),
            alternatives=(),
            confidence=SURE if is_borne_out and self.is_sure else unsure,
        )
        said = sorted(filter(None, (self.sentence, self.fix)), key=lambda part: part.start)
        return Statement(claim, "\n".join(part.quote for part in said))


def reported_lessons(reply: str, exchange: Exchange | None = None) -> list[Statement]:
    """Returns what is worth keeping of a reply. It is sure only if the turn's own runs show it."""
    found = [finding for finding in _findings(reply, is_promising) if finding.is_likely]
    if not (found := _distinct(found)) or not exchange:
        return [finding.statement() for finding in found]
    symptom, got_past = _symptom(exchange.last_prompt()), _got_past_a_failure(exchange.turn[::-1])
    return [f.statement(symptom if f.fix else "", got_past and f is found[0]) for f in found]


def confirmed_lessons(prompt: str, exchange: Exchange) -> list[Statement]:
    """Returns the cause and fix in the last reply, if the prompt says that the fix worked."""
    if not confirms_fix(prompt) or not (reply := exchange.closing_reply()):
        return []
    cured = [finding for finding in _findings(reply) if finding.fix and finding.is_likely]
    if not (cured := cured or list(_cured_by_settings(reply))):
        return []
    failed = reports_failure(exchange.last_prompt()) or any(map(is_failure, exchange.turn))
    # With several fixes on offer, the person's word doesn't say which one it was.
    is_the_one = len({finding.fix for finding in cured}) == 1
    symptom = _symptom(exchange.last_prompt())
    lesson = cured[0].statement(symptom, failed and is_the_one)
    if not cured[0].fix:  # the reply gave no cause, so only the symptom says what it cures
        text = f"{capitalised(symptom)}. Fix: {_fix_in(cured[0].sentence)}"
        if not symptom or len(text) > LONGEST:
            return []
        lesson = replace(lesson, claim=_claim(text, text, Kind.LESSON))
    word = prompt.strip().partition("\n")[0][:LONGEST_WORD_OF_SUCCESS]
    return [replace(lesson, quote=lesson.quote + ANSWERED + word)]


def makes_the_same_point(text: str, other: str) -> bool:
    """Whether two of an agent's sentences share enough words to be one finding told twice."""
    ours, theirs = stems(text), stems(other)
    return len(ours & theirs) >= max(SAME_POINT * min(len(ours), len(theirs)), 3)


def retells(text: str, other: str) -> bool:
    """The same for another session's sentence, which must also quote the same code."""
    ours, theirs = ({c for c in one.split("`")[1::2] if len(c) > 5} for one in (text, other))
    return bool(ours & theirs) and makes_the_same_point(text, other)


def _findings(reply: str, is_wanted: Callable[[str], bool] = bool) -> list[_Finding]:
    """Returns the sentences that could stand alone, the best first."""
    said = list(reply_sentences(reply))
    fixes = [sentence for sentence in said if _fix_in(sentence)]
    found = [
        _Finding(sentence, worth(sentence), _fix_for(sentence, fixes))
        for sentence in said
        if is_wanted(sentence.quote) and may_stand_alone(sentence.quote)
    ]
    return sorted(found, key=lambda finding: -finding.odds)


def _cured_by_settings(reply: str) -> Iterator[_Finding]:
    """Yields each fix that is a setting, with the cause before it however that scores."""
    said = list(reply_sentences(reply))
    for n, fix in enumerate(said):
        if _GIVES_A_FIX.match(fix.quote) and _SETTING.search(_fix_in(fix)):
            before = (one for one in said[:n][::-1] if fix.start - one.end <= NEAR)
            cause = next((one for one in before if _may_be_a_cause(one.quote)), None)
            yield _Finding(cause, worth(cause), fix) if cause else _Finding(fix, 0, None)


def _may_be_a_cause(quote: str) -> bool:
    text = plain(quote)
    return (
        SHORTEST <= len(text) <= LONGEST and is_whole(text) and not _NARRATES.search(masked(text))
    )


def _distinct(found: Sequence[_Finding]) -> list[_Finding]:
    kept: list[_Finding] = []
    for finding in found:
        is_a_fix = any(finding.sentence == other.fix for other in found)
        is_told = any(makes_the_same_point(finding.sentence.quote, k.sentence.quote) for k in kept)
        if not is_a_fix and not is_told and len(kept) < MOST_FROM_A_REPLY:
            kept.append(finding)
    return kept


def _fix_in(sentence: Sentence) -> str:
    """Returns what the sentence gives as a fix, or nothing."""
    given = _GIVES_A_FIX.match(sentence.quote)
    is_headed = sentence.opens_line and _FIX_HEADING.match(sentence.heading)
    follows_on = not sentence.opens_line and _TELLS_A_CHANGE.match(sentence.quote)
    if not (given or is_headed or follows_on) or sentence.quote.rstrip("*").endswith((":", "?")):
        return ""
    fix = plain(given["fix"] if given else sentence.quote)
    fix = _BEFORE_A_FIX.sub("", fix)
    is_plain = is_whole(fix) and "`" in fix and not re.match(r"\w+ (?:it|that|this)\b", fix)
    return fix if is_plain and len(fix) <= LONGEST else ""


def _fix_for(cause: Sentence, fixes: Sequence[Sentence]) -> Sentence | None:
    mask = masked(f"{cause.heading} {cause.quote}")
    if cause in fixes or not (_GIVES_A_CAUSE.search(mask) or _TROUBLE.search(mask)):
        return None
    fix = next((fix for fix in fixes if 0 <= fix.start - cause.end <= NEAR), None)
    # Further off, it may be the fix for something else.
    is_next = fix and fix.start - cause.end < 30
    return fix if fix and (is_next or len(stems(cause.quote) & stems(fix.quote)) > 1) else None


def _symptom(prompt: str) -> str:
    """Returns how the person met the failure. Of pasted output, only an error's name is taken."""
    for text, _ in sentences(prompt[:2000]):
        stands_alone = is_whole(text) and not _POINTS_AT_A_PASTE.search(text)
        if 20 <= len(text) <= LONGEST_SYMPTOM and stands_alone and reports_failure(text):
            return text.strip(" .:!")
    named = _ERROR_NAME.search(prompt)
    return named[0] if named else ""


def _got_past_a_failure(turn: Sequence[Event]) -> bool:
    """Whether the turn's last command had failed in it before, and now did not."""
    actions = [event for event in turn if event.kind is not EventKind.REPLY]
    runs = [
        (_PLUMBING.sub("", event.text), is_failure(after))
        for event, after in zip(actions, [*actions[1:], None], strict=False)
        if event.kind is EventKind.COMMAND
    ]
    return bool(runs) and not runs[-1][1] and (runs[-1][0], True) in runs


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
            if event.kind is not EventKind.COMMAND or is_failure(after):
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
    return Statement(_claim(text, _CAUSE.sub("", text), Kind.LESSON), quote)


def _claim(text: str, core: str, kind: Kind) -> Claim:
    claim = make_claim(text, core, "")
    return replace(claim, kind=kind, scope=Scope.PROJECT, confidence=LEAST_CONFIDENCE)


def _trap_in(result: Event) -> str | None:
    """Returns our name for the failure that a result shows, if it is one of `_TRAPS`."""
    found = _MAYBE_A_TRAP.search(result.text.lower()) and _TRAP.search(result.text)
    return _TRAPS[(found.lastindex or 1) - 1][0] if found and is_failure(result) else None


def is_failure(result: Event | None) -> bool:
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
