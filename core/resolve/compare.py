"""Tells by fixed rules whether two claims repeat each other, clash, or can both hold.

The rules would rather miss a clash than raise a false one. The judge finds more.
"""

from dataclasses import dataclass
from enum import Enum

from ..distill.clause_parts import without_reason
from ..distill.prose import masked
from ..model import Claim
from ..text.leads import plainly
from ..text.patterns import pattern
from ..text.sections import differ_in_heading, hold_apart
from ..text.thesaurus import LIGHT
from .clashes import Clash, Grade, clashes, offers_one_of_several
from .explain import explain, name_the_subject
from .likeness import says_no_more, seem_alike
from .parse import Reading, read, read_text
from .sameness import says_the_same
from .terms import Sort, Term
from .twins import twin_clashes

# Where one statement of a fact ends and the next begins.
_JOINT = pattern(r"""
    (?<!\be\.g)(?<!\bi\.e)(?<=[.!?]) |[;。，、]|(?:,? (?:and|but|so|plus|while|whereas
    |then|except|&|\+|und|aber|y|pero|et|mais|и|но)|,| [-–—]{1,2})[ ]
    (?!(?:not|never) \S+$)| \((?!not\b)""")
_INTRODUCES = pattern(r"(?:when|whenever|before|after|if|unless|for|in|on)\b")
_ASIDE = pattern(r"\([^()]*\)|(?<!\S)`[^` ]+ [^`]*`")
_REASON_ENDS = pattern(r"(?<=[.!?;]) ")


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
    replaces: bool = False  # for a clash: the judge read the newer as announcing the change
    loose: bool = False  # for a clash: sure enough to dispute a fact, but not to retire it


def compare(a: Claim, b: Claim) -> Verdict:
    """Returns how two claims relate, whatever their scope, age and order."""
    if says_the_same(a, b):
        return Verdict(Relation.SAME)
    if read(a).links.isdisjoint(read(b).links):
        return Verdict(Relation.UNRELATED)
    clash = _plainest_clash(a, b)
    if clash and _is_too_slight(clash, a, b):
        clash = clash._replace(grade=Grade.POSSIBLE)
    # A rule for some paths, or for one part of a project, is an exception to a general one.
    if clash and clash.grade >= Grade.LIKELY and not hold_apart(a, b):
        return Verdict(Relation.CLASH, *explain(clash), loose=clash.grade < Grade.CERTAIN)
    is_alike = not clash and seem_alike(*sorted((a, b), key=_text))
    return Verdict(Relation.ALIKE if is_alike else Relation.UNRELATED)


def may_clash(a: Claim, b: Claim) -> bool:
    """Whether there is any sign of a clash. It is for cautions, as most such signs are false."""
    return not says_the_same(a, b) and _plainest_clash(a, b) is not None


def are_one_list(a: Claim, b: Claim) -> bool:
    """Whether two lines of one file only seem to clash, as entries that name a thing each do."""
    if differ_in_heading(a, b):
        return True
    if not (clash := _plainest_clash(a, b)):
        return False
    if a.text.partition(": ")[0] == b.text.partition(": ")[0]:  # one lead-in, or one table
        return all(twin.values for twin in twin_clashes(a.text, b.text))
    if clash.grade >= Grade.LIKELY and not clash.values and _is_in_passing(clash, a, b):
        return True
    return any(value.sort is Sort.LITERAL for value in clash.values)


def describe(a: Claim, b: Claim) -> tuple[str, str]:
    """Returns a label and a sentence for two claims that are known to clash. `a` is named first."""
    clash = _plainest_clash(a, b)
    if not clash or clash.grade < Grade.LIKELY:
        return name_the_subject(read(a), read(b))

    def is_anothers(value: Term) -> tuple[bool, bool]:
        return not any(map(value.agrees, read(a).asserted)), value.said not in a.text.lower()

    return explain(clash._replace(values=sorted(clash.values, key=is_anothers)))


def restates(a: Claim, b: Claim) -> bool:
    """Whether two claims say the same, perhaps in other words, with nothing added."""
    return says_the_same(a, b) or (says_no_more(a, b) and not may_clash(a, b))


def old_says_more(new: Claim, old: Claim) -> bool:
    """Whether the old fact also says something on which the new one is silent."""
    change = read(new)
    parts = [part for part in _parts(old.text) if _telling(part)]
    if len(parts) > 1 and not all(_is_covered(part, new) for part in parts):
        return True
    # "MySQL with Redis" has two parts too.
    tools = [t for t in read_text(old.text).asserted if t.sort is Sort.TOOL and not t.narrows]
    return 0 < sum(_is_addressed(tool, change) for tool in tools) < len(tools)


def _is_too_slight(clash: Clash, a: Claim, b: Claim) -> bool:
    """Under unlike headings, a word that one denies and the other uses is too little to go by."""
    is_one_word = [term.sort for term in (*clash.subject, *clash.values)] == [Sort.WORD]
    return is_one_word and bool(a.context and b.context) and differ_in_heading(a, b)


def _is_in_passing(clash: Clash, a: Claim, b: Claim) -> bool:
    """Whether both say more than one shared word, or one has it only in brackets or a command."""
    is_one_word = [term.sort for term in clash.subject] in ([Sort.WORD], [Sort.CHOICE])
    if is_one_word and clash.grade is Grade.LIKELY and all(len(read(c).terms) > 2 for c in (a, b)):
        return True
    cores = (read_text(_ASIDE.sub("", claim.text)).keys for claim in (a, b))
    return sum(core.isdisjoint(term.key for term in clash.subject) for core in cores) == 1


def _text(claim: Claim) -> str:
    return claim.text


def _plainest_clash(a: Claim, b: Claim) -> Clash | None:
    a, b = sorted((a, b), key=_text)
    first, second = plainly(a.text), plainly(b.text)
    if first is None or second is None:
        return None
    found = [*clashes(read(a), read(b)), *twin_clashes(first, second)]
    if offers_one_of_several(a.text) or offers_one_of_several(b.text):
        found = [clash for clash in found if not _is_between_names(clash)]
    ours, theirs = ({t.key for t in read(c).terms if t.questions == ("command",)} for c in (a, b))
    if ours - theirs and theirs - ours:  # one command may do what another doesn't
        found = [clash if clash.values else clash._replace(grade=Grade.POSSIBLE) for clash in found]
    return max(found, key=lambda clash: clash.grade, default=None)


def _is_between_names(clash: Clash) -> bool:
    return any(value.sort is not Sort.AMOUNT for value in clash.values)


def _parts(text: str) -> list[str]:
    """Returns the separate statements in a text, without their reasons."""
    parts: list[str] = []
    for sentence in _REASON_ENDS.split(text):
        said, start = without_reason(sentence)[0], 0
        for joint in _JOINT.finditer(masked(said)):
            if start or joint[0] != ", " or not _INTRODUCES.match(said):
                parts.append(said[start : joint.start()])
                start = joint.end()
        parts.append(said[start:])
    return parts


def _telling(text: str) -> list[Term]:
    return [term for term in read_text(text).terms if term.key not in LIGHT]


def _is_covered(part: str, new: Claim) -> bool:
    unsaid = [term for term in _telling(part) if term.key not in read(new).keys]
    tools = [term for term in unsaid if term.sort is Sort.TOOL and not term.narrows]
    is_disputed = compare(Claim(text=part, kind=new.kind), new).relation is Relation.CLASH
    return not unsaid or (is_disputed and all(_is_addressed(tool, read(new)) for tool in tools))


def _is_addressed(tool: Term, change: Reading) -> bool:
    """Whether the change names the tool or a rival. Giving one up says nothing of others."""
    rivals = {question for term in change.asserted for question in term.questions}
    rivals -= {question for term in change.denied for question in term.questions}
    return tool.key in change.keys or not rivals.isdisjoint(tool.questions)
