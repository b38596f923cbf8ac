"""Tells the terms that say what a clause is about from those that say what holds of it."""

from dataclasses import replace

from ..text.stems import pattern
from ..text.thesaurus import OPPOSITES, SETTINGS
from .phrases import GIVES_A_VALUE, MOVED_THING, PURPOSE, VERB
from .terms import Term

_PLACE = pattern(r"\b(?:in|on|at|inside|within|under) (?:the |our |all |any |an? )?$")
_BEFORE_A_VERB = pattern(r"(?:\b(?:we|i|you|always|never|not|dont|must|should|can|may)|n't) $")


def with_scopes(found: list[Term], text: str) -> tuple[Term, ...]:
    """Marks the subject, and the purposes and places that narrow the clause."""
    verb_at = _verb_at(found, text)
    purposes = [match.span(1) for sign in (PURPOSE, MOVED_THING) for match in sign.finditer(text)]
    marked: list[Term] = []
    for n, term in enumerate(found):
        modifies = any(t.kind == "word" and t.start - term.end <= 1 for t in found[n + 1 : n + 2])
        other_values = [other for other in found if other is not term and _is_value(other)]
        # The Python of "Python code" and of "tabs for Python" is no value.
        qualifies = modifies or bool(other_values)
        if term.kind in ("quantity", "version"):
            scopes = False
        elif term.end <= verb_at:
            is_topic = term.kind in ("name", "location") and not GIVES_A_VALUE.match(text, verb_at)
            scopes = term.kind == "word" or qualifies or is_topic
        elif any(start <= term.start < end for start, end in purposes):
            scopes = term.is_wording or qualifies
        elif _PLACE.search(text[: term.start]):
            scopes = term.key in SETTINGS or any(_is_value(t) and not t.scopes for t in marked)
        elif marked and marked[-1].start > verb_at and _continues(marked[-1], term, text):
            scopes = True
        elif term.attributes in (("language",), ("format",)):  # "indent YAML with 2 spaces"
            scopes = any(t.start > term.end for t in other_values) or (modifies and not verb_at)
        else:
            scopes = term.key in SETTINGS and not term.attributes
        is_verb = term.kind == "word" and _is_verb(term, text, verb_at)
        marked.append(replace(term, scopes=scopes, in_subject=term.end <= verb_at, is_verb=is_verb))
    return tuple(marked)


def _verb_at(found: list[Term], text: str) -> int:
    """Where the subject ends. The "run" of `npm run dev` is no verb."""
    values = [range(term.start, term.end) for term in found if not term.is_wording]
    starts = (verb.start() for verb in VERB.finditer(text))
    return next((start for start in starts if not any(start in span for span in values)), 0)


def _is_verb(term: Term, text: str, verb_at: int) -> bool:
    is_participle = term.said.endswith(("ed", "en")) and term.start > verb_at
    return term.start == verb_at or is_participle or bool(_BEFORE_A_VERB.search(text[: term.start]))


def _is_value(term: Term) -> bool:
    return bool(term.attributes) and term.kind != "version" and term.key not in OPPOSITES


def _continues(before: Term, term: Term, text: str) -> bool:
    return before.scopes and text[before.end : term.start] in (" ", "-")
