"""Puts a clash into words: a label for the list of conflicts, and a sentence for the person."""

from collections.abc import Iterable

from ..text.stems import canonical
from ..text.thesaurus import HOLLOW
from .clashes import KINDS, Denial, Rivalry
from .evidence import Evidence, Side
from .parse import hints
from .terms import Term

REASON_WIDTH = 24
VALUE_WIDTH = 40
MOST_WORDS = 3

_NAMED_BY_CATEGORY = ("tool", "choice", "language", "version", "location", "stranger")


def explain(evidence: Evidence) -> tuple[str, str]:
    """What the claims disagree on, and the sentence that says how."""
    rivalry, denial, rejection = evidence.rivalry, evidence.denial, evidence.rejection
    is_plain = rivalry and KINDS.index(rivalry.kind) < KINDS.index("name")
    if denial and denial.focus_met and not (is_plain and denial.share < 1):
        return _denied(denial, "Both are about {}: one says yes, the other no.")
    if rejection and not is_plain:
        return _denied(rejection, "One keeps {}, and the other turns that down or replaces it.")
    if rivalry:
        return _rivals(rivalry, evidence.sides[0])
    if denial:
        return _denied(denial, "Both are about {}: one says yes, the other no.")
    first, second = (_phrase(side.apart) for side in evidence.sides)
    return _differing(_topic(evidence.sides[0].shared), first, second)


def _denied(denial: Denial, sentence: str) -> tuple[str, str]:
    return _label(_topic(denial.met)), sentence.format(f"“{_phrase(denial.met)}”")


def _rivals(rivalry: Rivalry, side: Side) -> tuple[str, str]:
    category = rivalry.attribute if rivalry.kind in _NAMED_BY_CATEGORY else ""
    implied = hints(rivalry.first) | hints(rivalry.second) if category != "location" else set()
    shared = [t for t in side.shared if t not in side.disputed and t.key in side.theirs.keys]
    if category:  # "orders database", and not "orders db database"
        shared = [t for t in shared if t.key not in implied and t.key not in category.split()]
    topic = _topic(shared, category) or [rivalry.attribute]
    if any(term.key in ("spaces", "tabs") for term in shared):
        topic = ["indentation"]
    return _differing(topic, _phrase([rivalry.first]), _phrase([rivalry.second]))


def _differing(topic: list[str], first: str, second: str) -> tuple[str, str]:
    about = f"the {' '.join(topic)}" if any(topic) else "one thing"
    how = f"one says “{first}”, the other “{second}”" if first and second else "they seem to differ"
    return _label(topic), f"Both are about {about}: {how}."


def _topic(terms: Iterable[Term], category: str = "") -> list[str]:
    among = [term for term in terms if term.attributes != ("order",)]
    telling = [term for term in among if term.key not in HOLLOW] or ([] if category else among)
    words = [canonical(term.said.lower().strip('`"')) for term in telling]
    return [*list(dict.fromkeys(words))[:MOST_WORDS], *filter(None, [category])]


def _phrase(terms: Iterable[Term]) -> str:
    said = " ".join(dict.fromkeys(term.said.strip('`"') for term in terms))
    return said if len(said) <= VALUE_WIDTH else f"{said[: VALUE_WIDTH - 1]}…"


def _label(topic: list[str]) -> str:
    """As many of the leading words as fit, and always the last."""
    kept = list(topic)
    while len(kept) > 1 and len(" ".join(kept)) > REASON_WIDTH:
        del kept[-2]
    return " ".join(kept)[:REASON_WIDTH] or "wording"
