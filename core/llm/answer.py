"""Reads what the model wrote. Nothing in it is trusted: not its shape, its size or its text."""

import json
import re
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from typing import Any

from ..capture.clean import clean
from ..capture.summary import shortened
from ..errors import ModelError
from ..model import Kind

MOST_FINDINGS = 12
LONGEST_FACT, LONGEST_QUOTE, LONGEST_SUMMARY = 240, 1000, 300
MOST_ALTERNATIVES = 5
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


@dataclass(frozen=True)
class Answer:
    goal: str
    outcome: str
    findings: list[Finding]
    malformed: int


def read_answer(text: str) -> Answer:
    """Parses the model's answer. An error never quotes it, as it may repeat the session."""
    if (found := _object_in(text)) is None:
        if len(text) < 1000 and SIGN_IN.search(text):
            raise ModelError("It asks you to sign in.")
        raise ModelError(f"Its answer was {'not the JSON asked for' if text.strip() else 'empty'}.")
    summary = found["summary"] if isinstance(found.get("summary"), dict) else {}
    goal, outcome = (shortened(_line(summary.get(n)), LONGEST_SUMMARY) for n in ("goal", "outcome"))
    findings = [*filter(None, map(_finding, found["facts"][:MOST_FINDINGS]))]
    return Answer(goal, outcome, findings, len(found["facts"]) - len(findings))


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


def _finding(item: object) -> Finding | None:
    if not isinstance(item, dict):
        return None
    text, quote = _line(item.get("text")).removesuffix("."), _line(item.get("quote"))
    if not (3 < len(text) <= LONGEST_FACT and 0 < len(quote) <= LONGEST_QUOTE):
        return None
    try:
        kind, verdict = Kind(_word(item.get("kind"))), Verdict(_word(item.get("verdict", "add")))
    except ValueError:
        return None
    target = re.fullmatch(r"m?([0-9]{1,15})", str(item.get("target")))
    options = item["alternatives"] if isinstance(item.get("alternatives"), list) else []
    finding = Finding(
        text=text,
        quote=quote,
        kind=kind,
        is_global=_word(item.get("scope")) == "global",
        sure=item.get("sure") is True,
        verdict=verdict,
        target=int(target[1]) if target else None,
        rationale=shortened(_line(item.get("rationale")), LONGEST_FACT),
        alternatives=tuple(o for o in map(_line, options[:MOST_ALTERNATIVES]) if 0 < len(o) <= 80),
    )
    return None if UNUSABLE.search(text) else finding


def _line(value: object) -> str:
    return " ".join(clean(value, 4 * LONGEST_QUOTE).split()) if isinstance(value, str) else ""


def _word(value: object) -> str:
    return value.strip().lower() if isinstance(value, str) else ""
