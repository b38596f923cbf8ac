"""Reads each sentence of a prompt in its setting: whose it is, and what leads or limits it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..model import Doubt
from ..transcripts.spans import PASTE_MARK, stored_prompt
from .leads import bare, inline_lead, is_own_lead, lines_of
from .prose import VERBS, Clause, cut, masked, sentences, without_marked_blocks
from .voice import doubt_about, passes_on_a_view
from .wording import tidy
from .words import pattern

LONGEST_LABEL = 100  # a longer lead stays out of the fact's words
SHORT_CONDITION = 8  # words

_EXCEPTS = r"""only|unless|except\w*|as long as|so long as|provid(?:ed|ing)(?= that| you| the| it)
    |other than|apart from|aside from|save for|barring|excluding|with the exception|at least|(?:not
    |never|just) (?:on|in|for|when|if|during|with|to|at|while|before|after)|(?:where|when|if
    |wherever|whenever) (?:possible|practical|reasonable)|within reason|mostly|in most cases
    |most of the time|außer|nur|sauf|seulement|excepto|salvo|solo|exceto|кроме|только"""
_CONDITION = r"if|when|whenever|while|until|once|during|outside|for(?! example)|in|on|at|assuming"
_JOINT = (
    r"[\s,;(—–-]*(?:(?:but|and|though|although|well|ok|okay|that is|i mean|aber|mais|pero),? )*"
)
_LIMIT = pattern(rf"{_JOINT}(?:(?P<sure>{_EXCEPTS})|{_CONDITION})\b")
_EXCEPTION = pattern(rf"(?:[,;(—–]| -| but) ?(?:but )?(?:{_EXCEPTS})\b|\b(?:unless|except)\b")
_CONTRAST = pattern(r"""
    ^[\s,;(—–-]*(?:but|though|although|however|yet|or|aber|mais|pero)\b|\b(?:unless|except
    |but only)\b|\b(?:though|however|tho)\W*$""")
_LIMITS_THE_LAST = pattern(rf"""
    {_JOINT}(?:{_EXCEPTS})\b|[\s(]*(?:but|however|although|though|that said|otherwise)\b
    |{_JOINT}(?:{_CONDITION})(?: [^\s,]+){{1,5}}(?:, (?:that is|i mean|anyway|at least))?\W*$
    |.*\b(?:(?:is|are|'s) (?:fine|ok|okay|allowed|exempt|different)|though|tho)\b""")
_LIMITS_ANY = pattern(r"""
    \b(?:(?:the|one|only|sole|an|two) exceptions?|exceptions?(?= ?:| is| are| for)(?<!no exceptions)
    |(?:only|not|n't|just) (?:appl(?:y|ies)|holds?|counts?|goes for|matters?)|appl(?:y|ies) only
    |(?:this|that|these|it|all)(?: is| are|'s) (?:only|just) (?:for|about|in|on|when|while)
    |(?:talking|speaking) (?:only |just )?(?:about|of))\b""")
_TAKES_BACK = pattern(r"""
    \b(?:i meant|i mean(?! (?:it|that)\b)|meant to (?:say|type|write)|(?:scratch|strike|scrap|cancel
    |ignore|forget|disregard)[ ](?:that|this|all that|the (?:above|last)|what i|my last)|never ?mind
    |nvm|(?:no|actually),? wait|(?:wait|actually|hmm+|well|oh),? (?:no|not|don't|maybe)
    |on second thoughts?|take (?:that|it) back|my (?:bad|mistake)|oops|whoops|(?<!the )typo
    |correction|make (?:that|it) \S+$|or rather|or not(?!\?)|changed? my mind|wrong (?:window|chat
    |repo|project|terminal|tab)|the other way (?:a?round))\b|(?:^|[.,;!—–-] ?)(?:(?:sorry|actually
    |wait|err+|erm|nope|nah)\b(?:[,.!]| \S+\W*$)|no[,.!])|(?:^| )\*\w+$""")
_SETS_THE_SCENE = pattern(r"""
    (?:(?:only|just|and|now|ok|so),? )*(?:for|in|on|when|while|if|during|regarding|about|re)
    (?: [^\s,]+){1,6}\W*$""")
_CONJUNCTION = pattern(
    r"(?:and|but|so|also|btw|by the way|fyi|then|because|oh|plus|remember|note)\b"
)
_BOUNDARY = pattern(rf"(?:[,;:(—–.!?，、；：]|\s-|\b{_CONJUNCTION.pattern})\W*$")
_FRAME = pattern(r"""
    (?:per|in|at|for|if|when|whenever|while|as|to|from|with|on|unlike|under|during|until|unless|only
    |inside|outside|within|once|before|after|the way|back|suppose|say|imagine)\b""")
_AN_ERRAND = pattern(
    rf"(?:\w+, )?(?:please |can you |could you |let's )?(?!do |avoid)(?:{VERBS})\b"
)


@dataclass(frozen=True)
class Passage:
    """One of the person's sentences."""

    text: str
    shadow: str  # with its quotations masked
    leads: tuple[str, ...]
    limit: str  # the next sentence, if it limits this one or takes it back
    doubt: Doubt | None

    @property
    def quote(self) -> str:
        """What a receipt shows."""
        return "\n".join([*self.leads, f"{self.text.strip()} {self.limit}".strip()])

    def placed(self, found: Iterable[Clause]) -> Iterator[Clause]:
        """Its clauses, each with any limit that follows it, and with the doubt that it is in."""
        done = 0
        for clause in found:
            if len(clause.before) >= done:
                clause = self._place(clause)
                done = len(clause.before) + len(clause.text)
                yield clause

    def _place(self, clause: Clause) -> Clause:
        is_sure = not _CONTRAST.search(clause.after)
        if limit := _LIMIT.match(clause.after):
            is_sure = bool(limit["sure"])
            if is_sure or len(clause.after.split()) <= SHORT_CONDITION:
                clause = Clause(self.text[len(clause.before) :].strip(), clause.before, "")
        own = masked(clause.text)
        is_sure = is_sure and _stands_free(clause) and not _TAKES_BACK.search(clause.after)
        is_sure = is_sure and not _TAKES_BACK.search(own, 1)
        leads = [*self.leads, *filter(None, [inline_lead(self.text[: len(clause.before)])])]
        labels = [bare(lead) for lead in leads if not is_own_lead(lead)]
        return replace(
            clause,
            quote=self.quote,
            label=": ".join(label for label in labels if _is_a_label(label)),
            limit=self.limit,
            doubt=self.doubt or (None if is_sure and not labels else Doubt.UNSURE),
        )


def passages(prompt: str) -> list[Passage]:
    """The person's sentences. Each stretch between marked pastes is judged by itself."""
    parts = stored_prompt(prompt).typed.split(PASTE_MARK)
    last = len(parts) - 1
    return [p for n, part in enumerate(parts) for p in _passages(part, n > 0, n < last)]


def clauses(prompt: str) -> Iterator[Clause]:
    """The clauses of the person's prose."""
    for passage in passages(prompt):
        yield from passage.placed(cut(passage.text, passage.shadow))


def limit_in(clause: str) -> str:
    """The end of a clause from its first exception on, as "but only on your own branches"."""
    found = _EXCEPTION.search(masked(clause))
    return clause[found.start() :] if found else ""


def _passages(text: str, after_a_paste: bool, before_a_paste: bool) -> Iterator[Passage]:
    if not (own := list(sentences(text))):
        return
    unmarked = without_marked_blocks(text)
    shows_a_block = after_a_paste or before_a_paste or unmarked != text
    introduction = own[-1][0].strip() if before_a_paste else ""
    # "Bob wrote:" speaks of the marked paste that follows it, and of nothing else.
    doubt = doubt_about(unmarked.rstrip().removesuffix(introduction), shows_a_block)
    lines = list(lines_of(text))
    starts = [line.start for line in lines]
    reaches_back = [bool(_TAKES_BACK.search(s) or _LIMITS_ANY.search(s)) for _, s in own]
    last_to_reach_back = max((n for n, it_does in enumerate(reaches_back) if it_does), default=-1)
    at, is_led = 0, False
    for n, (sentence, shadow) in enumerate(own):
        at = max(at, text.find(sentence, at))
        line = lines[max(0, bisect_right(starts, at) - 1)] if lines else None
        leads = line.leads if line else ()
        if line and (inline := inline_lead(text[line.start : at])):
            leads += (inline,)
        following = own[n + 1] if n + 1 < len(own) else ("", "")
        limits = bool(following[0]) and (reaches_back[n + 1] or _limits_the_last(following[1]))
        is_unsure = limits or n < last_to_reach_back or is_led or not line
        is_unsure = is_unsure or bool(line and line.follows_a_strange_lead)
        is_unsure = is_unsure or (n == len(own) - 1 and before_a_paste and passes_on_a_view(shadow))
        limit = following[0].strip() if limits else ""
        yield Passage(
            sentence, shadow, leads, limit, doubt or (Doubt.UNSURE if is_unsure else None)
        )
        is_led = is_led or _sets_the_scene(shadow)
        at += len(sentence)


def _limits_the_last(sentence: str) -> bool:
    return bool(_LIMITS_THE_LAST.match(sentence)) and not is_own_lead(sentence)


def _sets_the_scene(sentence: str) -> bool:
    """As "For throwaway scripts." does, for whatever follows."""
    scene = _LIMITS_ANY.search(sentence) or _SETS_THE_SCENE.match(sentence)
    return bool(scene) and not is_own_lead(sentence)


def _stands_free(clause: Clause) -> bool:
    """Whether the words before a clause in its sentence are another thought, and no frame."""
    before = clause.before
    if not (said := tidy(before)) or is_own_lead(said):
        return True
    thoughts = [tidy(thought) for thought in re.split(r"[,;]| [-–—] ", before)]
    is_framed = any(_FRAME.match(thought) and not is_own_lead(thought) for thought in thoughts)
    is_parted = _BOUNDARY.search(before) or _CONJUNCTION.match(clause.text)
    return not is_framed and bool(is_parted or is_own_lead(thoughts[-1]))


def _is_a_label(lead: str) -> bool:
    """Whether it says where or how what follows holds, and so belongs in the fact's words."""
    return 0 < len(lead) <= LONGEST_LABEL and not _AN_ERRAND.match(lead)
