"""Words an item of a Markdown file together with the headings, labels and lead lines above it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...curate.agent_guard import instructs, is_imperative
from ...model import UNDER
from ...text.leads import BAD_MARKS, GOOD_MARKS, LONGEST_LABEL, REVERSING, Sense, denies, sense
from ...text.lexicon import Lexicon
from ...text.patterns import pattern
from ...text.sections import CHAPTERS, EMPTY

CODE = re.compile(r"(`+).+?\1")
WORD = re.compile(r"[^\W\d_]+")
NO_PROSE = re.compile(
    r"\([^()]*\)|(?<!\S)\S*\w[./_@\d]\w\S*|\b[A-Z]{2,4}s?\b|\b\w*(?:[a-z][A-Z]|[A-Z]{2}[a-z])\w*"
)
LEXICON = Lexicon()
RUNS_ON = pattern(r"""
    \b(?:must|should|shall|may|can|will|to|use|uses|prefer|includes?|contains?|implements?|requires?
    |needs?|ha(?:s|ve)|be|is|are|with|for|by|via|using|from|in|of|that|run|means?|supports?)$""")
# Without what stands above it, such an item has no subject.
LEANS = pattern(r"""
    (?:it|its|they|this|that|these|those|both|same|also|if not|otherwise|why|reason|e\.g|example
    |good|bad|correct|wrong)\b|.{0,30}\bthis (?:file|folder|directory|package|module|command)\b""")
OPENS_WITH_A_VERB = re.compile(r"[A-Z][a-z]+(?:(?<![su])s|ed) (?!(?:are|is|must|should|go|use)\b)")
INSTEAD = pattern(r"^instead\b(?! of)|^[^,;:.—–(→]* instead\W*$")
HAS_A_SUBJECT = pattern(r"(?:we|i|you|the|an?|all|each|every)\b")
TO_DO = pattern(r"\W*(?:(?:open|current|my|our) )?(?:to[- ]?dos?(?: list| items)?|backlog)\W*")
CONTENTS = pattern(r"\W*(?:(?:table of )?contents|toc)\W*")
CHECKLIST = pattern(r"""
    check ?list|\b(?:before|pre-\w+|verif\w+|checks?|review|definition of done|criteria|rules
    |every|each|always|never|ensure|make sure|must|when)\b""")
SHOUTED = pattern(r"^(?:[⚠❗‼🚨]\ufe0f? *)*(?:important|note|critical|warning)[:!] +")


@dataclass(frozen=True)
class Lead:
    """Something that stands above an item."""

    words: str
    is_heading: bool = False
    is_parent: bool = False  # the list item that it is nested in
    is_whole: bool = False  # a statement that is a fact too
    is_needed: bool = False  # no item under it is whole without it

    @cached_property
    def sense(self) -> Sense:
        return sense(self.words)

    @cached_property
    def governs(self) -> bool:
        """Whether an item could mean something else without it."""
        if self.is_needed or self.sense not in (Sense.TOPIC, Sense.APPROVES):
            return True
        is_unfinished = not (self.is_heading or self.is_empty) and RUNS_ON.search(self.words)
        return bool(is_unfinished) or is_foreign(self.words)

    @cached_property
    def is_empty(self) -> bool:
        return "`" not in self.words and EMPTY.issuperset(WORD.findall(self.words.lower()))

    @property
    def is_an_aside(self) -> bool:
        """Whether it is a whole sentence, and a fact of its own, that its items can do without."""
        if self.is_heading or self.governs:
            return False
        is_long = len(self.words.split()) > LONGEST_LABEL and not instructs(self.words)
        return self.is_whole or (is_long and not self.is_parent)

    @property
    def is_a_chapter(self) -> bool:
        """Whether any project's file may have it, so that it adds nothing to a lead under it."""
        return "`" not in self.words and CHAPTERS.issuperset(WORD.findall(self.words.lower()))


Above = tuple[Lead, ...]


def is_foreign(words: str, is_a_lead: bool = True) -> bool:
    """Whether it seems not to be English, so that no list of ours can tell the sense of a lead.

    A single unknown word in an item is more likely a name.
    """
    prose = NO_PROSE.sub("", CODE.sub("", words))
    found = [word for word in WORD.findall(prose) if word.lower() not in EMPTY]
    LEXICON.look_up(map(str.lower, found))
    unknown = [word for word in found if not LEXICON[word.lower()].known]
    is_mostly = 2 * len(unknown) > len(found) or not "".join(unknown).isascii()
    return (is_a_lead and is_mostly) or sum(map(str.islower, unknown)) >= max(2, len(found) / 3)


def holds_no_facts(above: Sequence[Lead], is_unchecked: bool) -> bool:
    """Whether these head a table of contents, or work that someone has yet to do."""
    if any(TO_DO.fullmatch(lead.words) or CONTENTS.fullmatch(lead.words) for lead in above):
        return True
    is_shelved = any(lead.sense is Sense.SHELVES for lead in above)
    return is_unchecked and (is_shelved or not is_a_checklist(above))


def is_a_checklist(above: Sequence[Lead]) -> bool:
    return any(CHECKLIST.search(lead.words) for lead in above)


def worded(item: str, above: Sequence[Lead], leans: bool = False) -> tuple[str, str]:
    """Returns an item's text and its context. `leans`: it is no statement by itself."""
    item = SHOUTED.sub("", item)
    opening = _governing(item, above)
    # Told before an item that it doesn't govern, "Never" would turn it around.
    silent = REVERSING if INSTEAD.search(item) else (Sense.FORBIDS,)
    telling = [x for x in above if x in opening or not (x.is_empty or x.sense in silent)]
    if telling and (leans or _has_no_subject(item, telling[-1])):
        opening.add(telling[-1])
    if len(telling) > len(opening) and is_foreign(item, is_a_lead=False):
        opening.update(telling)
    text = ": ".join((*(lead.words for lead in telling if lead in opening), item))
    rest = [lead for lead in telling if lead not in opening]
    rest = [lead for lead in rest if not lead.is_an_aside]
    context = (lead.words for lead in rest if lead is telling[-1] or not lead.is_a_chapter)
    return text, UNDER.join(dict.fromkeys(context))


def _governing(item: str, above: Sequence[Lead]) -> set[Lead]:
    """Returns the leads that must open the text. The nearest word on good or bad decides."""
    label = item[0] if item[0] in GOOD_MARKS + BAD_MARKS else item.partition(": ")[0]
    is_approved = INSTEAD.search(item) or (label != item and sense(label) is Sense.APPROVES)
    approval: list[Lead] = []
    found: set[Lead] = set()
    for lead in reversed(above):
        if lead.sense in REVERSING and (is_approved or approval):
            found.update(approval)
        elif lead.sense in REVERSING and any(inner.sense is Sense.FORBIDS for inner in found):
            continue
        elif lead.governs and not (lead.sense is Sense.FORBIDS and denies(item)):
            found.add(lead)
        elif lead.sense is Sense.APPROVES and not approval:
            approval.append(lead)
    return found


def _has_no_subject(item: str, nearest: Lead) -> bool:
    if LEANS.match(item) or item[0] in GOOD_MARKS + BAD_MARKS:
        return nearest.is_parent
    if denies(item) or is_imperative(item) or instructs(item):
        return False
    if ": " not in item and len(CODE.sub("code", item).split()) < 3:
        return True
    goes_on = re.match(r"[a-z]+ ", item) or OPENS_WITH_A_VERB.match(item)
    is_labelled = nearest.is_parent and not (nearest.is_whole and HAS_A_SUBJECT.match(item))
    return not nearest.is_heading and (is_labelled or bool(goes_on))
