"""Decides by fixed rules whether two facts are the same, and so may merge unasked.

They must have the same content words, in the same roles. Only the glue between them may differ.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ..model import Claim
from ..text.patterns import wordset
from ..text.sections import hold_apart
from .gist import gist

_BEING = wordset("is are be get gets")
# One wording may lack these, but two must not put different ones before the same word.
_LINKS = wordset("use using for in on at with as of")
_PLACING = wordset("live lives go goes belong belongs written stored kept")
_GLUE = _BEING | _LINKS | _PLACING | wordset("a we")
# These bear on the word after them, which must be the same word.
_LIMITS = wordset("""if unless except only but so when whenever until while without instead rather
    or some most few usually sometimes often rarely should may might can could least even also""")
_BINDING = _LIMITS | wordset("not no to from into onto over under before after than by all every")
# The word before one of these is a name, so its ending counts: the user table, the users table.
_NAMED = wordset("""table column field variable function method branch folder directory file key
    header module class package script label tag enum model object type role flag option command
    endpoint route collection index queue topic bucket schema database namespace service""")
_JOINTS = wordset(", and or but so then")


class _Word(NamedTuple):
    stem: str
    link: str  # the last link between it and the content word before
    follows: bool  # nothing stands between the two
    is_passive: bool

    @property
    def joint(self) -> tuple[bool, bool]:
        return bool(self.link), self.follows


def says_the_same(a: Claim, b: Claim) -> bool:
    """Whether two claims may merge. One may give a reason that the other lacks."""
    ours, theirs = gist(a.text), gist(b.text)
    reasons = [claim.rationale for claim in (a, b) if gist(claim.text).reason]
    return (
        has_the_same_words(a.text, b.text)
        and (ours.reason == theirs.reason or (len(reasons) == 1 and all(reasons)))
        and not hold_apart(a, b)
    )


def has_the_same_words(first: str, second: str) -> bool:
    """Whether two texts say the same, their reasons aside."""
    return gist(first).words == gist(second).words or _is_reworded(first, second)


def differs_in_substance(a: Claim, b: Claim) -> bool:
    """Whether one has a clause, a limit or a spelling of its own, or two words have swapped."""
    ours, theirs = gist(a.text).words, gist(b.text).words
    own = {*ours} ^ {*theirs}
    return (
        ours.count(",") != theirs.count(",")
        or not own.isdisjoint(_LIMITS)
        or len({word.casefold() for word in own}) < len(own)
        or has_swapped_words(a.text, b.text)
        or hold_apart(a, b)
    )


def has_swapped_words(first: str, second: str) -> bool:
    ours, theirs = gist(first).words, gist(second).words
    before_ours, before_theirs = ({y: x for x, y in pairwise(row)} for row in (ours, theirs))
    moved = {(x, before_theirs[y]) for y, x in before_ours.items() if y in before_theirs}
    is_shuffled = ours != theirs and sorted(ours) == sorted(theirs)
    return is_shuffled or any(x != y and (y, x) in moved for x, y in moved)


def _is_reworded(first: str, second: str) -> bool:
    """Whether they have the same content words, in order or with the front moved to the back."""
    ours, theirs = _content_words(first), _content_words(second)
    stems, other_stems = ([word.stem for word in side] for side in (ours, theirs))
    if len(stems) < 2 or sorted(stems) != sorted(other_stems):
        return False
    if stems == other_stems:
        is_same_voice = [x.is_passive for x in ours] == [y.is_passive for y in theirs]
        return is_same_voice and _links_agree(ours, theirs)
    if len({*stems}) < len(stems) or not _JOINTS.isdisjoint(stems):
        return False
    cut = other_stems.index(stems[0])
    turned = theirs[cut:] + theirs[:cut]
    return (
        [word.stem for word in turned] == stems
        and _BINDING.isdisjoint((stems[-1], other_stems[-1]))
        and _links_agree(ours, turned)
        # Two halves that are joined alike in both have swapped: "A in B" is not "B in A".
        and ours[-cut].joint != theirs[cut].joint
    )


def _links_agree(ours: tuple[_Word, ...], theirs: tuple[_Word, ...]) -> bool:
    """Whether links match. A word linked in only one must not run on in the other."""
    return all(
        x.link == y.link or not ((x.link or x.follows) and (y.link or y.follows))
        for x, y in zip(ours, theirs, strict=True)
    )


@lru_cache(maxsize=16384)
def _content_words(text: str) -> tuple[_Word, ...]:
    said = gist(text)
    found, glue = [], [""]
    for word, following in pairwise((*said.words, "")):
        is_glue = word in _GLUE and following and (word not in _PLACING or following in _LINKS)
        is_glue = is_glue or (word == "must" and following in ("be", "not"))
        is_used = glue[-1:] == ["use"] and word != "a"  # "use is for None" names a keyword
        if is_glue and not is_used and word not in said.names:
            glue.append(word)
            continue
        link = next((one for one in reversed(glue) if one in _LINKS), "")
        is_passive = word.endswith("ed") and not _BEING.isdisjoint(glue)
        is_exact = word in said.names or word in _BINDING or following.removesuffix("s") in _NAMED
        stem = word if is_exact else _stem(word, is_passive)
        found.append(_Word(stem, link.replace("using", "use"), not glue, is_passive))
        glue = []
    return tuple(found)


def _stem(word: str, is_passive: bool) -> str:
    """Drops a word's ending. "Are signed" becomes "sign", but "we signed" tells of the past."""
    if not re.fullmatch("[a-z]{3,}", word):
        return word
    word = re.sub(r"(?<=\w{3})ed$" if is_passive else r"(?<=\w\w[^sup])(?<!new)s$", "", word)
    return re.sub(r"(?<=\w{3})e$|(?<=\w\w([gmnpt]))\1$", "", word)
