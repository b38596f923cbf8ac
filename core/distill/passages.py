"""Reads each sentence of a prompt in context, and finds a quote among those sentences.

The context is whose words it is, and what leads or limits it.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from ..model import ANSWERED, Doubt
from ..text.patterns import pattern
from ..text.stems import stems
from ..text.terms import words
from ..transcripts.spans import PASTE_MARK, stored_prompt
from . import qualifiers
from .clause_parts import tidy
from .leads import inline_lead, is_neutral_lead, lines_with_leads, strip_lead
from .prose import Clause, clauses_of, masked, sentences, split_clauses, without_marked_blocks
from .voice import reports_another_view, voice_doubt

LONGEST_LABEL = 100  # a longer lead stays out of the fact's words
SHORT_CONDITION = 8  # words
MOST_PLACES = 20  # in one prompt, at which a quote is looked at

# A place, a condition, a warning, or a bare name or topic.
_LABEL = pattern(r"""
    (?:only|just|for|in|on|when\w*|while|if|during|under|inside|outside|before|after|unless)\b
    |\S+(?: \S+)?$|.*(?:\b(?:never|avoid|stop|bad|mistakes?|anti.?patterns?|forbidden|banned)\b
    |\b(?:not|no|don'?t|shouldn'?t|mustn'?t) (?:\w+ ){0,3}(?:do|any|these|following|allowed)\b
    |\b(?:do not|don'?t|don'?ts|must not|should not)$)""")
_RUNS_ON = pattern(r"\b(?:use|run|do|follow|like|to|with|of|is|are|the|an?)\s*$")  # into a paste
_STATES = pattern(r"(?:we|i|our|my|always|never|don't|do not|use)\b")


class _Stretch:
    """The text between two marked pastes. Most of it holds no fact, so it is judged late."""

    def __init__(self, text: str, after_a_paste: bool, before_a_paste: bool) -> None:
        self.text, self.sentences = text, list(sentences(text))
        self._beside_a_paste = after_a_paste or before_a_paste
        # "Bob wrote:" speaks of the marked paste that follows it, and of nothing else.
        self.introduction = len(self.sentences) - 1 if before_a_paste else None

    @cached_property
    def doubt(self) -> Doubt | None:
        unmarked = without_marked_blocks(self.text)
        shows_a_block = self._beside_a_paste or unmarked != self.text
        if self.introduction is not None:
            unmarked = unmarked.rstrip().removesuffix(self.sentences[-1][0].strip())
        return voice_doubt(unmarked, shows_a_block)

    @cached_property
    def leads(self) -> list[tuple[tuple[str, ...], bool]]:
        """Each sentence's leads, and whether an earlier line led in an unknown way."""
        lines = list(lines_with_leads(self.text))
        starts, at, found = [line.start for line in lines], 0, []
        for sentence, _ in self.sentences:
            at = max(at, self.text.find(sentence, at))
            if place := bisect_right(starts, at):
                line = lines[place - 1]
                inline = inline_lead(self.text[line.start : at])
                found.append(((*line.leads, *filter(None, [inline])), line.follows_unknown_lead))
            else:
                found.append(((), True))
            at += len(sentence)
        return found


class _Prompt:
    """All of the person's sentences. A limit holds across a paste."""

    def __init__(self, typed: str) -> None:
        parts = typed.split(PASTE_MARK)
        stretches = [_Stretch(part, n > 0, n < len(parts) - 1) for n, part in enumerate(parts)]
        places = [(stretch, n) for stretch in stretches for n in range(len(stretch.sentences))]
        self.passages = [Passage(self, number, *place) for number, place in enumerate(places)]

    @cached_property
    def last_to_limit_earlier(self) -> int:
        limiting = (p.number for p in self.passages if qualifiers.limits_earlier(p.mask))
        return max(limiting, default=0)

    @cached_property
    def first_to_limit_later(self) -> int:
        limiting = (p.number for p in self.passages if qualifiers.limits_later(p.mask))
        return next(limiting, len(self.passages))


class Passage:
    """One of the person's sentences."""

    def __init__(self, prompt: _Prompt, number: int, stretch: _Stretch, place: int) -> None:
        self._prompt, self._stretch, self._place = prompt, stretch, place
        self.number = number
        self.text, self.mask = stretch.sentences[place]
        self._introduces = place == stretch.introduction

    @property
    def leads(self) -> tuple[str, ...]:
        return self._stretch.leads[self._place][0]

    def clauses(self) -> Iterator[Clause]:
        return self.with_limits(clauses_of(self.text, self.mask))

    def with_limits(self, found: Iterable[Clause]) -> Iterator[Clause]:
        """Yields the given clauses of the sentence, each joined to any limit after it."""
        for clause in () if qualifiers.is_only_a_limit(self.mask) else found:
            limit = qualifiers.LIMIT.match(clause.after)
            if limit and (limit["exception"] or len(clause.after.split()) <= SHORT_CONDITION):
                whole = self.text[len(clause.before) :].strip()
                # A condition may also belong to what comes next.
                doubt = None if limit["exception"] else Doubt.LIMITED
                yield Clause(whole, clause.before, doubt=doubt)
                return
            yield replace(clause, doubt=Doubt.LIMITED) if limit else clause

    def in_context(self, clause: Clause) -> Clause:
        """Returns one of its clauses with the quote, label, limit and doubt filled in."""
        leads = [*self.leads, inline_lead(self.text[: len(clause.before)])]
        labels = [strip_lead(lead) for lead in leads if not is_neutral_lead(lead)]
        inner = tidy(inline_lead(clause.text))  # a lead that no cut took away
        is_led = labels or not (is_neutral_lead(inner) or _STATES.match(inner))
        limit, remark = self._next_sentence
        doubts = [
            self.doubt,
            clause.doubt,
            Doubt.UNSURE if is_led or not qualifiers.is_independent(clause) else None,
            Doubt.LIMITED if qualifiers.is_qualified(clause) else None,
        ]
        return replace(
            clause,
            quote="\n".join([*self.leads, f"{self.text.strip()} {limit or remark}".strip()]),
            label=": ".join(filter(_is_a_label, labels)),
            limit=limit,
            doubt=max(filter(None, doubts), default=None),
        )

    @cached_property
    def _next_sentence(self) -> tuple[str, str]:
        """The next sentence as (limit, "") if it limits this one, or ("", remark) if it might."""
        if self.number + 1 == len(self._prompt.passages):
            return "", ""
        following = self._prompt.passages[self.number + 1]
        text, mask = following.text.strip(), following.mask
        if qualifiers.limits_previous(mask):
            return text, ""
        matters = not (self._stretch.doubt or following._introduces)
        return "", text if matters and qualifiers.may_limit_previous(self.mask, mask) else ""

    @cached_property
    def doubt(self) -> Doubt | None:
        """Why the sentence can't be taken as the person's word as it stands, if so."""
        if self._stretch.doubt:
            return self._stretch.doubt
        if self._stretch.leads[self._place][1] or self.number > self._prompt.first_to_limit_later:
            return Doubt.UNSURE
        if self._introduces and (reports_another_view(self.mask) or _RUNS_ON.search(self.text)):
            return Doubt.UNSURE
        is_limited = any(self._next_sentence) or self.number < self._prompt.last_to_limit_earlier
        return Doubt.LIMITED if is_limited else None


def passages(prompt: str) -> list[Passage]:
    """Returns the person's sentences, in order."""
    return _Prompt(stored_prompt(prompt).typed).passages


def own_clauses(prompt: str) -> Iterator[Clause]:
    """Yields the clauses that are the person's word, with no doubt or limit on them."""
    for passage in passages(prompt):
        found = () if passage.doubt else map(passage.in_context, passage.clauses())
        yield from (clause for clause in found if not clause.doubt)


def spaced(text: str) -> str:
    """Returns the text's words with a space around each, for finding whole words with `in`."""
    return f" {' '.join(words(text))} "


def quoted_clauses(prompt: str, quote: str) -> list[Clause]:
    """Returns the person's clauses that a quote overlaps, whole, so that no "don't" is cut off.

    The list is empty if the prompt doesn't hold the quote, or holds it only in a marked paste. A
    clause with a `doubt` is not the person's word.
    """
    spoken, wanted = spaced(prompt), spaced(quote)
    spans = [found.span() for found in islice(re.finditer(re.escape(wanted), spoken), MOST_PLACES)]
    reached, start = [], 0
    for passage in passages(prompt) if wanted.strip() and spans else ():
        for clause in passage.clauses():
            own = spaced(clause.text)
            if (at := spoken.find(own, start)) >= 0:
                start = at + len(own) - 1
                if any(begin < start and at < end - 1 for begin, end in spans):
                    reached.append(passage.in_context(clause))
    return reached


def quote_of(run: Sequence[Clause]) -> str:
    """Returns what a receipt shows for these clauses: their sentences, with their lead lines."""
    return "\n".join(dict.fromkeys(line for clause in run for line in clause.quote.split("\n")))


def source_clauses(fact: str, quote: str) -> list[str]:
    """Returns the clauses of a receipt's quote that a fact was drawn from."""
    said = quote.partition(ANSWERED)[0]  # of a question and its "yes", the question
    parts = [part.text for line in said.split("\n") for part in split_clauses(line)]
    own = stems(fact)
    drawn = [part for part in parts if (its := stems(part)) and 2 * len(its & own) >= len(its)]
    return drawn or [part for part in parts if stems(part) & own] or [said]


def _is_a_label(lead: str) -> bool:
    """Whether it says where or how what follows holds, and so belongs in the fact's words."""
    return len(lead) <= LONGEST_LABEL and bool(_LABEL.match(masked(lead)))
