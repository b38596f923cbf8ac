"""How much each word that a fact is indexed under says about what the fact is for."""

import sqlite3
from itertools import pairwise

from ..text.terms import WORD, index_text, words
from .cues import stems, weight_of

OCCASIONS = ("before", "after", "when", "whenever", "for")
SHORT_FACT = 6  # telling words. In a longer one, each plain word matters less
LEAST_PLAIN_SHARE = 0.5
ROUNDABOUT_SHARE = 0.6  # for a keyword that the prompt only hints at


class Wording:
    """A fact's own words, and its keywords: a tool's categories, and a model's synonyms."""

    def __init__(self, db: sqlite3.Connection, fact_id: int, asked: set[str]) -> None:
        """`asked` are the prompt's stems."""
        kind, text, rest, keywords = db.execute(
            """SELECT kind, text, subject || ' ' || rationale || ' ' || alternatives, keywords
            FROM facts WHERE id = ?""",
            (fact_id,),
        ).fetchone()
        self.is_specific = kind in ("lesson", "decision")
        found = words(text)
        telling = [word for word in found if weight_of(word)]
        occasions = [word for before, word in pairwise(found) if before in OCCASIONS]
        self._subject = stems(telling[:2] + occasions)
        self._own = stems(index_text(f"{text} {rest}").split())
        names = [word for word in WORD.findall(f"{text} {rest}")[1:] if not word.islower()]
        self._names = stems(words(" ".join(names + text.split("`")[1::2])))
        self._plain_share = max(min(SHORT_FACT / max(len(telling), 1), 1), LEAST_PLAIN_SHARE)
        # "empty commit" is no answer to "empty the file". The hook does without `json`.
        listed = [stems(words(keyword)) for keyword in keywords.split('", "')]
        whole = set[str]().union(*(one for one in listed if len(one) == 1 or one <= asked))
        self._half_met = set[str]().union(*listed) - whole - self._own

    def share_for(self, typed: str, phrase: str) -> float:
        """Returns what a phrase of the fact's keeps of its worth, as the answer to a typed one."""
        found = stems(phrase.split())
        if found <= self._own:
            return 1 if found & (self._names | self._subject) else self._plain_share
        if found & self._half_met:
            return 0
        return 1 if stems(typed.split()) == found else ROUNDABOUT_SHARE

    def is_about(self, phrases: list[str]) -> bool:
        """Whether a phrase names its subject (its first words) or occasion (after "before")."""
        return not self._subject.isdisjoint(stems([phrase.split()[0] for phrase in phrases]))
