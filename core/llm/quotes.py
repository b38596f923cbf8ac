"""Finds a finding's quote in the transcript."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..distill.passages import spaced
from ..model import Event, EventKind
from .stretch import Stretch
from .wording import keys_of

LONGEST_QUOTE = 600
FEWEST_QUOTED = 3  # words, from anything but a prompt
FEWEST_OF_A_PIECE = 5  # words, of a quote that was cut or mended
MOST_PLACES = 8  # a "yes" is said many times
MOST_LINES = 400
QUOTABLE = (EventKind.PROMPT, EventKind.ANSWER, EventKind.REPLY)

_spaced = lru_cache(2000)(spaced)


@dataclass(frozen=True)
class Quote:
    event: Event
    words: str

    def is_within(self, text: str) -> bool:
        return _spaced(self.words) in _spaced(text)


def places_of(quote: str, stretches: Sequence[Stretch]) -> list[tuple[Stretch, Quote]]:
    """Returns where the person or the agent said it. What a tool printed is no one's word."""
    for words in _readings(quote):
        is_long = len(_spaced(words).split()) >= FEWEST_QUOTED
        found = [
            (stretch, Quote(event, words))
            for stretch in stretches
            for event in stretch.events
            if event.kind is EventKind.PROMPT or (is_long and event.kind in QUOTABLE)
            if _spaced(words) in _spaced(event.text)
        ]
        if found:
            return found[-MOST_PLACES:]
    return []


def in_whole_sentences(quote: Quote) -> Quote:
    """Returns the sentences that hold a quote, as the transcript spells them."""
    text, parts = quote.event.text, map(re.escape, re.findall(r"[^\W_]+", quote.words))
    if not (found := re.search(r"[\W_]{1,12}".join(parts), text, re.IGNORECASE)):
        return Quote(quote.event, quote.words[:LONGEST_QUOTE])
    start = found.start() - len(re.split(r"\n|[.!?] ", text[: found.start()])[-1])
    end = found.end() + len(re.split(r"\n|(?<=[.!?]) ", text[found.end() :])[0])
    whole = text[start:end].strip() if end - start <= LONGEST_QUOTE else found[0][:LONGEST_QUOTE]
    return Quote(quote.event, whole)


def nearest_line(event: Event, fact: str, within: str = "") -> Quote:
    """Returns the event's line or sentence that has the most in common with a fact."""
    parts = re.split(r"\n|(?<=[.!?]) +(?=[A-Z`])", within or event.text)[:MOST_LINES]
    wanted = keys_of(fact)
    best = max(parts, key=lambda part: (len(wanted & keys_of(part)), -len(part)))
    return Quote(event, best.strip()[:LONGEST_QUOTE])


def _readings(quote: str) -> Iterator[str]:
    """Yields the quote and then its pieces, as models join distant lines and mend typos."""
    if not _spaced(quote).strip():
        return
    yield quote
    pieces = sorted(re.split(r"…|\.{3}|(?<=[.!?:]) ", quote), key=len, reverse=True)
    words = quote.split()
    halves = [" ".join(half) for half in (words[: len(words) // 2], words[len(words) // 2 :])]
    yield from (p for p in (*pieces, *halves) if len(_spaced(p).split()) >= FEWEST_OF_A_PIECE)
