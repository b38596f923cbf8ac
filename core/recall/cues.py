"""What in a prompt could point at a fact: its words, and other words for the same things."""

import os
from functools import cache
from itertools import pairwise

from ..text.lexicon import Lexicon, base, forms
from ..text.recall_words import EMPTY
from ..text.terms import STOP_WORDS, index_text, words
from .everyday import Everyday

TOPICS = os.path.join(os.path.dirname(__file__), "topics.txt")
READ_CHARACTERS = 2000  # at each end, since the request comes before a paste or after it
READ_WORDS = 80  # at each end of what was typed, and of what was pasted
MOST_WORDS = 48  # that are looked for
MOST_PHRASES = 300
LONGEST_HINT = 4  # words

# How a prompt's words lead to a fact's, from the strongest way to the weakest.
SAME, SYNONYM, HINT = WAYS = ("same", "synonym", "hint")

Cue = tuple[str, str]  # what the prompt says, and the way from there

_EMPTY = set(EMPTY.split())


class Cues:
    """A prompt's words and vector, and the phrases to look for in facts."""

    def __init__(self, prompt: str, everyday: Everyday) -> None:
        typed, pasted = map(without_folders, _typed_and_pasted(prompt))
        own, others = _ends(words(typed)), _ends(words(pasted))
        self.words = [*dict.fromkeys(own + _humps(typed) + others + _humps(pasted))]
        self.bases = set(map(base, self.words))
        pairs = (*pairwise(own), *pairwise(others))
        self.pairs = {(base(a), base(b)) for a, b in pairs if is_telling(a) and is_telling(b)}
        self.everyday, self.lexicon = everyday, Lexicon()
        self.lexicon.look_up(self.words)
        # One form of each word, so that "test the tests" counts once.
        telling = {base(word): word for word in reversed(self.words) if is_telling(word)}.values()
        self.telling = sorted(telling, key=lambda w: (w not in own, -self.lexicon[w].size, w))
        sought = self.telling[:MOST_WORDS]
        self.in_long_paste = set(sought) - set(own) if len(self.telling) > MOST_WORDS else set()
        self.shares = dict.fromkeys(self.telling, 0.0) | {w: everyday.share(w) for w in sought}
        self.vector = self.lexicon.vector(self.words, self.shares)
        self.phrases: dict[str, list[Cue]] = {word: [(word, SAME)] for word in sought}
        for said, way, name in _topic_names(own):
            self._add(name, (said, way))
        for word in sought:  # a tool leads to the one that the project chose
            for kind in filter(None, self.lexicon[word].tool.split(",")):
                self._add(kind, (word, HINT))

    def _add(self, phrase: str, cue: Cue) -> None:
        if phrase in self.phrases or len(self.phrases) < MOST_PHRASES:
            self.phrases.setdefault(phrase, []).append(cue)


@cache
def is_telling(word: str) -> bool:
    """Whether it says anything that a prompt and a fact share this word."""
    if len(word) < 2 or word in STOP_WORDS or (word.isdigit() and len(word) < 3):
        return False
    return _EMPTY.isdisjoint(forms(word))


def without_folders(text: str) -> str:
    """Cuts each address or outside path to its last two parts. The rest is the same for most."""
    pieces = (piece.rstrip("/").split("/") for piece in text.replace("\\", "/").split())
    return " ".join("/".join(parts if parts[0][-1:].isalnum() else parts[-2:]) for parts in pieces)


def _ends(found: list[str]) -> list[str]:
    return found if len(found) <= 2 * READ_WORDS else found[:READ_WORDS] + found[-READ_WORDS:]


def _humps(text: str) -> list[str]:
    """Returns the parts of camelCase names."""
    return _ends(index_text(text).split()[len(words(text)) :])


def _topic_names(found: list[str]) -> list[tuple[str, str, str]]:
    """Returns each phrase that names or hints at a topic, with the way and each of its names."""
    asked = {}
    for start, first in enumerate(found):
        for end in range(start + (not is_telling(first)), min(start + LONGEST_HINT, len(found))):
            said = " ".join(found[start : end + 1])
            rest = said[len(first) :]
            for form in (*forms(said), *(opening + rest for opening in forms(first))):
                asked[form.replace(" ", "+")] = said
    links = []
    for line in _topics():
        if not asked.keys().isdisjoint(listed := line.split()):
            names = line.partition("<")[0].split()
            for phrase in filter(asked.__contains__, listed):
                way = SYNONYM if phrase in names else HINT
                links += [(asked[phrase], way, n.replace("+", " ")) for n in names if n != phrase]
                if way == SYNONYM and "+" in phrase:
                    links.append((asked[phrase], SAME, asked[phrase]))
    return links


@cache
def _topics() -> list[str]:
    with open(TOPICS, "rb") as file:
        return [line for line in file.read().decode().splitlines() if line[:1] != "#"]


def _typed_and_pasted(prompt: str) -> tuple[str, str]:
    """Splits off what is pasted: fenced, quoted or indented lines, and a long prompt's middle."""
    if len(prompt) > 2 * READ_CHARACTERS:
        start, end = prompt[:READ_CHARACTERS], prompt[-READ_CHARACTERS:]
        open_fence = prompt.count("```", READ_CHARACTERS, -READ_CHARACTERS) % 2
        prompt = start + ("\n```\n" if open_fence else "\n") + end
    lines = [line for line in prompt.replace("in order to", "").splitlines() if line.strip()]
    typed, pasted, fenced = list[str](), list[str](), False
    for number, line in enumerate(lines):
        if line.lstrip().startswith("```"):
            fenced ^= line.count("```") % 2 == 1
            pasted.append(line)
            continue
        is_item = line.lstrip().partition(" ")[0].strip("0123456789") in ("-", "*", ".", ")")
        inner = len(lines) > 4 and 0 < number < len(lines) - 1
        set_off = line.startswith((">", "  ", "\t"))
        (pasted if fenced or ((inner or set_off) and not is_item) else typed).append(line)
    return "\n".join(typed), "\n".join(pasted)
