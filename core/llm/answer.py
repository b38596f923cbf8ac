"""Reads what the model wrote. Nothing in it is trusted: not its shape, its size or its text."""

import json
import re
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from typing import Any, NamedTuple

from ..capture.clean import clean
from ..capture.summary import shortened
from ..distill.claims import parse_fact
from ..errors import ModelError
from ..model import Kind

MOST_FINDINGS = 100
LONGEST_FACT, LONGEST_QUOTE, LONGEST_SUMMARY = 300, 1000, 300
MOST_ALTERNATIVES, MOST_SYNONYMS = 5, 6
LONGEST_ALTERNATIVE, LONGEST_SYNONYM = 80, 30
SHORTEST_FACT = 4
OPENINGS_TRIED = 50
KINDS = {kind.value: kind for kind in Kind}
SIGN_IN = re.compile(
    r"\b(?:log(?:ged)? ?in|sign(?:ed)?[ -]?in|authenticat\w+|unauthori[sz]ed|api.key)\b", re.I
)
FACTS = re.compile(r'"facts"\s*:')
UNUSABLE = re.compile(r"\[(?:redacted|forgotten)\]|memtui-context")


class Verdict(StrEnum):
    ADD = "add"
    UPDATE = "update"
    SUPERSEDE = "supersede"
    CONFLICT = "conflict"
    NOTHING = "nothing"


# What models write instead. Any other word may mean "delete", so it can't pass for "add".
VERDICTS = {
    **{verdict.value: verdict for verdict in Verdict},
    **dict.fromkeys(("", "new", "added", "create", "insert", "keep", "null"), Verdict.ADD),
    **dict.fromkeys(("none", "noop", "same", "repeat", "duplicate"), Verdict.NOTHING),
    **dict.fromkeys(("updates", "updated", "extend"), Verdict.UPDATE),
    **dict.fromkeys(("supersedes", "replace", "replaces"), Verdict.SUPERSEDE),
    **dict.fromkeys(("conflicts", "contradict", "contradicts"), Verdict.CONFLICT),
}


@dataclass(frozen=True)
class Finding:
    text: str
    quote: str
    kind: Kind
    is_global: bool
    sure: bool
    verdict: Verdict
    target: int | None
    rationale: str
    alternatives: tuple[str, ...]
    approval: str  # the person's words that approve a proposal or confirm a fix
    synonyms: tuple[str, ...]


class Summary(NamedTuple):
    goal: str
    outcome: str


@dataclass(frozen=True)
class Answer:
    summaries: dict[int | None, Summary]  # by the session's number in the request, if it gives one
    findings: list[Finding]
    unusable: int  # findings about what was redacted or forgotten
    flaws: list[str]  # what is wrong with each malformed finding, as in "has no quote"


def read_answer(text: str) -> Answer:
    """Parses the model's answer. An error never quotes it, as it may repeat the session."""
    objects, rest = _objects_in(text)
    if not objects:
        if len(text) < 1000 and SIGN_IN.search(text) and not FACTS.search(text):
            raise ModelError("It asks you to sign in.")
        raise ModelError(f"Its answer was {'not the JSON asked for' if text.strip() else 'empty'}.")
    items = [item for found in objects for item in found["facts"]]
    if len(objects) > 1:  # one may be the request's blank form
        items = [item for item in items if not (isinstance(item, dict) and item.get("text") == "")]
    read = [*map(_finding, items[:MOST_FINDINGS])]
    findings = [*dict.fromkeys(item for item in read if isinstance(item, Finding))]
    flaws = [item for item in read if isinstance(item, str)]
    flaws += [f"comes after the first {MOST_FINDINGS}"] * len(items[MOST_FINDINGS:])
    if FACTS.search(rest):
        flaws.append("is in JSON that is broken or cut off")
    if flaws and not findings:
        raise ModelError(f"Every finding in its answer was malformed: the first {flaws[0]}.")
    usable = [finding for finding in findings if not UNUSABLE.search(finding.text)]
    given = (item for o in objects for item in (o.get("summary"), *_list(o, "summaries")))
    return Answer(
        dict(filter(None, map(_summary, given))), usable, len(findings) - len(usable), flaws
    )


def _objects_in(text: str) -> tuple[list[dict[str, Any]], str]:
    """Returns each JSON object with a list of facts, and the text after the last.

    Models think aloud, add a fence, or echo the empty form before their own.
    """
    text, objects, end = text.rpartition("</think>")[2], [], 0
    openings = (found.start() for found in re.finditer(r'\{\s*"', text) if found.start() >= end)
    for opening in islice(openings, OPENINGS_TRIED):
        try:
            found, stop = json.JSONDecoder(strict=False).raw_decode(text, opening)
        except (ValueError, RecursionError):
            continue
        if isinstance(found.get("facts"), list):
            objects.append(found)
            end = stop
    return objects, text[end:]


def _summary(item: object) -> tuple[int | None, Summary] | None:
    if not isinstance(item, dict):
        return None
    summary = Summary(*(shortened(_line(item.get(n)), LONGEST_SUMMARY) for n in Summary._fields))
    return (_number(item.get("session")), summary) if all(summary) else None


def _finding(item: object) -> Finding | str:
    """Returns a finding, or what is wrong with it."""
    if not isinstance(item, dict):
        return 'isn\'t an object with "text" and "quote"'
    text = _line(item.get("text")).removesuffix(".")
    quote = _line(item.get("quote")) or " … ".join(filter(None, map(_line, _list(item, "quote"))))
    for name, value, longest in (("text", text, LONGEST_FACT), ("quote", quote, LONGEST_QUOTE)):
        if len(value) < (SHORTEST_FACT if name == "text" else 1):
            return f'has no "{name}"'
        if len(value) > longest:
            return f'has a "{name}" of over {longest:,} characters'
    if (verdict := VERDICTS.get(_word(item.get("verdict")))) is None:
        return f'has a "verdict" that is none of {", ".join(Verdict)}'
    kind = KINDS.get(_word(item.get("kind")).removesuffix("s")) or parse_fact(text).claim.kind
    return Finding(
        text=text,
        quote=quote,
        kind=kind,
        is_global=_word(item.get("scope")) == "global",
        sure=item.get("sure") is True or _word(item.get("sure")) in ("true", "yes"),
        verdict=verdict,
        target=_number(item.get("target")),
        rationale=shortened(_line(item.get("rationale")), LONGEST_FACT),
        alternatives=_short(_list(item, "alternatives")[:MOST_ALTERNATIVES], LONGEST_ALTERNATIVE),
        approval=_line(item.get("approval")),
        synonyms=_short(_list(item, "synonyms")[:MOST_SYNONYMS], LONGEST_SYNONYM),
    )


def _list(item: dict[str, Any], name: str) -> list[object]:
    return value if isinstance(value := item.get(name), list) else []


def _short(values: list[object], longest: int) -> tuple[str, ...]:
    lines = map(_line, values)
    return tuple(line for line in lines if 0 < len(line) <= longest and not UNUSABLE.search(line))


def _number(value: object) -> int | None:
    found = re.fullmatch(r"m?([0-9]{1,15})", str(value))
    return int(found[1]) if found else None


def _line(value: object) -> str:
    return " ".join(clean(value, 4 * LONGEST_QUOTE).split()) if isinstance(value, str) else ""


def _word(value: object) -> str:
    return value.strip().lower() if isinstance(value, str) else ""
