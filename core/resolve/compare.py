"""Says whether two claims repeat each other, clash, or can both hold."""

from dataclasses import dataclass
from enum import Enum
from itertools import pairwise, product

from ..distill.words import canonical, stem, stems
from ..model import Claim
from .reading import Reading, read

REASON_WIDTH = 24

# Words that narrow a claim to one setting. With one on a single side, both claims can hold.
_SETTINGS = stems("""
    production staging development local ci test unit integration e2e frontend backend mobile ios
    android windows linux macos legacy old admin internal external python golang typescript
    javascript rust yaml json except unless if when only
""")
_ORDERING = stems("before after than first above below between or without")
_UNNAMED = ("name", "location", "number", "duration", "size", "percentage")


class Relation(Enum):
    SAME = "same"
    ALIKE = "alike"  # perhaps the same: only the person may merge them
    CLASH = "clash"
    UNRELATED = "unrelated"


@dataclass(frozen=True)
class Verdict:
    relation: Relation
    reason: str = ""  # for a clash: what the claims disagree on
    why: str = ""  # for a clash: one sentence that explains it


def compare(a: Claim, b: Claim) -> Verdict:
    """How two claims stand to each other, whatever their scope, age and order."""
    if _plain(a.text) == _plain(b.text):
        return Verdict(Relation.SAME)
    ordered = sorted((a, b), key=lambda claim: claim.text)
    first, second = (read(claim.text, claim.negated, claim.alternatives) for claim in ordered)
    if first and len(first) == len(second) and all(map(_repeats, first, second)):
        return Verdict(Relation.SAME)
    # A clause that both claims hold is common ground, whatever else either adds.
    for one, other in product(first, second):
        if (reason := _clash(one, other)) and not (
            any(_repeats(one, r) for r in second) or any(_repeats(r, other) for r in first)
        ):
            return Verdict(Relation.CLASH, reason)
    return Verdict(Relation.UNRELATED)


def _clash(a: Reading, b: Reading) -> str:
    return (
        _denial(a, b)
        or _denial(b, a)
        or _rival_values(a, b)
        or _rejection(a, b)
        or _rejection(b, a)
    )


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(" .!?,;:…。！？").lstrip("¡¿")


def _repeats(a: Reading, b: Reading) -> bool:
    if (a.negated, a.values, a.nuance) != (b.negated, b.values, b.nuance):
        return False
    if a.rejected and b.rejected and a.rejected != b.rejected:
        return False
    first, second = ([word for word in r.topic if word not in a.hints] for r in (a, b))
    # Word order is free around a single value, but "A calls B" is not "B calls A".
    if len(a.terms - set(a.topic)) == 1 and not _ORDERING.intersection(first):
        return set(first) == set(second)
    return first == second


def _denial(no: Reading, yes: Reading) -> str:
    """One claim asserts all that the other denies."""
    if not no.negated or yes.negated:
        return ""
    denied, asserted = no.terms - no.hints, yes.terms - yes.hints
    extra = asserted - denied
    if not denied or not denied <= yes.terms or extra & _ORDERING:
        return ""
    if len(extra) > (3 if no.values else len(denied) - 1) or (no.topic and extra & _SETTINGS):
        return ""
    named = [v for attribute, vs in no.values.items() if attribute not in _UNNAMED[2:] for v in vs]
    return _label([*no.spelled.values(), *named])


def _rival_values(a: Reading, b: Reading) -> str:
    """Both claims are about one thing, and give it different values."""
    if a.negated or b.negated:
        return ""
    shared = [attribute for attribute in a.values if attribute in b.values]
    differing = [key for key in shared if not _agree(a.values[key], b.values[key])]
    anchors = [a.values[key][0] for key in shared if key not in differing]
    if not shared and _same_role(a, b):
        return _label([a.spelled[word] for word in a.topic])
    if not differing:
        return ""
    attribute = differing[0]
    if not _same_topic(a, b) or _can_have_several(attribute, a, b):
        return ""
    if attribute in _UNNAMED and not anchors and a.values.keys() != b.values.keys():
        return ""  # the 18 of "React 18" is no rival to the 20 of "Node 20"
    words = [a.spelled[word] for word in a.topic if word in b.topic]
    if attribute not in _UNNAMED:
        return _label([word for word in words if stem(word) not in a.hints], attribute)
    if attribute == "number" and not words and anchors:
        return "indentation" if "indentation" in shared else _label(anchors, "version")
    return _label(words or anchors, "location" if attribute == "location" else "")


def _can_have_several(attribute: str, a: Reading, b: Reading) -> bool:
    ours, theirs = set(a.topic), set(b.topic)
    if attribute == "name":  # several things can be done before a commit
        return bool(ours & _ORDERING)
    if attribute == "number":  # three retries of a job and four workers for it
        return bool(ours - theirs and theirs - ours) and len(ours & theirs) < 2
    return attribute in ("language", "format") and not (ours and theirs)


def _same_role(a: Reading, b: Reading) -> bool:
    """A tool that we know and one that we don't, named for exactly the same job."""
    return (
        len(a.values) == len(b.values) == 1
        and "name" in a.values | b.values
        and (a.values | b.values).keys().isdisjoint(_UNNAMED[1:])
        and set(a.topic) == set(b.topic)
        and not set(a.topic) <= _SETTINGS
    )


def _rejection(chooser: Reading, other: Reading) -> str:
    """One claim turns down or replaces what the other asserts."""
    rejected = chooser.rejected - chooser.terms
    if other.negated or not rejected & other.terms:
        return ""
    named = [key for key, values in other.values.items() if rejected.intersection(values)]
    if not named and not rejected <= other.terms:
        return ""
    hints = chooser.hints | other.hints
    ours, theirs = set(chooser.topic) - hints, set(other.topic) - hints - rejected
    if ours and theirs and not ours & theirs:
        return ""
    if named and not _same_topic(chooser, other) and (ours or named[0] in _UNNAMED[2:]):
        return ""
    words = [other.spelled[word] for word in other.topic if word in ours | rejected]
    if named and named[0] not in _UNNAMED:
        return _label(words, named[0])
    return _label(words or sorted(rejected))


def _same_topic(a: Reading, b: Reading) -> bool:
    hints = a.hints | b.hints
    first, second = set(a.topic) - hints, set(b.topic) - hints
    if first == second:
        return True
    shared, apart = first & second, first ^ second
    if not first or not second:
        # "We use MySQL" says nothing of billing, but is a rival to "use plain Postgres".
        narrowing = _SETTINGS | a.subject | b.subject | a.purpose | b.purpose
        return bool(hints) and len(apart) <= 2 and not apart & narrowing
    if not shared or apart & _SETTINGS or 2 * len(shared) < min(len(first), len(second)):
        return False
    if all(r.subject & apart for r in (a, b)) or all(r.purpose & apart for r in (a, b)):
        return False
    if any(r.subject & apart for r in (a, b)) and any(r.purpose & apart for r in (a, b)):
        return False
    # Different words beside a shared one: "access tokens" are not "refresh tokens".
    narrowed = [{y for x, y in pairwise(r.topic) if x in apart and y in shared} for r in (a, b)]
    return not narrowed[0] & narrowed[1]


def _agree(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """One list is within the other, taking 3.12.1 and src/api as cases of 3.12 and src."""

    def within(some: tuple[str, ...], others: tuple[str, ...]) -> bool:
        return all(
            any(
                x == y or x.startswith((f"{y}.", f"{y}/")) or y.startswith((f"{x}.", f"{x}/"))
                for y in others
            )
            for x in some
        )

    return within(first, second) or within(second, first)


def _label(words: list[str], attribute: str = "") -> str:
    """As many of the leading words as fit the list of conflicts, then the attribute."""
    kept = [word for word in dict.fromkeys(map(canonical, words)) if word != attribute][:3]
    while len(kept) > (not attribute) and len(" ".join([*kept, attribute]).strip()) > REASON_WIDTH:
        kept.pop()
    return " ".join([*kept, attribute]).strip()[:REASON_WIDTH]
