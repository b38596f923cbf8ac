"""Finds a finding's quote in the transcript."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..distill.passages import spaced
from ..model import Event, EventKind
from .stretch import Stretch
from .wording import share_in

LONGEST_QUOTE = 600
FEWEST_QUOTED = 3  # words, from a reply
FEWEST_OF_A_PIECE = 5  # words, of a quote that was cut or mended
MOST_PLACES = 4  # a "yes" is said many times
MOST_LINES = 400
QUOTABLE = (EventKind.PROMPT, EventKind.ANSWER, EventKind.REPLY)

_spaced = lru_cache(2000)(spaced)


@dataclass(frozen=True)
class Quote:
    event: Event
    words: str

    def is_within(self, text: str) -> bool:
        return _spaced(self.words) in _spaced(text)


def places_of(quote: str, fact: str, stretches: Sequence[Stretch]) -> list[tuple[Stretch, Quote]]:
    """Returns where the person or the agent said it. What a tool printed is no one's word."""
    for readings in ([quote], pieces_of(quote)):
        found = [
            (stretch, Quote(event, words))
            for words in readings
            for stretch in stretches
            for event in stretch.events
            if _may_say(event, words) and _spaced(words) in _spaced(event.text)
        ]
        if found:
            longest = {place.event: (stretch, place) for stretch, place in reversed(found)}
            return sorted(longest.values(), key=lambda at: -_shared(fact, *at))[:MOST_PLACES]
    return []


def pieces_of(quote: str) -> list[str]:
    """Returns a quote's parts, the longest first, as models join distant lines and mend typos."""
    joined = [part for part in re.split(r"…|\.{3}", quote) if _count(part) >= FEWEST_QUOTED]
    words = quote.split()
    halves = [" ".join(half) for half in (words[: len(words) // 2], words[len(words) // 2 :])]
    smaller = [*re.split(r"…|\.{3}|(?<=[.!?:]) ", quote), *halves]
    long_enough = [part for part in smaller if _count(part) >= FEWEST_OF_A_PIECE]
    return sorted(dict.fromkeys([*joined, *long_enough]), key=len, reverse=True)


def sentences_quoted(quote: str, text: str) -> list[str]:
    """Returns the whole sentences of a text that the quote's parts lie in."""
    parts = (part for part in [quote, *pieces_of(quote)] if _spaced(part) in _spaced(text))
    return [*dict.fromkeys(_whole_sentences(part, text) for part in parts)]


def in_whole_sentences(quote: Quote) -> Quote:
    return Quote(quote.event, _whole_sentences(quote.words, quote.event.text))


def nearest_line(event: Event, fact: str, within: str = "") -> Quote:
    """Returns the event's line or sentence that has the most in common with a fact."""
    parts = re.split(r"\n|(?<=[.!?]) +(?=[A-Z`])", within or event.text)[:MOST_LINES]
    best = max(parts, key=lambda part: (share_in(fact, part), -len(part)))
    return Quote(event, best.strip()[:LONGEST_QUOTE])


def _whole_sentences(words: str, text: str) -> str:
    """Returns the sentences that hold the words, as the text spells them."""
    parts = map(re.escape, re.findall(r"[^\W_]+", words))
    if not (found := re.search(r"[\W_]{1,12}".join(parts), text, re.IGNORECASE)):
        return words[:LONGEST_QUOTE]
    start = found.start() - len(re.split(r"\n|[.!?] ", text[: found.start()])[-1])
    end = found.end() + len(re.split(r"\n|(?<=[.!?]) ", text[found.end() :])[0])
    return text[start:end].strip() if end - start <= LONGEST_QUOTE else found[0][:LONGEST_QUOTE]


def _shared(fact: str, stretch: Stretch, quote: Quote) -> int:
    """Counts a fact's words in an event and the one before it."""
    at = stretch.places[quote.event.id]
    near = "".join(_spaced(event.text) for event in stretch.events[max(at - 1, 0) : at + 1])
    return sum(f" {word[:5]}" in near for word in _spaced(fact).split())


def _may_say(event: Event, words: str) -> bool:
    fewest = FEWEST_QUOTED if event.kind is EventKind.REPLY else 1
    return event.kind in QUOTABLE and _count(words) >= fewest


def _count(words: str) -> int:
    return len(_spaced(words).split())
