"""What in a prompt could point at a fact, and how strongly.

A weight of 1 is an unusual word that the person typed. The numbers are tuned on training/recall.
"""

from functools import cache
from itertools import pairwise

from ..text.recall_words import AMBIGUOUS, EMPTY, LOOSE, TOPICS
from ..text.terms import STOP_WORDS, index_text, words

READ_CHARACTERS = 2000  # at each end, since the request comes before a paste or after it
MOST_WORDS = 48
MOST_PAIRS = 16
LOOSE_WEIGHT = 0.25
AMBIGUOUS_WEIGHT = 0.6
TOPIC_WEIGHT = 1.1
UNSPACED_WEIGHT = 0.6  # two Chinese or Japanese characters, which may straddle two words
PAIR_WEIGHT = 0.3
KINDRED_SHARE = 0.95  # for another word of the same topic
HUMP_SHARE = 0.4  # for a part of a camelCase name
PASTED_SHARE = 0.75
STEM_LETTERS = 6
ENDINGS = {"s": "", "es": "", "ies": "y", "ied": "y", "ed": "", "d": "", "ing": ""}

# The phrases that would answer a cue in a fact, with what each is worth. The best one counts.
Cue = dict[str, float]


class Cues:
    """The words, topics and pairs of words in a prompt, each with its weight."""

    def __init__(self, prompt: str) -> None:
        self.words: dict[str, Cue] = {}
        self.pairs: dict[str, Cue] = {}  # neighbours that a fact has side by side too
        self._names: dict[str, str] = {}
        typed, pasted = _typed_and_pasted(prompt)
        self.stems = stems(words(f"{typed}\n{pasted}"))
        self._read_topics(words(typed))
        self._read(typed, 1)
        self._read(pasted, PASTED_SHARE)
        # How much the prompt says, and so how much it may share with a fact by chance.
        self.bulk = sum(max(cue.values()) for cue in self.words.values())

    def strongest(self) -> dict[str, Cue]:
        """Returns the cues by the words that were typed."""
        cues = sorted(self.words.items(), key=lambda named: -max(named[1].values()))
        return dict([*self.pairs.items()][:MOST_PAIRS] + cues[:MOST_WORDS])

    def _read(self, text: str, share: float) -> None:
        found = words(text)
        for word in dict.fromkeys(found):
            self._add(word, share)
        for hump in index_text(text).split()[len(found) :]:
            self._add(hump, share * HUMP_SHARE)
        for first, second in pairwise(found):
            if weight_of(first) and weight_of(second):
                pair = f"{first} {second}"
                self.pairs.setdefault(pair, {pair: PAIR_WEIGHT * share})

    def _add(self, word: str, share: float) -> None:
        if weight := weight_of(word):
            cue = self._cue(word)
            if cue.keys().isdisjoint(forms(word)):
                cue[word] = weight * share

    def _cue(self, phrase: str) -> Cue:
        """Returns the one cue for all forms of a word, so that "test the tests" counts once."""
        own = forms(phrase)
        name = next((self._names[form] for form in own if form in self._names), phrase)
        self._names |= dict.fromkeys(own, name)
        return self.words.setdefault(name, {})

    def _read_topics(self, found: list[str]) -> None:
        for start, word in enumerate(found):
            for length in (1, 2, 3) if word in _OPENERS else (1,):
                phrase = " ".join(found[start : start + length])
                kindred = [name for form in forms(phrase) for name in _KINDRED.get(form, ())]
                if kindred and (weight := 1 if " " in phrase else min(1, weight_of(word))):
                    cue = self._cue(phrase)
                    cue |= dict.fromkeys(kindred, weight * KINDRED_SHARE)
                    for own in _NAMES.intersection(forms(phrase)):
                        cue[own] = TOPIC_WEIGHT if " " in phrase else weight_of(word)


def forms(word: str) -> list[str]:
    """Returns the words that this may be a form of. It is for our lists: the index stems itself."""
    found = [word]
    if word.endswith(("s", "ed", "ing")):
        for ending, restored in ENDINGS.items():
            if word.endswith(ending) and len(base := word[: -len(ending)] + restored) > 2:
                found.append(base)
                if ending in ("ed", "ing") and base[-1] == base[-2]:
                    found.append(base[:-1])
        if word.endswith("ing") and len(word) > 4:
            found.append(word[:-3] + "e")
    return found


def stems(found: list[str]) -> set[str]:
    """Returns the starts of words, which are the same for most forms of one."""
    return {min(forms(word), key=len).removesuffix("e")[:STEM_LETTERS] for word in found}


@cache
def weight_of(word: str) -> float:
    """Returns how much it says that a prompt and a fact share this word."""
    if len(word) < 2 or word in STOP_WORDS or (word.isdigit() and len(word) < 3):
        return 0
    for form in forms(word):
        for listed, weight in _CLASSES:
            if form in listed:
                return weight
    if word.isdigit() or word.endswith("ly"):
        return LOOSE_WEIGHT
    return UNSPACED_WEIGHT if word[0] >= "\u3040" else 1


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


def _topic_tables() -> tuple[set[str], dict[str, list[str]]]:
    all_names: set[str] = set()
    kindred: dict[str, list[str]] = {}
    for line in TOPICS.splitlines():
        named, _, hinted = line.partition("<")
        names = [name.replace("+", " ") for name in named.split()]
        all_names.update(names)
        for phrase in names + [hint.replace("+", " ") for hint in hinted.split()]:
            kindred.setdefault(phrase, []).extend(names)
    return all_names, kindred


_NAMES, _KINDRED = _topic_tables()
_OPENERS = {phrase.split()[0] for phrase in _KINDRED if " " in phrase}
_CLASSES = (
    (set(EMPTY.split()), 0),
    (set(AMBIGUOUS.split()), AMBIGUOUS_WEIGHT),
    (_NAMES, TOPIC_WEIGHT),
    (set(LOOSE.split()), LOOSE_WEIGHT),
)
