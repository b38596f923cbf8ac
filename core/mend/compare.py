"""Compares the rules of a page before and after an edit."""

import re
from collections import Counter

from ..curate.agent_guard import instructs
from ..importers.sources.headings import is_foreign
from ..importers.sources.markdown import Rule
from ..importers.sources.paragraphs import plain
from ..model import UNDER
from ..text.leads import Sense, sense
from .page import Page

ESCAPE = re.compile(r"\\(?=[^\w\s])")
MARKS = re.compile(r"[\W_]+")
STEP = re.compile(r" \(step \d+\)")
HARMLESS = (0, 0)


def harm(before: list[Rule], after: list[Rule], result: Page) -> tuple[int, int] | None:
    """Counts the rules that now read differently, and those with another context.

    None if one has lost its own words, or has lost or gained words that limit or reverse it.
    """
    was, now = (Counter(rule.text for rule in rules) for rules in (before, after))
    changed = was - now
    for rule in (rule for rule in before if changed[rule.text]):
        if not _lives_on(rule, before, after, result):
            return None
    moved = Counter(map(_meaning, before)) - Counter(map(_meaning, after))
    return changed.total() + (now - was).total(), moved.total()


def new_rule(before: list[Rule], result: Page, words: str) -> Rule | None:
    """Returns the rule that says these words and no less, if the others are none the worse."""
    known = Counter((rule.text, rule.quote) for rule in before)
    new = Counter((rule.text, rule.quote) for rule in result.rules) - known
    for made in (rule for rule in result.rules if new[rule.text, rule.quote]):
        is_plain = is_alike(made.quote, words) and not _limits(made)
        if (is_plain or is_alike(made.text, words)) and made.line - 1 not in result.code:
            others = [rule for rule in result.rules if rule is not made]
            return made if harm(before, others, result) is not None else None
    return None


def opening_of(rule: Rule) -> str:
    """Returns the words from above a rule that open its text, with their colon."""
    own = plain(rule.quote).rstrip(":,; ")
    return rule.text.removesuffix(own) if rule.text.endswith(own) else ""


def is_relied_on(words: str, rules: list[Rule]) -> bool:
    """Whether these words are a label or a condition that some rule is read under."""
    leads = (lead for r in rules for lead in (*opening_of(r).split(": "), *r.context.split(UNDER)))
    said = plain(words).rstrip(":").rpartition(": ")[2]
    is_an_order = instructs(said) and sense(said) is not Sense.LIMITS
    return not is_an_order and _letters(said) in {*map(_letters, leads)} - {""}


def is_alike(a: str, b: str) -> bool:
    """Whether two wordings differ only in markup, case and a full stop."""

    def bare(text: str) -> str:
        return plain(ESCAPE.sub("", text)).replace("\\", "").rstrip(".").casefold()

    return bare(a) == bare(b)


def _lives_on(rule: Rule, before: list[Rule], after: list[Rule], result: Page) -> bool:
    """Its neighbours may be grouped anew, as when a long item has become a short one."""
    own = _letters(rule.quote)
    heirs = [r for r in after if own in _letters(r.quote) or _letters(r.quote) in own]
    limits = [*map(_letters, _limits(rule))]
    if not heirs:
        return own in _letters(result.body)
    beside = [other.quote for other in before if rule.line - 3 <= other.last_line <= rule.last_line]
    known = _letters(" ".join([rule.text, *beside]))
    return any(
        all(limit in _letters(heir.text) for limit in limits)
        and all(_letters(limit) in known for limit in _limits(heir))
        for heir in heirs
    )


def _limits(rule: Rule) -> list[str]:
    leads = filter(None, STEP.sub("", opening_of(rule)).split(": "))
    return [n for n in leads if sense(n) not in (Sense.TOPIC, Sense.APPROVES) or is_foreign(n)]


def _letters(text: str) -> str:
    return MARKS.sub("", text)


def _meaning(rule: Rule) -> tuple[str, str]:
    return rule.text, rule.context
