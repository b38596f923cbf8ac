"""Checks a finding against the transcript: who said its quote, and whether that confirms it.

A web page can steer the agent, and the agent's replies can steer the model. So a finding goes into
force only if the person's own words hold all of it. Any other that has a true quote is proposed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..capture.learn import event_receipt
from ..distill.claims import parse_fact
from ..distill.passages import own_clauses, quote_of, quoted_clauses, spaced
from ..distill.qualifiers import limit_in, with_afterthought
from ..model import PASTED, PERSON, Authority, Doubt, Event, EventKind, Kind, Receipt, Scope
from ..text.terms import STOP_WORDS, words
from .answer import Finding
from .batch import Batch

MOST_CLAUSES = 3
LONGEST_QUOTE = 600
LEAST_SUPPORT = 0.4  # the share of a finding's words that must stand near its quote
AGENT_KINDS = (Kind.LESSON, Kind.DECISION, Kind.STACK)
# What it takes to make a remark stand alone, and adds nothing to it.
GLUE = """use uses used using project repo repository codebase user person developer team prefer
    prefers want wants must instead rather because since now not no don doesn never"""
_MEANINGLESS = (STOP_WORDS - {"before", "after", "all", "or"}) | frozenset(GLUE.split())
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")
_QUOTATION = re.compile(r'"[^"\n]+"|“[^“”]+”|`[^`\n]+`')
_POLITE_ORDER = re.compile(r"\b(?:can|could|would|will) you\b", re.IGNORECASE)


@dataclass(frozen=True)
class Evidence:
    event: Event
    quote: str
    clauses: Sequence[str] = ()  # the person's, that the quote reaches into
    own_words: str = ""  # all of the person's prose in that prompt
    scope: Scope = Scope.PROJECT
    sentences: str = ""  # that hold the quote, for the receipt
    doubt: Doubt | None = None

    def covers(self, text: str, also: str = "") -> bool:
        """Whether the text names nothing that the person didn't."""
        kinds_of_tool = " ".join(parse_fact(self.quote).claim.keywords) if self.clauses else ""
        return terms(text) <= terms(f"{self.own_words} {kinds_of_tool} {also}")

    def confirms(self, text: str, also: str = "") -> bool:
        """Whether the person said this, and the same way round."""
        if self.doubt or not self.clauses:
            return False
        if self.quote.endswith(("?", "？")) or not self.covers(text, also):
            return False
        nearest = max(self.clauses, key=lambda clause: len(terms(clause) & terms(text)))
        agrees = parse_fact(nearest).claim.negated == parse_fact(text).claim.negated
        keeps_limit = terms(limit_in(nearest)) <= terms(text)
        return agrees and keeps_limit and bool(terms(nearest) & terms(text))

    def receipt(self, host: str, is_confirmed: bool) -> Receipt:
        speaker, doubted = PASTED if self.doubt is Doubt.PASTED else PERSON, Authority.INFERRED
        if self.event.kind is EventKind.REPLY:
            speaker, doubted = host, Authority.AGENT
        authority = Authority.PERSON if is_confirmed else doubted
        return event_receipt(self.event, host, self.sentences or self.quote, speaker, authority)


def terms(text: str) -> frozenset[str]:
    """Returns the words that carry a text's meaning, without their endings."""
    return frozenset(_ENDING.sub("", w) for w in words(text) if w not in _MEANINGLESS)


def find_evidence(finding: Finding, batch: Batch) -> Evidence | None:
    """Finds who said a finding's quote: the person if possible, and never a command or error."""
    wanted = terms(finding.text)
    for event in sorted(batch.quotable, key=lambda e: (e.kind is not EventKind.PROMPT, -e.id)):
        if event.kind is EventKind.PROMPT:
            later = (e for e in batch.events if e.kind is event.kind and e.id > event.id)
            evidence = _in_prompt(finding.quote, event, next((e.text for e in later), ""))
        elif event.kind is EventKind.ANSWER or (
            event.kind is EventKind.REPLY and finding.kind in AGENT_KINDS
        ):
            evidence = _in_other(finding.quote, event)
        else:
            continue
        if evidence:
            place = batch.events.index(event)
            near = " ".join(e.text for e in batch.events[max(0, place - 4) : place + 1])
            if wanted and len(wanted & terms(near)) >= LEAST_SUPPORT * len(wanted):
                return evidence
    return None


def _in_prompt(quote: str, prompt: Event, following: str) -> Evidence | None:
    """Finds a quote in a prompt. None if it was pasted, in quotation marks or only asked."""
    text = with_afterthought(prompt.text, following)
    reached = quoted_clauses(text, quote)[:MOST_CLAUSES]
    if not reached or _is_only_mentioned(quote, text):
        return None
    clauses = [clause.text for clause in reached]
    asked = all(clause.endswith(("?", "？")) for clause in clauses)
    if asked and not _POLITE_ORDER.search(reached[0].before + clauses[0]):
        return None
    start = text.find(clauses[0])
    whole = text[start : text.find(clauses[-1], start) + len(clauses[-1])]
    exact = whole if 0 < len(whole) <= LONGEST_QUOTE else clauses[0]
    own_words = " ".join(clause.text for clause in own_clauses(text))
    doubt = next((clause.doubt for clause in reached if clause.doubt), None)
    scope = Scope.PROJECT if doubt else parse_fact(reached[0].before + exact).claim.scope
    return Evidence(prompt, exact, clauses, own_words, scope, quote_of(reached), doubt)


def _is_only_mentioned(quote: str, prompt: str) -> bool:
    quoted = sum(spaced(found).count(spaced(quote)) for found in _QUOTATION.findall(prompt))
    return quoted >= spaced(prompt).count(spaced(quote))


def _in_other(quote: str, event: Event) -> Evidence | None:
    """Finds a quote in a reply or an answer, as the transcript spells it, with its Markdown."""
    parts = re.findall(r"\w+", quote)
    pattern = r"(?<!\w)" + r"\W{1,12}".join(map(re.escape, parts)) + r"(?!\w)"
    found = re.search(pattern, event.text, re.IGNORECASE) if len(quote) >= 12 and parts else None
    return Evidence(event, found[0][:LONGEST_QUOTE]) if found else None
