"""Puts a clash into words: a short label, and one sentence. It quotes, and never paraphrases."""

from collections.abc import Iterable, Sequence

from ..text.stems import canonical
from ..text.technologies import MEMBERS
from .clashes import Clash
from .parse import Reading
from .terms import Term, weight

LABEL_WIDTH = 24
VALUE_WIDTH = 40
MOST_WORDS = 3


def explain(clash: Clash) -> tuple[str, str]:
    if not clash.values:
        said = " ".join(_words(clash.subject))
        return _label(
            _topic(clash.subject)
        ), f"Both are about “{said}”: one says yes, the other no."
    first, second = clash.values
    category = next((name for name in first.questions if name in second.questions), "")
    topic = _topic(clash.subject)
    if category in MEMBERS or category.endswith(("location", " version")):
        # "orders database", and not "orders db database"
        implied = {*category.split(), *(first.implies if category in MEMBERS else ())}
        topic = [
            *_topic(t for t in clash.subject if t.key not in implied and weight([t])),
            category,
        ]
    elif any(term.key in MEMBERS["indentation"] for term in clash.subject):
        topic = ["indentation"]
    label = _label(topic or _topic([second]))
    return label, f"{_about(topic)}one says “{_said(first)}”, the other “{_said(second)}”."


def name_the_subject(a: Reading, b: Reading) -> tuple[str, str]:
    """Explains a clash that the rules don't see, by the words that both claims have."""
    theirs = {term.key for term in b.terms}
    shared = [term for term in a.terms if term.key in theirs and weight([term])]
    topic = _topic([term for term in shared if weight([term]) == 1] or shared)
    if not topic:
        return "meaning", "They seem to contradict each other."
    return _label(topic), f"Both are about “{' '.join(topic)}”, and seem to contradict each other."


def _topic(terms: Iterable[Term]) -> list[str]:
    among = [term for term in terms if term.questions != ("order",)]
    telling = [term for term in among if weight([term])] or among
    return [*dict.fromkeys(canonical(word.lower()) for word in _words(telling))]


def _words(terms: Sequence[Term]) -> list[str]:
    """Returns the first few as they were written. Chinese and Japanese have no spaces."""
    words: list[str] = []
    for n, term in enumerate(terms):
        is_joined = n and term.start == terms[n - 1].end
        words.append((words.pop() if is_joined else "") + _said(term))
    return [*dict.fromkeys(words)][:MOST_WORDS]


def _about(topic: Sequence[str]) -> str:
    return f"Both are about the {' '.join(topic)}: " if topic else "They differ: "


def _said(term: Term) -> str:
    said = term.said.strip('`"')
    return said if len(said) <= VALUE_WIDTH else f"{said[: VALUE_WIDTH - 1]}…"


def _label(topic: Sequence[str]) -> str:
    """Joins as many of the leading words as fit, and always the last."""
    kept = list(topic)
    while len(kept) > 1 and len(" ".join(kept)) > LABEL_WIDTH:
        del kept[-2]
    return " ".join(kept)[:LABEL_WIDTH] or "wording"
