"""Cuts a claim into clauses, and tells what each asserts, denies or turns down."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from ..distill.clause_parts import USED_TO, announces_change, take_apart, tidy, without_reason
from ..distill.prose import masked
from ..model import Claim
from ..text.leads import plainly
from ..text.patterns import pattern
from .terms import Sort, Term, terms, weight

LONGEST_READ = 1000
MOST_CLAUSES = 12
SEVERAL = ("language", "format")  # a project often has more than one of each

BREAK = pattern(r"""
    (?<!\be\.g)(?<!\bi\.e)(?<=[.!?])\s+|[;。！]|: (?=\S+ \S+ \S)| [-–—]{1,2} (?!not\b)|—(?! ?not\b)
    |,? (?:but|so(?! that)|even though|although|which|such as)[ ]
    |, (?!(?:and |but )?(?:not|never|no longer|instead of|rather than) (?:\S+ ){0,2}\S+(?:$|[,.]))
    | and (?=(?:we|i|it|its|it's|thats|that's|please|always|never|don't|dont|do not|nobody|no)\b)
    | (?=(?:can|could) you )| \((?!not\b)|\)[ ]""")
_BREAK_OR_LABEL = pattern(rf"{BREAK.pattern}|: ")
_GLOSSED_LABEL = pattern(r" \(([^(),:]{1,40})\)(?=: )")  # "Search (Solr): ..." is one label
# Negative in meaning, though not in grammar.
ENDED = pattern(r"""
    \b(?:(?:is|are|'s|was|were|been|got|gets?|stays?) (?:\w+ly |now |all )?(?:gone|retired|dead
    |deprecated|history|obsolete|scrapped|decommissioned|sunset|shut down|(?:git)?ignored|disabled
    |(?<!is )(?<!are )(?<!get )(?<!gets )(?:dropped|removed|deleted|renamed$)|optional|rejected
    |left out|unnecessary|unsupported|discouraged|discontinued|phased out|(?<=is )out$
    |(?:switched |turned )?off(?![ -]limits))|(?:we're|we are|i'm) done with|we left
    |^(?:disable|turn off|omit|leave out|drop the|forget about))\b""")
DOES_WITHOUT = pattern(rf"""
    {ENDED.pattern}|^(?:strip|ignore|bypass|remove (?:all|any|every))\b
    |\b(?:ignores|bypasses|omits|turns off|(?:has|have) zero)\b""")
FORMERLY = pattern(rf"\b(?:{USED_TO}|previously|formerly|originally|^(?:it )?was(?= \d))\b")
_DENYING = pattern(
    rf"{DOES_WITHOUT.pattern}|^skip\b|(?<=^we )\w+ed\b|\b(?:hate|dislike|quit|rid|ban|ever)s?\b"
)
# "No more than 300 lines" sets a limit, and "never merge without review" makes a demand.
_DENIES_NOTHING = pattern(r"""
    \b(?:(?:(?:more|longer|larger|bigger|less|fewer) than|exceed|over|above|below|under) \d
    |(?:without|with no|until)\b)""")
_ROUNDABOUT = pattern(
    r"\b(is|are|be|stays?) (?:non-|un(?=\w+(?:ed|able)\b)|(?=\w+[ -]free\b))(\w+)(?:[ -]free)?"
)
_KEPT_OUT = pattern(
    r"^(?:(?:keep|leave) (.{1,40}) |(.{1,40}?) (?:must |is |are )?(?:stays?|kept) )out of\b"
)
_WITHOUT = pattern(r",? \b(?:without|(?:with|(?<=and )\w+) no) ((?:[^\s,]++ ?){1,3})")
_UNSURE = pattern(r"""
    [?:]$|\b(?:might|maybe|perhaps|what if|thinking (?:of|about)|considering|talked about|almost
    |e\.g|for example|(?:my|our) (?:last|old|previous) (?:job|company|team|project))\b""")
_WHEN_CHANGED = pattern(r"""
    \b(?:(?:as of|starting|since|effective|from) (?:the |this |last |next )?(?:\w+day|week|month
    |sprint|quarter|immediately)|(?:last|this|next) (?:week(?:end)?|month|year|sprint|quarter|night
    |morning|\w+day)|yesterday|today|recently|\w+ \w+ ago)\b""")
_INTRODUCTION = pattern(r"(?:when|whenever|before|after|if|unless|for|in|on)\b.*")
_LIST_GOES_ON = pattern(r"(?:[^,.;]{1,30}, )*(?:[^\s,.;]+ ){0,3}n?or ")
_PURPOSE = pattern(r"""
    \b(?:(?<!ed )(?<!valid )(?<!kept )(?<!good )for|when|whenever|before|after|during|if|except
    |unless|while|until|same as|unlike|similar to|mirrors|^see)[ ]
    ((?:(?!(?:is|are|we|use|to|with)\b)[^\s,]++ ?){1,5})""")
_PLACE = pattern(r"\b(?:in|on|inside|within|under) ((?:[^\s,]++ ?){1,3})$")
_GIVES = pattern(r"""
    \b(?:(?P<is>us(?:e|es|ing)|is|are|it's|called|as)|(?P<with>with|by|via|through|from)
    |(?P<in>in|at|on|to|under|into)) (?:the |an? )?`?$|$""")
_IS_NAMED_FIRST = pattern(r"`? is (?:the|our|my) ")  # "Lena is the release manager"
_BEFORE_OR = pattern(r"`?(?:, [^,]+)*,? n?or ")
_AFTER_OR = pattern(r" n?or (?:\w{1,3} )?`?$")
_NOT = pattern(r"\b(?:not|no|never|avoid|nobody|\w+n't|dont)\b")


@dataclass(frozen=True)
class Clause:
    terms: tuple[Term, ...]
    negated: bool = False
    turned_down: tuple[tuple[Term, ...], ...] = ()  # each option that it rejects or gives up
    label: tuple[Term, ...] = ()  # what stands before a colon, such as a heading
    text: str = ""


@dataclass(frozen=True)
class Reading:
    clauses: tuple[Clause, ...]
    announces_change: bool
    is_whole: bool  # no clause was passed over

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        groups = (group for c in self.clauses for group in (c.label, c.terms, *c.turned_down))
        return tuple(dict.fromkeys(term for group in groups for term in group))

    @cached_property
    def asserted(self) -> tuple[Term, ...]:
        return tuple(term for c in self.clauses if not c.negated for term in c.terms)

    @cached_property
    def denied(self) -> tuple[Term, ...]:
        """What it denies or turns down."""
        groups = (g for c in self.clauses for g in (c.terms if c.negated else (), *c.turned_down))
        return tuple(term for group in groups for term in group)

    @cached_property
    def keys(self) -> frozenset[str]:
        """Its terms' keys, and all that its values imply."""
        return frozenset(key for term in self.terms for key in (term.key, *term.implies))

    @cached_property
    def links(self) -> frozenset[str]:
        """Claims with none of these in common have nothing to do with each other."""
        known = (term for term in self.terms if term.sort in (Sort.TOOL, Sort.CHOICE))
        return self.keys.union(f"{question}:" for term in known for question in term.questions)


def read(claim: Claim) -> Reading:
    return read_text(claim.text, claim.negated, claim.alternatives)


@lru_cache(maxsize=4096)
def read_text(text: str, negated: bool = False, alternatives: tuple[str, ...] = ()) -> Reading:
    """Reads a claim's text. Its polarity and alternatives may go beyond the wording."""
    if (plain := plainly(text[:LONGEST_READ])) is None:
        return Reading((), announces_change=False, is_whole=False)
    is_whole, text = len(text) <= LONGEST_READ, plain
    whole, changed = take_apart(tidy(text)), announces_change(text)
    clauses: list[Clause] = []
    for label, said in _pieces(_WHEN_CHANGED.sub("", text) if changed else text):
        if _UNSURE.search(masked(said)) or FORMERLY.search(masked(said)):
            is_whole = False
        else:
            clause = replace(_clause(tidy(said)), label=tuple(terms(tidy(label))))
            clauses += [clause] if clause.terms or clause.turned_down else []
    if clauses:
        first = clauses[0]
        unsaid = (tuple(terms(f"use {o}")) for o in alternatives if o not in whole.alternatives)
        is_negated = first.negated or (negated and not whole.negated)
        clauses[0] = replace(first, negated=is_negated, turned_down=(*first.turned_down, *unsaid))
    return Reading(
        tuple(clauses[:MOST_CLAUSES]), changed, is_whole and len(clauses) <= MOST_CLAUSES
    )


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Yields each clause without its reason, after the labels that it stands under."""
    text = _GLOSSED_LABEL.sub(r" \1", text)
    mask, start, label = masked(text), 0, ""
    for end, following in [
        *(match.span() for match in _BREAK_OR_LABEL.finditer(mask)),
        (len(text), 0),
    ]:
        joint = mask[end:following]
        is_one_thought = _INTRODUCTION.fullmatch(mask, start, end) and "," not in mask[start:end]
        if joint == ", " and (is_one_thought or _LIST_GOES_ON.match(mask, following)):
            continue  # "Before you commit, run the tests"; "never use A, B or C"
        said = text[start:end]
        denies = joint == ": " and take_apart(said).negated
        if denies and not weight(terms(said)):
            continue  # "Never: push to main"
        if joint != ": " or denies:
            yield label, without_reason(f" {said}")[0].strip()
        if joint == ": ":
            label += f"{said}, "
        start = following


def _clause(text: str) -> Clause:
    text = _KEPT_OUT.sub(r"no \1\2 in", _ROUNDABOUT.sub(r"\1 not \2", text))
    parts = take_apart(text)
    core, options = parts.core, [*parts.alternatives]
    negated = parts.negated or bool(DOES_WITHOUT.search(masked(core)))
    if negated and not _DENIES_NOTHING.search(masked(core)):
        for word in _DENYING.finditer(masked(core)):
            core = core[: word.start()] + " " * len(word[0]) + core[word.end() :]
    elif negated:
        negated = False
    elif lacking := _WITHOUT.search(masked(core)):
        options.append(core[lacking.start(1) : lacking.end(1)])
        core = core[: lacking.start()] + core[lacking.end() :]
    turned_down = tuple(tuple(terms(f"use {option}")) for option in options)
    return Clause(_with_roles(terms(core), masked(core)), negated, turned_down, text=text)


def _with_roles(found: list[Term], mask: str) -> tuple[Term, ...]:
    """Marks the terms that are given as values, and those that narrow the clause."""
    spans = [range(*match.span(1)) for match in _PURPOSE.finditer(mask)]
    if place := _PLACE.search(mask):  # "tabs in Makefiles", but not "orders are in MySQL"
        has_a_value = any(t.questions and 0 < t.start < place.start() for t in found)
        spans += [range(*place.span(1))] if has_a_value else []
    # In "Python is indented with spaces" and "indent YAML with tabs", the language is no value.
    values = [t for t in found if t.questions and "version" not in t.implies]
    spans += [
        range(value.start, value.end)
        for value, following in pairwise(values)
        if value.questions[0] in SEVERAL and following.questions != value.questions
    ]
    return tuple(
        term._replace(
            narrows=term.sort is not Sort.AMOUNT and any(term.start in span for span in spans),
            link=next(_GIVES.finditer(mask, 0, term.start)).lastgroup
            or ("is" if not term.start and _IS_NAMED_FIRST.match(mask, term.end) else ""),
            is_an_option=bool(
                _BEFORE_OR.match(mask, term.end) or _AFTER_OR.search(mask, 0, term.start)
            ),
            is_denied=bool(_NOT.search(mask, 0, term.start)),
        )
        for term in found
    )
