"""Reads what the model wrote. Nothing in it is trusted: not its shape, its size or its text."""

import json
import re
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from typing import Any, NamedTuple

from ..capture.clean import clean
from ..capture.summary import shortened
from ..errors import ModelError
from ..model import Kind

MOST_FINDINGS = 100
LONGEST_FACT, LONGEST_QUOTE, LONGEST_SUMMARY = 300, 1000, 300
MOST_ALTERNATIVES, MOST_SYNONYMS = 5, 6
LONGEST_ALTERNATIVE, LONGEST_SYNONYM = 80, 30
OPENINGS_TRIED = 50
SIGN_IN = re.compile(
    r"\b(?:log(?:ged)? ?in|sign(?:ed)?[ -]?in|authenticat\w+|unauthori[sz]ed|api.key)\b", re.I
)
UNUSABLE = re.compile(r"\[(?:redacted|forgotten)\]|memtui-context")


class Verdict(StrEnum):
    ADD = "add"
    UPDATE = "update"
    SUPERSEDE = "supersede"
    CONFLICT = "conflict"
    NOTHING = "nothing"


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
    malformed: int


def read_answer(text: str) -> Answer:
    """Parses the model's answer. An error never quotes it, as it may repeat the session."""
    if (found := _object_in(text)) is None:
        if len(text) < 1000 and SIGN_IN.search(text):
            raise ModelError("It asks you to sign in.")
        raise ModelError(f"Its answer was {'not the JSON asked for' if text.strip() else 'empty'}.")
    findings = [*filter(None, map(_finding, found["facts"][:MOST_FINDINGS]))]
    summaries = dict(
        filter(None, map(_summary, [found.get("summary"), *_list(found, "summaries")]))
    )
    return Answer(summaries, findings, len(found["facts"]) - len(findings))


def _object_in(text: str) -> dict[str, Any] | None:
    """Finds the JSON object, though models think aloud, add a fence or say a few words first."""
    text = text.rpartition("</think>")[2]
    for opening in islice(re.finditer(r'\{\s*"', text), OPENINGS_TRIED):
        try:
            found = json.JSONDecoder(strict=False).raw_decode(text, opening.start())[0]
        except (ValueError, RecursionError):
            continue
        if isinstance(found.get("facts"), list):
            return dict(found)
    return None


def _summary(item: object) -> tuple[int | None, Summary] | None:
    if not isinstance(item, dict):
        return None
    summary = Summary(*(shortened(_line(item.get(n)), LONGEST_SUMMARY) for n in Summary._fields))
    return (_number(item.get("session")), summary) if all(summary) else None


def _finding(item: object) -> Finding | None:
    if not isinstance(item, dict):
        return None
    text, quote = _line(item.get("text")).removesuffix("."), _line(item.get("quote"))
    if not (3 < len(text) <= LONGEST_FACT and 0 < len(quote) <= LONGEST_QUOTE):
        return None
    try:
        kind, verdict = Kind(_word(item.get("kind"))), Verdict(_word(item.get("verdict")) or "add")
    except ValueError:
        return None
    finding = Finding(
        text=text,
        quote=quote,
        kind=kind,
        is_global=_word(item.get("scope")) == "global",
        sure=item.get("sure") is True,
        verdict=verdict,
        target=_number(item.get("target")),
        rationale=shortened(_line(item.get("rationale")), LONGEST_FACT),
        alternatives=_short(_list(item, "alternatives")[:MOST_ALTERNATIVES], LONGEST_ALTERNATIVE),
        approval=_line(item.get("approval")),
        synonyms=_short(_list(item, "synonyms")[:MOST_SYNONYMS], LONGEST_SYNONYM),
    )
    return None if UNUSABLE.search(text) else finding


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
