"""Reads each sentence of a prompt in its setting: whose it is, and what leads or limits it."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ..model import Doubt
from ..transcripts.spans import PASTE_MARK, stored_prompt
from . import limits
from .leads import bare, inline_lead, is_own_lead, lines_of
from .prose import Clause, cut, masked, sentences, without_marked_blocks
from .voice import doubt_about, passes_on_a_view
from .wording import tidy
from .words import pattern

LONGEST_LABEL = 100  # a longer lead stays out of the fact's words
SHORT_CONDITION = 8  # words

# A place, a condition, a warning, or a bare name or topic.
_LABEL = pattern(r"""
    (?:only|just|for|in|on|when\w*|while|if|during|under|inside|outside|before|after|unless)\b
    |\S+(?: \S+)?$|.*(?:\b(?:never|avoid|stop|bad|mistakes?|anti.?patterns?|forbidden|banned)\b
    |\b(?:not|no|don'?t|shouldn'?t|mustn'?t) (?:\w+ ){0,3}(?:do|any|these|following|allowed)\b
    |\b(?:do not|don'?t|don'?ts|must not|should not)$)""")
_STATES = pattern(r"(?:we|i|our|my|always|never|don't|do not|use)\b")


class _Stretch:
    """The person's sentences between two marked pastes. Most hold no fact, so it is judged late."""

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
        return doubt_about(unmarked, shows_a_block)

    @cached_property
    def leads(self) -> list[tuple[tuple[str, ...], bool]]:
        return list(_leads_of(self.text, self.sentences))

    @cached_property
    def untouched(self) -> range:
        """The places of the sentences that no later one takes back, and no earlier one limits."""
        shadows = [*enumerate(shadow for _, shadow in self.sentences)]
        first = max((n for n, shadow in shadows if limits.reaches_back(shadow)), default=0)
        last = min((n for n, s in shadows if limits.sets_the_scene(s)), default=len(shadows))
        return range(first, last + 1)


class Passage:
    """One of the person's sentences."""

    def __init__(self, stretch: _Stretch, place: int) -> None:
        self._stretch, self._place = stretch, place
        self.text, self.shadow = stretch.sentences[place]

    @property
    def leads(self) -> tuple[str, ...]:
        return self._stretch.leads[self._place][0]

    def clauses(self) -> Iterator[Clause]:
        return self.with_limits(cut(self.text, self.shadow))

    def with_limits(self, found: Iterable[Clause]) -> Iterator[Clause]:
        """Its clauses, each joined to any limit that follows it."""
        for clause in found:
            limit = limits.LIMIT.match(clause.after)
            if limit and (limit["exception"] or len(clause.after.split()) <= SHORT_CONDITION):
                whole = self.text[len(clause.before) :].strip()
                # A condition may also belong to what comes next.
                yield Clause(whole, clause.before, "", doubt=_unsure(not limit["exception"]))
                return
            yield replace(clause, doubt=Doubt.UNSURE) if limit else clause

    def placed(self, clause: Clause) -> Clause:
        """One of those clauses, with its quote, label, limit and doubt."""
        leads = [*self.leads, inline_lead(self.text[: len(clause.before)])]
        labels = [bare(lead) for lead in leads if not is_own_lead(lead)]
        inner = tidy(inline_lead(clause.text))  # a lead that no cut took away
        is_led = labels or not (is_own_lead(inner) or _STATES.match(inner))
        limit, remark = self._next_sentence
        return replace(
            clause,
            quote="\n".join([*self.leads, f"{self.text.strip()} {limit or remark}".strip()]),
            label=": ".join(filter(_is_a_label, labels)),
            limit=limit,
            doubt=self.doubt or clause.doubt or _unsure(is_led or limits.is_qualified(clause)),
        )

    @cached_property
    def _next_sentence(self) -> tuple[str, str]:
        """First if it limits this one or takes it back, and second if it only might."""
        stretch, place = self._stretch, self._place + 1
        if place == len(stretch.sentences):
            return "", ""
        text, shadow = stretch.sentences[place]
        if limits.limits_the_last(shadow):
            return text.strip(), ""
        matters = not stretch.doubt and place != stretch.introduction
        return "", text.strip() if matters and limits.may_limit(self.shadow, shadow) else ""

    @cached_property
    def doubt(self) -> Doubt | None:
        stretch, place = self._stretch, self._place
        return stretch.doubt or _unsure(
            any(self._next_sentence)
            or stretch.leads[place][1]
            or place not in stretch.untouched
            or (place == stretch.introduction and passes_on_a_view(self.shadow))
        )


def passages(prompt: str) -> list[Passage]:
    """The person's sentences, in order."""
    parts = stored_prompt(prompt).typed.split(PASTE_MARK)
    stretches = [_Stretch(part, n > 0, n < len(parts) - 1) for n, part in enumerate(parts)]
    return [Passage(one, n) for one in stretches for n in range(len(one.sentences))]


def own_clauses(prompt: str) -> Iterator[Clause]:
    """The clauses that are the person's word as they stand."""
    for passage in passages(prompt):
        found = () if passage.doubt else map(passage.placed, passage.clauses())
        yield from (clause for clause in found if not clause.doubt)


def _unsure(reason: object) -> Doubt | None:
    return Doubt.UNSURE if reason else None


def _leads_of(text: str, own: Sequence[tuple[str, str]]) -> Iterator[tuple[tuple[str, ...], bool]]:
    """For each sentence, its leads, and whether any earlier line led in a way that isn't known."""
    lines = list(lines_of(text))
    starts, at = [line.start for line in lines], 0
    for sentence, _ in own:
        at = max(at, text.find(sentence, at))
        if place := bisect_right(starts, at):
            line = lines[place - 1]
            inline = inline_lead(text[line.start : at])
            yield (*line.leads, *filter(None, [inline])), line.follows_a_strange_lead
        else:
            yield (), True
        at += len(sentence)


def _is_a_label(lead: str) -> bool:
    """Whether it says where or how what follows holds, and so belongs in the fact's words."""
    return len(lead) <= LONGEST_LABEL and bool(_LABEL.match(masked(lead)))
