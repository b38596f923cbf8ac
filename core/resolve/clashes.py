"""Finds where two claims disagree, and grades how surely both are about the same thing.

Two clauses are about one thing if they differ in few more words than they share. How many more is
their room: known rivals get the most, and two unknown names the least. A fact that says little
but its value, or that denies a thing outright, also clashes with a wordier one.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto
from itertools import pairwise, product
from typing import NamedTuple

from ..text.patterns import pattern
from ..text.thesaurus import SETTINGS, concepts_in, is_listed
from .parse import DOES_WITHOUT, SEVERAL, Clause, Reading
from .terms import Sort, Term, weight

NO_ROOM = -99
FOR_WORDS, FOR_NAMES, FOR_PLACES, FOR_AMOUNTS, FOR_KNOWN_RIVALS, FOR_DENIALS = range(-2, 4)
MOST_APART = 4  # words, beyond two for each shared one, before there is no sign of a clash at all
MOST_AROUND = 5  # words in a fact's other clauses, beyond which a clause must match exactly
MOST_BESIDES = 8  # unshared words, beyond which a fact only mentions the thing in passing

_ADDS = pattern(r"\w (?:also|additionally)\b|\b(?:as well|too$|in addition|another|except)\b")
_SWEEPS = pattern(r"\b(?:always|all|every\w*|each|any|only|entire|whole)\b")
# What these are about stands in a heading: "Defined in src/cart.py", "Schema in `db/`".
_HAS_NO_SUBJECT = pattern(r"""
    (?:(?:\w+ed|found|lives?) (?:by|in|at|with|via|from|under)|in|at|add|create|edit|update|see
    |implement|define|register|check|look|(?:(?!(?:is|are|lives?|go|goes|sits?|stays?|belongs?
    |\w+ed) )\w+ ){1,2}in(?= `))\b""")
_COMPOUND_SUBJECT = pattern(r"\w+ \w+s (?:are|follow|must|should|use|go|live)\b")
_THERE_IS_NO = pattern(r"(?:\S+ ){0,2}(?:has|have|is|are|there'?s) no ")
_POINTS_ELSEWHERE = pattern(r"(?:it|they|these|those|this) (?:\w+n't|is|are|do|does|can|never)")
_OFFERS = pattern(r".{0,40}\b(?:supports|supported|accepts|available|options|examples?)\b")
_NO_NAME = pattern(r".*(?:ed|ing|ly|[^s]s|ion|ent|ble|ive)|..?")


class Grade(IntEnum):
    POSSIBLE = auto()  # worth a caution, and no more
    LIKELY = auto()  # a conflict
    CERTAIN = auto()  # an announced change may retire the other


class Clash(NamedTuple):
    grade: Grade
    subject: Sequence[Term]  # what both speak of
    values: Sequence[Term] = ()  # the two rivals; none if one says yes and the other no


class _Side:
    """A clause beside one of another claim: which terms it shares, and which are its own."""

    def __init__(
        self, clause: Clause, ours: Reading, other: Clause, theirs: Reading, disputed: list[Term]
    ) -> None:
        known = (term for term in clause.terms if term.sort is not Sort.LITERAL)
        met = theirs.keys.union(*(term.implies for term in known))

        def unmet(*groups: Sequence[Term]) -> list[Term]:
            found = (term for group in groups for term in group if term.key not in met)
            return [term for term in found if term not in (*disputed, *self.shared)]

        near = (term for term in (*clause.label, *clause.terms) if term not in disputed)
        self.shared = [term for term in near if term.is_among((*other.label, *other.terms))]
        self.own, self.label = unmet(clause.terms), unmet(clause.label)
        at = ours.clauses.index(clause)
        self.before = unmet(clause.label, *(earlier.terms for earlier in ours.clauses[:at]))
        self.around = weight(unmet(self.before, *(c.terms for c in ours.clauses[at + 1 :])))
        self.rest = weight(self.own) + self.around
        self.settings = {SETTINGS[t.key] for t in (*self.label, *self.own) if t.key in SETTINGS}
        self.is_narrowed = weight(t for t in self.own if t.narrows or t.key in SETTINGS) > 0
        self.leads = any(term in self.own for term in clause.terms[:1])
        joined = [(x, y) for x, y in pairwise(clause.terms) if y.start - x.end <= 1]
        counted = [y for x, y in joined if x.questions == ("number",)]
        self.counts = any(noun in self.own for noun in counted)
        self.counts_things = any(noun.said.endswith("s") for noun in counted)
        # The shared words that one of its own sets apart: "access tokens", "token length".
        self.varies = {("", y.key) for x, y in joined if x in self.own and y in self.shared}
        self.varies |= {(x.key, "") for x, y in joined if y in self.own and x in self.shared}


def clashes(a: Reading, b: Reading) -> Iterator[Clash]:
    """Yields each disagreement between a clause of one and a clause of the other."""
    firsts = [(x, [] if x.negated else _own_values(x, b)) for x in a.clauses]
    seconds = [(y, [] if y.negated else _own_values(y, a)) for y in b.clauses]
    for (x, us), (y, vs) in product(firsts, seconds):
        yield from _rivals(x, a, y, b, product(us, vs))
        for no, ours, yes, theirs in ((x, a, y, b), (y, b, x, a)):
            if not yes.negated:
                yield from (_denials if no.negated else _rejections)(no, ours, yes, theirs)


def offers_one_of_several(text: str) -> bool:
    """Whether it leaves room for a rival, as "Supports MySQL" does."""
    return bool(_OFFERS.match(text)) and "only" not in text.lower()


def _rivals(
    x: Clause, a: Reading, y: Clause, b: Reading, pairs: Iterable[tuple[Term, Term]]
) -> Iterator[Clash]:
    """Yields the pairs of values of which only one can hold."""
    for u, v in pairs:
        if (room := _room_between(u, v)) == NO_ROOM:
            continue
        sides = _Side(x, a, y, b, [u]), _Side(y, b, x, a, [v])
        own = [term for side in sides for term in side.own]
        has_a_word_in_common = {t.key for t in x.terms} & {t.key for t in y.terms}
        is_doubtful = (
            (all(s.own for s in sides) and (room == FOR_NAMES or any(s.counts for s in sides)))
            or (room == FOR_NAMES and weight(own) >= 1)
            # "25 files" is no rival to "10 MB".
            or (room == FOR_NAMES and u.sort is Sort.AMOUNT and any(s.counts_things for s in sides))
            # `poetry install` and `uv run pytest` are for different jobs.
            or (not has_a_word_in_common and any(t.questions == ("command",) for t in own))
            or (room <= FOR_PLACES and all(_HAS_NO_SUBJECT.match(c.text) for c in (x, y)))
        )
        if not _ties(sides) and room != FOR_KNOWN_RIVALS:
            continue
        adds = _ADDS.search(f"{x.text}, {y.text}")
        has_a_subject = room > FOR_PLACES or not any(_HAS_NO_SUBJECT.match(c.text) for c in (x, y))
        if has_a_subject and not adds and _answer_one_question(sides, room, u, v):
            yield Clash(Grade.LIKELY, sides[0].shared, (u, v))
        if room == FOR_WORDS:
            continue
        if adds or is_doubtful:
            room = NO_ROOM
        elif not _ties(sides):  # "we use MySQL" and "we use Postgres", with nothing more
            room = 0
        else:
            room += bool(_SWEEPS.search(f"{x.text}, {y.text}") and room > FOR_NAMES)
            room += a.announces_change or b.announces_change
            room -= 2 * any(side.is_narrowed for side in sides)
            room -= 2 * any(term.sort in (Sort.TOOL, Sort.LITERAL) for term in own)
        yield from _graded(sides, room, sides[0].shared, (u, v))


def _answer_one_question(sides: Sequence[_Side], room: float, u: Term, v: Term) -> bool:
    """Whether one fact says little but its value, and the other is about no special case."""
    short, long = sorted(sides, key=lambda side: side.rest)
    if _ties(sides) < 1 or short.varies & long.varies or any(s.label or s.settings for s in sides):
        return False
    # In "public headers go in include/", the value is a part of the subject.
    if short.leads or long.leads or not (u.start or v.start):
        return False
    if room == FOR_KNOWN_RIVALS:
        is_brief = short.rest <= 1.5 and long.rest <= MOST_BESIDES
        return is_brief and not (short.is_narrowed and long.is_narrowed)
    # Any words are rivals if nothing else differs: "sorted by date", "sorted by amount".
    return room == FOR_WORDS and _ties(sides) >= 2 and not long.rest and u.link == v.link


def _denials(no: Clause, ours: Reading, yes: Clause, theirs: Reading) -> Iterator[Clash]:
    """Yields what one denies, if the other asserts it."""
    denier, other = sides = _Side(no, ours, yes, theirs, []), _Side(yes, theirs, no, ours, [])
    subject, ties = [term for term in no.terms if term in denier.shared], _ties(sides)
    # In "tests need a database, we don't mock it", only mocking is denied.
    denied = [term for term in subject if not term.is_among(ours.asserted)]
    if not weight(_upheld(denied, yes, theirs)) or _only_seems_opposed(no, yes):
        return
    names_one = any(term.is_an_option for term in subject)  # of "never A or B"
    unmet = [t for t in no.terms if t not in subject and not (names_one and t.is_an_option)]
    denier.own = [term for term in denier.own if term in unmet]
    # "No Redis for sessions" leaves "we use Redis" alone, but not "always use Redis".
    spare = 0 if weight(other.own) else 0.5
    is_met = len(unmet) < ties and weight(unmet) <= spare
    is_met = is_met or bool(spare and _SWEEPS.search(yes.text) and weight(unmet) <= 1)
    after_not = [term in subject for term in no.terms if term.is_denied]
    is_met = is_met and not _POINTS_ELSEWHERE.match(ours.clauses[0].text)
    if is_met and (any(after_not) or not after_not):
        if not unmet and _is_denied_outright(no, denier, other):
            yield Clash(Grade.LIKELY, subject)
        # One denied word turns up in many facts, so the other must say little else.
        room = FOR_DENIALS if ties >= 2 else -other.around
        yield from _graded(sides, room + ours.announces_change, subject)
    elif weight(unmet) < ties:
        yield from _graded(sides, NO_ROOM, subject)


def _only_seems_opposed(no: Clause, yes: Clause) -> bool:
    if (
        len(no.terms) == 1
        and no.terms[0].agrees(yes.terms[0])
        and _COMPOUND_SUBJECT.match(yes.text)
    ):
        return True  # "avoid classes", "class names are PascalCase"
    ended = DOES_WITHOUT.search(no.text)
    if ended and any(term.key in concepts_in(ended[0]) for term in yes.terms):
        return True  # both ignore or omit it
    # "`lib/` never imports `app/`" leaves the other direction alone.
    ours, theirs = ([t.key for t in c.terms if t.questions == ("location",)] for c in (no, yes))
    return len({*ours}) == 2 and ours == theirs[::-1] and " by " not in f"{no.text} {yes.text}"


def _is_denied_outright(no: Clause, denier: _Side, other: _Side) -> bool:
    """Whether it is as in "we have no cache" or "avoid inheritance", which leave no case open."""
    if denier.label or other.label or other.settings or denier.rest + other.rest > MOST_BESIDES:
        return False
    is_absent = _THERE_IS_NO.match(no.text) and denier.rest <= 3 and weight(denier.shared) < 2
    return bool(is_absent) or (denier.rest < 1 and not other.leads)


def _rejections(chooser: Clause, ours: Reading, yes: Clause, theirs: Reading) -> Iterator[Clash]:
    """Yields each option that one turns down or gives up, and the other keeps."""
    for option in chooser.turned_down:
        given_up = [term for term in option if not term.is_among(chooser.terms)]
        if not weight(upheld := _upheld(given_up, yes, theirs)):
            continue
        chosen = [t for t in chooser.terms if not (t.narrows or t.is_among(theirs.terms))][-1:]
        kept = [term for term in yes.terms if term.is_among(upheld)]
        if kept and all(any(map(term.agrees, chooser.terms)) for term in kept):
            continue  # "`acme`, not `acme/cli`" keeps `acme` too
        sides = _Side(chooser, ours, yes, theirs, chosen), _Side(yes, theirs, chooser, ours, kept)
        unmet = [term for term in given_up if not term.is_among(yes.terms)]
        fits = not unmet or (weight(unmet) < 1 and any(term.questions for term in upheld))
        room = ours.announces_change - 2 * any(side.is_narrowed for side in sides)
        rivals = [(u, v) for u in chosen for v in kept if {*u.questions} & {*v.questions}]
        subject, values = (sides[0].shared, rivals[0]) if rivals else (upheld, ())
        yield from _graded(sides, room if fits else NO_ROOM, subject, values)


def _graded(
    sides: Sequence[_Side], room: float, subject: Sequence[Term], values: Sequence[Term] = ()
) -> Iterator[Clash]:
    first, second = sides
    if first.settings & second.settings:  # one for staging, the other for production
        return
    ties, own = _ties(sides), weight(first.own) + weight(second.own)
    # Entries of one list look alike, but each opens with a subject or a label of its own.
    are_parallel = first.varies & second.varies or (first.leads and second.leads)
    are_parallel = are_parallel or all(weight(side.label) for side in sides)
    are_parallel = are_parallel or all(side.around >= 2 for side in sides)
    is_buried = any(
        side.around > MOST_AROUND
        or weight(side.label)
        or any(term.sort is Sort.LITERAL for term in side.before)
        for side in sides
    )
    if own > (2 * ties + MOST_APART if ties else 1) or (is_buried and not ties):
        return
    is_exact = not own and ties >= 2 and min(first.around, second.around) < 1
    if own > ties + room or are_parallel or (is_buried and not is_exact):
        yield Clash(Grade.POSSIBLE, subject, values)
        return
    is_loose = (
        own > 2
        or all(side.own for side in sides)
        or any(side.is_narrowed or (side.leads and side.varies) for side in sides)  # "audit logs"
        or (own and any(value.sort is Sort.WORD for value in values))
    )
    yield Clash(Grade.LIKELY if is_loose else Grade.CERTAIN, subject, values)


def _ties(sides: Sequence[_Side]) -> float:
    return max(weight(side.shared) for side in sides)


def _upheld(denied: list[Term], yes: Clause, theirs: Reading) -> list[Term]:
    """Returns the denied terms that a clause asserts. "Lint before merging" asks for no merge."""
    claimed = [term for term in yes.terms if not term.narrows]
    return [t for t in denied if t.is_among(claimed) and not any(map(t.agrees, theirs.denied))]


def _own_values(clause: Clause, other: Reading) -> list[Term]:
    """Returns the values that only this clause gives. Its last word may be one, or its first."""
    names = [*clause.terms[-1:], *(t for t in clause.terms[:1] if t.link and not t.start)]
    values = (t for t in clause.terms if (t.questions or t in names) and not t.narrows)
    return [value for value in values if not any(map(value.agrees, other.asserted))]


def _room_between(u: Term, v: Term) -> float:
    """Returns the room that two values give, or NO_ROOM if they are no rivals."""
    sorts, common = {u.sort, v.sort}, {*u.questions} & {*v.questions}
    questions = {*u.questions, *v.questions}
    if common and Sort.LITERAL not in sorts:
        is_open = Sort.AMOUNT in sorts or common <= {*SEVERAL, "order"}
        return FOR_AMOUNTS if is_open else FOR_KNOWN_RIVALS
    if Sort.AMOUNT in sorts:
        is_unitless = sorts == {Sort.AMOUNT} and "number" in questions
        return FOR_NAMES if is_unitless or questions == {"day", "period"} else NO_ROOM
    # Anything else must be given in the same way: "with Flipt" and "with Unleash".
    if not (u.link and v.link and (u.link == v.link or "is" in (u.link, v.link))):
        return NO_ROOM
    if any(not t.questions and (is_listed(t.key) or _NO_NAME.fullmatch(t.said)) for t in (u, v)):
        return FOR_WORDS
    if common and common != {"code"}:
        return FOR_PLACES if common == {"location"} and u.link != "with" else FOR_NAMES
    are_names = sorts != {Sort.TOOL} and Sort.CHOICE not in sorts
    return FOR_NAMES if are_names and not questions & {"code", "command", "location"} else NO_ROOM
