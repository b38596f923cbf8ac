"""What a quote in a prompt comes to: whether it is the person's own word, and what limits it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..distill.claims import parse_fact
from ..distill.passages import Passage, passages, quote_of, quoted_clauses, spaced
from ..distill.prose import Clause, masked, without_marked_blocks
from ..distill.qualifiers import limit_in, takes_back, with_afterthought
from ..distill.voice import nearby_voice_doubt
from ..model import Doubt, Scope
from ..text.patterns import pattern
from ..transcripts.spans import stored_prompt
from .wording import share_in, terms_of

MOST_SENTENCES = 200  # of a prompt
LOOK_AHEAD = 3  # sentences, for one that takes the quote back

_QUOTATION = re.compile(r'"[^"\n]+"|“[^“”]+”|`[^`\n]+`')
_STANDING = pattern(
    r"\b(?:always|never|stop|every|each|from now on|going forward|in (?:the )?future)\b"
)
_POLITE = pattern(r"\b(?:can|could|would|will) (?:you|we|u)\b|\bwhy (?:did|do|are) you\b")
_PASSING = pattern(r"""
    (?<!not )(?<!not just )(?<!not only )\b(?:just )?(?:for (?:the (?:moment|time being)|today)
    |temporarily|this (?:time|once)|(?:for|in|during) this (?:one|task|session|run|demo))\b""")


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
        for limit in self.limits:
            if not _keeps(fact, limit, self.sentences.replace(limit, "")):
                return f"It leaves out “{limit.strip(' ,;(')}”."
        return ""


def own_words(prompt: str, quote: str, following: str = "") -> OwnWords | None:
    """Reads a quote in its prompt. None if it is in a marked paste, or in quotation marks."""
    text = with_afterthought(prompt, following)
    if spaced(quote) not in spaced(_typed(text)) or _is_only_mentioned(quote, text):
        return None
    if not (reached := quoted_clauses(text, quote)):  # it looks like a log or a listing
        return OwnWords("", quote, (), Doubt.UNSURE, False, False, Scope.PROJECT)
    sentences = quote_of(reached)
    found = passages(text)[:MOST_SENTENCES]
    own = [p for p in found if any(clause.text in p.text for clause in reached)]
    after = found[own[-1].number + 1 :][:LOOK_AHEAD] if own else []
    is_last = not own or own[-1].number + 1 + LOOK_AHEAD >= len(found)
    doubts = [_voice(text, passage) for passage in own] or [Doubt.UNSURE]
    return OwnWords(
        text=own_prose(text),
        sentences=sentences,
        limits=tuple(_limits(reached, after)),
        voice=max(filter(None, doubts), default=None),
        asks=all(map(_asks, reached)),
        is_taken_back=any(map(_only_takes_back, after + found[-1:] * (not is_last))),
        scope=parse_fact(sentences).claim.scope,
    )


@lru_cache(maxsize=64)
def own_prose(prompt: str) -> str:
    """Returns the sentences of a prompt that show no sign of being another's."""
    found = passages(prompt)[:MOST_SENTENCES]
    return "\n".join(passage.text for passage in found if not _voice(prompt, passage))


def _voice(prompt: str, passage: Passage) -> Doubt | None:
    if not passage.doubt or passage.doubt is Doubt.LIMITED:
        return None
    return nearby_voice_doubt(_typed(prompt), passage.text)


@lru_cache(maxsize=8)
def _typed(prompt: str) -> str:
    return without_marked_blocks(stored_prompt(prompt).typed)


def _limits(reached: Sequence[Clause], after: Sequence[Passage]) -> Iterator[str]:
    for clause in reached:
        yield from filter(None, [limit_in(clause.text + clause.after), clause.limit])
        if takes_back(clause.after):
            yield clause.after


def _keeps(fact: str, limit: str, rest: str) -> bool:
    """Whether a fact has half of what a limit adds to the rest of the sentence."""
    new = [term.word for term in terms_of(limit) if not share_in(term.word, rest)]
    return not new or share_in(", ".join(new), fact) >= 0.5


def _only_takes_back(passage: Passage) -> bool:
    return takes_back(passage.mask) and len(terms_of(passage.text)) <= 3


def _asks(clause: Clause) -> bool:
    """A polite order is no question, but it makes a rule only with a word such as "always"."""
    sentence = clause.before + masked(clause.text) + clause.after
    is_a_question = sentence.rstrip(" !").endswith(("?", "？"))
    return is_a_question and not (_POLITE.search(sentence) and _STANDING.search(sentence))


def _is_only_mentioned(quote: str, prompt: str) -> bool:
    quoted = sum(spaced(found).count(spaced(quote)) for found in _QUOTATION.findall(prompt))
    return quoted >= spaced(prompt).count(spaced(quote))
