"""The signs that a fact bears on a prompt, and the score that they add up to.

`training/recall/train.py` fits the weights.
"""

import os
import sqlite3
from functools import cache
from itertools import pairwise
from math import exp, hypot, log
from operator import mul, sub

from ..text.lexicon import base, cosine
from ..text.terms import WORD, index_text, words
from .cues import SAME, WAYS, Cues, is_telling, without_folders

WEIGHTS = os.path.join(os.path.dirname(__file__), "weights.txt")
OCCASIONS = ("before", "after", "when", "whenever", "for")
COSINE_SCALE = 5  # so that it varies as much as the other signs
LEAST_LIKENESS = 0.25  # for a fact with no link
MANY_HOLDERS, MANY_SESSIONS = 5, 3
LONG_FACT = 10  # telling words
LEAST_NEED = -2.0  # or a name that sounds like small talk, such as a place's, would recall nothing
STEM = 4  # letters
LEAST_HELD, MOST_HELD = 15, 200  # facts. The more, the likelier that one is alike by chance

Signs = dict[str, float]
Link = tuple[str, str, str, int]  # what was said, the way, the phrase found, the facts that have it


class Wording:
    """A fact's own words, and its keywords: a tool's categories, and a model's synonyms."""

    def __init__(self, db: sqlite3.Connection, fact_id: int) -> None:
        kind, text, rest, keywords = db.execute(
            """SELECT kind, text, subject || ' ' || rationale || ' ' || alternatives, keywords
            FROM facts WHERE id = ?""",
            (fact_id,),
        ).fetchone()
        self.is_specific = kind in ("lesson", "decision")
        text = without_folders(text)
        self.found = words(text)
        self.telling = [*dict.fromkeys(filter(is_telling, self.found))]
        self.own = index_text(f"{text} {rest}").split()
        capitalised = [word for word in WORD.findall(text)[1:] if not word.islower()]
        self.names = set(words(" ".join(capitalised + text.split("`")[1::2])))
        self.keywords = [words(keyword) for keyword in keywords.split('", "')]  # without `json`
        listed = [word for keyword in self.keywords for word in keyword]
        self.words = [*dict.fromkeys(self.own + listed)]

    def word_for(self, sought: str) -> str:
        """Returns the word that the index took for this one, which stems more boldly than we do."""
        alike = [word for word in self.words if word[:3] == sought[:3]]
        same = (word for word in alike if base(word) == base(sought))
        return next(same, "") or next((w for w in alike if w[:STEM] == sought[:STEM]), "")

    def neighbours(self, word: str) -> tuple[str, str]:
        """Returns the words before and after its first use in the text. Either may be empty."""
        if word not in self.found:
            return "", ""
        padded, place = ["", *self.found, ""], self.found.index(word)
        return padded[place], padded[place + 2]

    def is_half_met(self, word: str, asked: set[str]) -> bool:
        """Whether a word is only part of a keyword: "empty commit" for "empty the file"."""
        holding = [keyword for keyword in self.keywords if word in keyword]
        return word not in self.own and all(
            len(keyword) > 1 and not asked.issuperset(map(base, keyword)) for keyword in holding
        )


class Evidence:
    """The signs of the pair as a whole, and those of each link between their words."""

    def __init__(self, cues: Cues, fact: Wording, links: list[Link], held: int) -> None:
        self.links: list[Signs] = []
        shared, used = set[str](), set[str]()
        for link in sorted(links, key=_strongest_first):
            said, way, phrase, _ = link
            if said in used or not (word := fact.word_for(phrase.split()[0])) or word in used:
                continue  # no word counts twice
            if " " in phrase or not fact.is_half_met(word, cues.bases):
                used |= {said, *said.split(), word}
                shared |= {said, word} if way == SAME else set()
                self.links.append(_link_signs(cues, fact, link, word))
        self.signs = _pair_signs(cues, fact, shared)
        self.signs["facts held"] = log(min(max(held, LEAST_HELD), MOST_HELD))
        is_stray = len(self.links) == 1 and not used.isdisjoint(cues.in_long_paste)
        self.is_thin = is_stray or _is_thin(self.signs, self.links, fact, used)

    def score(self) -> float:
        """Returns the sum of the signs. A link counts up to a limit, however good it is."""
        strengths = (1 / (1 + exp(-_weighed(signs, "link: "))) for signs in self.links)
        return _weighed(self.signs, "") + weights()["links"][0] * sum(strengths)


def _is_thin(signs: Signs, links: list[Signs], fact: Wording, linked: set[str]) -> bool:
    """Whether there is too little to go on, whatever the score: a faint likeness, or one weak word.

    An everyday word, such as "commit", calls for its rule, but not for each lesson that has it.
    """
    if not links:
        return signs["likeness"] < LEAST_LIKENESS * COSINE_SCALE
    link, *others = links
    if others or link["phrase"]:
        return False
    if fact.is_specific and link["everyday"] >= log(MANY_SESSIONS):
        return True
    is_name = link["unknown"] or not linked.isdisjoint(fact.names)
    is_buried = len(fact.telling) >= LONG_FACT and not is_name
    is_aside = not link["subject"] and not link["occasion"]
    return is_aside and (is_buried or link["holders"] >= log(MANY_HOLDERS))


def need(cues: Cues) -> float:
    """Returns how much the prompt is of the kind that memory helps with, and not small talk."""
    found: float = sum(map(mul, cues.vector, weights()["need"])) / (hypot(*cues.vector) or 1)
    return max(found, LEAST_NEED)


@cache
def weights() -> dict[str, list[float]]:
    with open(WEIGHTS, "rb") as file:
        rows = (line.split("\t") for line in file.read().decode().splitlines())
        return {name: [*map(float, numbers.split())] for name, numbers in rows}


def _weighed(signs: Signs, prefix: str) -> float:
    known = weights()
    return sum(known[prefix + name][0] * value for name, value in signs.items())


def _strongest_first(link: Link) -> tuple[int, int, int]:
    said, way, _, holders = link
    return WAYS.index(way), said.count(" ") * (1 if way == SAME else -1), holders


def _pair_signs(cues: Cues, fact: Wording, shared: set[str]) -> Signs:
    """The rest is what the two say beside their shared words, and tells in which sense they do."""
    lexicon = cues.lexicon
    likeness = rest = cosine(cues.vector, lexicon.vector(fact.words))
    if shared:
        said_too = lexicon.vector(shared.intersection(cues.words), cues.shares)
        others = lexicon.vector(word for word in fact.words if word not in shared)
        rest = cosine([*map(sub, cues.vector, said_too)], others)
    pairs = (pair for pair in pairwise(map(base, fact.found)) if pair in cues.pairs)
    return {
        "base": 1,
        "likeness": COSINE_SCALE * likeness,
        "likeness of the rest": COSINE_SCALE * rest,
        "shares a word": bool(shared),
        "pairs": min(len(set(pairs)), 2),
        "prompt length": log(1 + len(cues.telling)),
        "everyday prompt": 1 - sum(cues.shares.values()) / len(cues.shares) if cues.shares else 0,
        "fact length": log(1 + len(fact.telling)),
    }


def _link_signs(cues: Cues, fact: Wording, link: Link, word: str) -> Signs:
    said, way, phrase, holders = link
    lexicon = cues.lexicon
    entry = max((lexicon[part] for part in said.split()), key=lambda entry: entry.size)
    before, after = fact.neighbours(word)
    return {
        way: 1,
        "holders": log(holders),
        "everyday": log(max(cues.everyday.sessions_with(said), 1)),
        "unknown": not entry.known and not said.isdigit(),
        "senses": log(1 + entry.senses),
        "letters": log(min(len(said), 12) / 6),
        "phrase": " " in said,
        "phrase in fact": " " in phrase,
        "other stem": base(phrase.split()[0]) != base(word),
        "size": log(lexicon[word].size / 100),
        "subject": word in fact.telling[:2],
        "occasion": before in OCCASIONS,
        "modifier": " " not in phrase and is_telling(after),
    }
