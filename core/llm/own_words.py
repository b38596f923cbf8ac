"""What a quote in a prompt comes to: whether it is the person's own word, and what limits it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..distill.claims import parse_fact
from ..distill.passages import Passage, passages, quote_of, quoted_clauses, spaced
from ..distill.prose import Clause, masked, split_sentences, without_marked_blocks
from ..distill.qualifiers import (
    LIMIT,
    is_independent,
    is_qualified,
    limit_in,
    limits_earlier,
    limits_later,
    takes_back,
    with_afterthought,
)
from ..distill.voice import nearby_voice_doubt
from ..model import Doubt, Scope
from ..text.patterns import pattern
from ..transcripts.spans import stored_prompt
from .wording import clauses_of, share_in, terms_of

LONGEST_OPENING = 300  # characters
MOST_SENTENCES = 200  # of a prompt
SHORT_PROMPT = 8  # sentences, any of which may limit another
NEARBY = 2  # sentences that may do so in a longer one
BRIEF = 140  # characters, within which the distiller's own doubts all stand
LONGEST_LIMIT = 9  # terms; more make a thought of their own

_QUOTATION = re.compile(r'"[^"\n]+"|“[^“”]+”|`[^`\n]+`')
_STANDING = pattern(
    r"\b(?:always|never|stop|every|each|from now on|going forward|in (?:the )?future)\b"
)
_POLITE = pattern(r"\b(?:can|could|would|will) (?:you|we|u)\b|\bwhy (?:did|do|are) you\b")
_CONDITION = pattern(r"\b(?:if(?! possible)|when(?! in fact)|whenever|while|until|as long as)\b")
_WITHDRAWS = pattern(r"""
    (?<!n't )(?<!not )\b(?:forget|disregard|scratch|ignore) (?:that|(?:what )?i (?:just )?said
    |the (?:above|first|last) (?:line|rule|part|bit))(?! \w{4})""")
# A "but" that opens a new thought, as it has none of the words that an exception needs.
_ONLY_GOES_ON = pattern(r"""
    (?:but|however)\b(?!.*\b(?:only|unless|except|if|when|in|on|for|fine|ok|can|may|allowed)\b)""")
_UNSETTLED = pattern(r"""
    (?:^|\n)\W*(?:maybe|perhaps|what if)\b|\b(?:(?:we|i) used to|not sure yet|at some point)\b""")
_ERRAND = pattern(r"\W*(?:then|now|next|and then|after that)\b")
_EXCEPTS = pattern(r"\W*(?:but )?(?:except|unless|other than|apart from)\b")
_SETS_APART = pattern(r"\b(?:except\w*|unless|other than|apart|but|only|not|never|if|when)\b|n't\b")
_UNDOES = pattern(r"\W*(?:(?:actually|wait|no|hm+|sorry|ok)\W+)+(?:revert|undo) (?:that|it|this)\b")
_DECLARES = pattern(
    r"(?<!should )(?<!if )(?<!do )\b(?:let'?s|we should|(?:we|i) want)\b(?!.*, (?:right|or)\?)"
)
_FRAMES = pattern(r"\W*(?:only|just|for|in|on|when|while|if|during|this|these)\b")
_PASSING = pattern(r"""
    (?<!not )(?<!not just )(?<!not only )\b(?:just )?(?:for (?:now|the (?:moment|time being)|today)
    |temporarily|this (?:time|once)|(?:for|in|during) this (?:task|session|run|demo))\b""")


@dataclass(frozen=True)
class OwnWords:
    text: str  # all that the person said in that prompt
    sentences: str  # that hold the quote
    limits: tuple[str, ...]  # that a faithful fact keeps
    voice: Doubt | None  # why they may be someone else's
    asks: bool
    is_taken_back: bool
    scope: Scope

    def doubt(self, fact: str) -> str:
        """Returns why these words can't vouch for a fact as it is worded, if so."""
        if self.voice:
            return "These words may be pasted, or someone else's."
        if self.is_taken_back:
            return "You may have taken this back."
        if self.asks:
            return "You asked this, and didn't state it."
        if (passing := _PASSING.search(self.sentences)) and not _PASSING.search(fact):
            return f"You said it “{passing[0]}”."
        if (hedge := _UNSETTLED.search(self.sentences)) and not _UNSETTLED.search(fact):
            return f"You said “{hedge[0]}”."
        if (
            _ERRAND.match(self.sentences)
            and _STANDING.search(fact)
            and not _STANDING.search(self.text)
        ):
            return "You asked for this once, and not as a rule."
        for limit in self.limits:
            if not _keeps(fact, limit, self.sentences.replace(limit, "")):
                return f"It leaves out “{limit.strip(' ,;(')}”."
        return ""


def own_words(prompt: str, quote: str, following: str = "") -> OwnWords | None:
    """Reads a quote in its prompt. None if it is in a marked paste, or in quotation marks."""
    text = with_afterthought(prompt, following)
    # After a fence that was never closed, the person's words look like code.
    typed = stored_prompt(text).typed.rpartition("```")[2] if text.count("```") % 2 else ""
    if spaced(quote) not in spaced(f"{_typed(text)} {typed}") or _is_only_mentioned(quote, text):
        return None
    if not (reached := quoted_clauses(text, quote)):  # or like a log
        return OwnWords("", quote, (), Doubt.UNSURE, False, False, Scope.PROJECT)
    sentences = quote_of(reached)
    found = passages(text)[:MOST_SENTENCES]
    own = [p for p in found if any(clause.text in p.text for clause in reached)]
    first, last = (own[0].number, own[-1].number) if own else (0, 0)
    reach = len(found) if len(found) <= SHORT_PROMPT else NEARBY
    before, after = found[:first][-reach:], found[last + 1 :][:reach]
    doubts = [_voice(text, passage) for passage in own] or [Doubt.UNSURE]
    return OwnWords(
        text=own_prose(text),
        sentences=sentences,
        limits=tuple(_limits(reached, before, after, len(text) <= BRIEF)),
        voice=max(filter(None, doubts), default=None),
        asks=all(map(_asks, reached)),
        is_taken_back=any(map(_only_takes_back, [*after, *found[last + 1 :][-1:]])),
        scope=parse_fact(sentences).claim.scope,
    )


def withdraws(prompt: str, fact: str, is_next: bool) -> bool:
    """Whether a later prompt takes a fact back: at once, or by naming it."""
    opening = split_sentences(prompt[:LONGEST_OPENING].partition("\n")[0])[0]
    if is_next and _UNDOES.match(opening):
        return True
    about = re.search(r"(?i)\b(?:forget|ignore|disregard) what i said about ([^,.;]+)", opening)
    return bool(about and share_in(about[1], fact))


@lru_cache(maxsize=64)
def own_prose(prompt: str) -> str:
    """Returns the sentences of a prompt that show no sign of being another's."""
    found = passages(prompt)[:MOST_SENTENCES]
    return "\n".join(passage.text for passage in found if not _voice(prompt, passage))


def _voice(prompt: str, passage: Passage) -> Doubt | None:
    if passage.doubt in (None, Doubt.LIMITED):
        return None
    return nearby_voice_doubt(_typed(prompt), passage.text)


@lru_cache(maxsize=8)
def _typed(prompt: str) -> str:
    return without_marked_blocks(stored_prompt(prompt).typed)


def _limits(
    reached: Sequence[Clause], before: Sequence[Passage], after: Sequence[Passage], is_brief: bool
) -> Iterator[str]:
    """Yields what the person said around the quote that narrows it or changes it."""
    for clause in reached:
        yield from filter(None, [clause.label, limit_in(clause.text + clause.after)])
        if clause.limit and (is_brief or not _ONLY_GOES_ON.match(clause.limit)):
            yield clause.limit
        if is_qualified(clause) or LIMIT.match(clause.after):
            yield clause.after
        yield from (part.text for part in clauses_of(clause.text) if _is_a_condition(part.text))
        if not is_independent(clause):
            yield clause.before
        if is_brief and clause.doubt:  # whatever raised it, the fact must then say it all
            leads = clause.quote.split("\n")[:-1]
            statements = (passage.text for passage in after if not passage.text.endswith("?"))
            yield from (*leads, clause.text, clause.after, *statements)
    framing = (passage for passage in before if is_brief or _FRAMES.match(passage.text))
    yield from (passage.text for passage in framing if limits_later(passage.mask))
    yield from (passage.text for passage in after if limits_earlier(passage.mask))


def _is_a_condition(clause: str) -> bool:
    """In the past tense, it tells the story behind a rule."""
    return bool(_CONDITION.match(clause)) and not re.match(
        r"(?i)when (?!.*\b(?:is|are)\b).*ed\b", clause
    )


def _keeps(fact: str, limit: str, rest: str) -> bool:
    """Whether a fact has most of what a limit adds to the rest of the sentence."""
    new = [term.word for term in terms_of(limit) if not share_in(term.word, rest)]
    if _EXCEPTS.match(limit) and not _SETS_APART.search(fact):
        return False
    is_reworded = _CONDITION.match(limit) and _CONDITION.search(fact) and share_in(limit, fact)
    if len(new) > LONGEST_LIMIT or is_reworded or share_in(limit, fact) > 0.75:
        return True
    if not new:  # as in "unless I say so"
        return not (limit_in(f", {limit}") or takes_back(limit)) or bool(limit_in(fact))
    return share_in(", ".join(new), fact) > 0.5


def _only_takes_back(passage: Passage) -> bool:
    """Else it corrects a detail, which the fact must then have."""
    is_bare = takes_back(passage.mask) and len(terms_of(passage.text)) <= 3
    return is_bare or bool(_WITHDRAWS.search(passage.mask))


def _asks(clause: Clause) -> bool:
    """A polite order is no question, but it makes a rule only with a word such as "always"."""
    sentence = clause.before + masked(clause.text) + clause.after
    is_a_question = sentence.rstrip(" !").endswith(("?", "？"))
    if _DECLARES.search(clause.before + clause.text):
        return False
    return is_a_question and not (_POLITE.search(sentence) and _STANDING.search(sentence))


def _is_only_mentioned(quote: str, prompt: str) -> bool:
    quoted = sum(spaced(found).count(spaced(quote)) for found in _QUOTATION.findall(prompt))
    return quoted >= spaced(prompt).count(spaced(quote))
