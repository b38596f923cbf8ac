"""Cuts a clause into terms, which are values or plain words, and gives each its role."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..text.patterns import pattern
from ..text.stems import PATH
from ..text.technologies import mentions
from ..text.thesaurus import LIGHT, OPPOSITES, SETTINGS, concepts, concepts_in, is_listed
from .phrases import GIVES_A_VALUE, MOVED_THING, PURPOSE, VERB
from .quantities import quantities

LIGHT_WEIGHT = 0.35
LITERALS = ("command", "location", "name")
_WEEK = "604800 #"

_RUNNERS = """npm|pnpm|yarn|bun|npx|cargo|uv|poetry|pip|tox|nox|docker(?:[ -]compose)?|git|kubectl
    |helm|terraform|gradle|mvn|dotnet|mix|rake|bundle|bazel|tilt|deno|composer|flutter|rails"""
_TASKS = """test|check|lint|build|dev|start|serve|up|deploy|install|fmt|format|ci|release|migrate
    |seed|sync|apply|gen|generate|setup|clean|e2e|verify|all|watch|bootstrap|typecheck|docs|vet
    |run"""
_FLAGS = r"(?: --?[a-z][\w=-]*)"
_COMMAND = pattern(rf"""
    `[^`]+ [^`]+`|(?<![\w/.-])(?:(?:{_RUNNERS})(?: run| exec) (?!in\b|on\b)[\w:.-]*\w{_FLAGS}*
    |(?:{_RUNNERS}|make|just|go|task) (?:{_TASKS})(?:[:-]\w+)*\b(?! (?:the|it|a|an)\b){_FLAGS}*
    |[a-z]\w+{_FLAGS}+|(?:(?<=run )|(?<=with )|(?<=is )|(?<=via ))(?:make|just|cargo)[ ]
    (?!sure|the\b|an?\b|it\b)[\w:-]+(?=$|[,.]| (?:to|for|before|now)\b)
    |\./[\w/.-]*\w(?<=\.sh){_FLAGS}*)""")
_ADDRESS = pattern(r"""
    https?://[^\s,;)`]*[\w/]|\b[\w.+-]+@[\w-]+\.[\w.]*\w
    |\b[a-z][\w-]*(?:\.[a-z][\w-]*)*\.(?:com|org|io|dev|net|internal|local|app
    |co)\b(?:/[\w/.-]*\w)?""")
_FOLDER = pattern(r"""
    (?<![\w/.])(?!and/|ci/cd|[a-z]/|async/|try/|read/|input/|dd/|mm/|yyyy/
    |train/)[a-z_][\w.-]*/[\w/.*<>{}-]*|(?<![\w/])[\w*-]*(?:\.[a-z]\w*)*\.(?:conf|env|xml|html|csv
    |properties|tf|rb|kt|cs|proto)\b""")
# Quotations, identifiers, channels and capitalised words: names that are in no vocabulary.
_NAME = re.compile(
    r"""`[^`]+`|"[^"]+"|(?<!\w)'[^' ]+'(?!\w)|(?<![\w-])(?:--?[a-z][\w-]*|[\#@][\w-]+
    |[a-z]+(?:-[a-z]+)*-\d[\w.-]*|[A-Za-z]\w*(?:(?:[_.@]|::)[A-Za-z]\w*)+|\w+_(?!\w)|_\w+
    |[a-z]{2,}\d+\b
    |[A-Z]?[a-z]+[A-Z]\w*|[A-Z]+(?:[/-][A-Z]\w*)+)""",
    re.VERBOSE | re.ASCII,
)
_REGION = pattern(r"\b[a-z]+-(?:north|south|east|west|central)+-?\d\b")
_GO = pattern(r"^go(?= (?:is|code|files?|services?|modules?|packages?|tests?)\b)")
_HYPHENATED = re.compile(r"\b[a-z]{2,}(?:-[a-z]+)+\b")
_GIVEN_NAME = pattern(r"""
    \b(?:(?:starts?|begins?|ends?) (?:with|in)|(?:pre|suf)fixed(?: with)?|(?:pre|suf)fix is|called
    |call (?:them|it|me))[ ]([\w-]+)(?=$|[,.]| (?:now|here|in|instead)\b)
    |\b(?:an?|the) (?!same)([\w-]+) (?:pre|suf)fix""")
_LEADS_TO_A_NAME = pattern(r"""
    \b(?:us(?:e|es|ing)|is|it's|its|by|with|via|through|from|in|on|to|over|against|called|is an?
    |tool)
    [ ]$""")
_ENDS_A_PHRASE = pattern(r"""
    \W*$|[,.;]| (?:for|now|here|and|so|to|in|on|as|last|these|instead|only|everywhere)\b""")
_LEADS_AS_A_NAME = pattern(
    r" (?:is (?:our|the|what|where|how)|handles|does|runs|owns|manages|has r)"
)
_LEADS_TO_A_VERSION = pattern(r" ?(?:version )?(?:is |to |>= ?)?")
_STANDS_ALONE = pattern(r"\W*$|[`,]| (?:is|in|types?)\b")
_WHO = pattern(r"\b(?:own(?:s|ed|er)|maintain\w+|(?:review|approv)e[sd]|belongs to|does all)\b")
_BARE_COUNTS = concepts_in("times tops minimum")
_WAITS = pattern(r"\b(?:expires?|out|up) $")
_SYSTEMS = concepts_in("ios android macos windows safari chrome firefox xcode")
_ORDINARY = pattern(r".*(?:ing|ed|ly|tion|ness|ment|able|ive|ful)$")
_PLACE = pattern(r"\b(?:in|on|at|inside|within|under) (?:the |our |all |any |an? )?$")
_BEFORE_A_VERB = pattern(r"(?:\b(?:we|i|you|always|never|not|dont|must|should|can|may)|n't) $")


@dataclass(frozen=True)
class Term:
    """A word or a value in a clause."""

    key: str  # the same for all that means the same
    said: str
    start: int
    end: int
    # "word", or the kind of value: tool, choice, quantity, version, location, command, name, or
    # "guess" for a word that only its place in the sentence makes a name.
    kind: str = "word"
    attributes: tuple[str, ...] = ()  # values with an attribute in common are rivals
    counts: str = ""  # the "approval" of "two approvals"
    scopes: bool = False  # it says what the clause is about, rather than what holds of that
    in_subject: bool = False
    is_verb: bool = False

    @property
    def weight(self) -> float:
        return LIGHT_WEIGHT if self.key in LIGHT else 1.0

    @property
    def is_wording(self) -> bool:
        """Whether it may be part of the topic, as "hard" is in "hard limit"."""
        return self.kind in ("word", "guess") or self.key in OPPOSITES

    @property
    def is_order(self) -> bool:
        """Whether it is a "before" or an "after"."""
        return self.attributes == ("order",)


def weight(terms: Iterable[Term]) -> float:
    """Returns the sum of the terms' weights, counting each key once."""
    return sum({term.key: term.weight for term in terms}.values())


def agree(x: Term, y: Term) -> bool:
    """Whether two terms are equal, or one is a case of the other, as 3.12.1 is of 3.12."""
    if x.key == y.key:
        if x.counts != y.counts and x.counts and y.counts:
            return False
        return x.kind != "quantity" or x.attributes == y.attributes or not _both_measured(x, y)
    if {x.kind, y.kind} == {"location"}:
        short, long = sorted((x.key, y.key), key=len)
        return long.startswith(f"{short}/") or long.endswith(f"/{short}")
    if "version" in (x.kind, y.kind):
        short, long = sorted((x.key.removesuffix(" #"), y.key.removesuffix(" #")), key=len)
        return long.startswith(f"{short}.")
    if {x.kind, y.kind} == {"command"}:
        return f"{x.key} ".startswith(f"{y.key} ") or f"{y.key} ".startswith(f"{x.key} ")
    return {*x.attributes, *y.attributes} == {"day", "period"} and _WEEK in (x.key, y.key)


def _both_measured(x: Term, y: Term) -> bool:
    return {x.attributes[0], *y.attributes}.isdisjoint({"number", "period", "version"})


def terms(text: str) -> list[Term]:
    """Returns the terms of a text in order, without filler."""
    found: list[Term] = []
    rest = text
    for finder in (_commands, _tools_and_places, _identifiers, _numbers):
        for term in list(finder(rest)):
            if rest[term.start : term.end] == text[term.start : term.end]:
                found.append(term)
                # A rate has its noun inside it, as in "100 requests a day".
                space = term.said.find(" ") if "rate" in term.attributes else 0
                end = term.start + space if space > 0 else term.end
                rest = rest[: term.start] + "\0" * (end - term.start) + rest[end:]
    found += _words(rest, text)
    if _WHO.search(text):  # whoever owns a service is no rival to what it runs on
        people = [t for t in found if t.attributes == ("name",) and t.said.isalpha()]
        found = [replace(t, attributes=("owner",)) if t in people else t for t in found]
    return _with_versions(sorted(found, key=lambda term: term.start), text)


def _value(match: re.Match[str], kind: str, key: str) -> Term:
    return Term(key, match[0], *match.span(), kind, (kind,))


def _commands(text: str) -> Iterator[Term]:
    for match in _COMMAND.finditer(text):
        key = re.sub(r"^\./|(?<=npm|arn) run\b", "", match[0].strip("`"))
        yield _value(match, "command", key.replace("docker-compose", "docker compose"))


def _tools_and_places(text: str) -> Iterator[Term]:
    known = [m for m in mentions(text) if m.categories != ("frequency",)]
    places = [match for finder in (_ADDRESS, PATH, _FOLDER) for match in finder.finditer(text)]
    for match in sorted(places, key=lambda match: -len(match[0])):
        if not any(m.start <= match.start() and m.end >= match.end() - 1 for m in known):
            key = re.sub(r"^(?:https?://|\.?/|\*+/?)|[/.*]+$", "", match[0])
            yield _value(match, "location", key or match[0])
    for go in _GO.finditer(text):
        yield Term("golang", go[0], *go.span(), "tool", ("language",))
    for m in known:
        kind = "tool" if m.is_tool else "choice"
        yield Term(m.name, text[m.start : m.end], m.start, m.end, kind, m.categories)


def _identifiers(text: str) -> Iterator[Term]:
    for region in _REGION.finditer(text):
        yield Term(region[0].lower(), region[0], *region.span(), "choice", ("region",))
    for given in _GIVEN_NAME.finditer(text):
        group = given.lastindex or 0
        said, role = given[group], "name" if given[0].startswith("call") else "affix"
        key = "_".join(word.concept for word in concepts(said) if not is_listed(word.concept))
        yield Term(key or said.casefold(), said, *given.span(group), "name", (role,))
    for joined in _HYPHENATED.finditer(text):
        is_name = _stands_as_a_name(text, *joined.span())
        if is_name and not any(map(is_listed, concepts_in(joined[0]))):
            yield Term(joined[0], joined[0], *joined.span(), "guess", ("name",))
    for match in _NAME.finditer(text):
        name = match[0].strip("`\"'")
        words = [word.concept for word in concepts(name)]
        if words and (len(words) > 1 or not (words[0] and is_listed(words[0]))):
            is_word = len(words) == 1 and name.isalpha() and words[0]
            key = words[0] if is_word else name.casefold()
            yield _value(match, "name", key)


def _numbers(text: str) -> Iterator[Term]:
    for found in quantities(text):
        kind = "version" if found.dimension == "version" else "quantity"
        said = text[found.start : found.end]
        yield Term(f"{found.value} #", said, found.start, found.end, kind, (found.dimension,))


def _words(rest: str, text: str) -> Iterator[Term]:
    for concept, start, end in concepts(rest):
        said, before = text[start:end], text[:start]
        if not concept:
            if said == "any" and _STANDS_ALONE.match(text, end):  # TypeScript's type
                yield Term("any", said, start, end, "name", ("name",))
        elif concept == "after" and rest[end:].startswith(" \0") and _WAITS.search(before):
            continue  # "expires after an hour" gives a span of time, and no order of steps
        elif concept in OPPOSITES:
            yield Term(concept, said, start, end, "choice", (OPPOSITES[concept],))
        elif is_listed(concept) or not said.isascii():
            yield Term(concept, said, start, end)
        elif said[0].isupper() and re.search(r"[^\d\s]\s*$", before) and not text.isupper():
            yield Term(concept, said, start, end, "name", ("name",))
        elif _stands_as_a_name(text, start, end) and not _is_ordinary(said, before):
            role = "language" if before.endswith("written in ") else "name"
            yield Term(concept, said, start, end, "guess", (role,))
        else:
            yield Term(concept, said, start, end)


def _is_ordinary(word: str, before: str) -> bool:
    is_plural = re.search("[^s]s$", word) and not before.endswith((" is ", "use ", "uses "))
    return bool(is_plural or _ORDINARY.match(word))


def _stands_as_a_name(text: str, start: int, end: int) -> bool:
    if not start:
        return bool(_LEADS_AS_A_NAME.match(text, end))
    return bool(_LEADS_TO_A_NAME.search(text[:start]) and _ENDS_A_PHRASE.match(text, end))


def _with_versions(found: list[Term], text: str) -> list[Term]:
    """Ties each bare number to its thing: the 18 of "React 18" is no rival to that of "Node 20"."""
    for n, term in enumerate(found):
        if term.attributes not in (("number",), ("version",)):
            continue
        after = [t for t in found[n + 1 : n + 2] if t.start - term.end <= 1]
        before = [t for t in found[max(n - 2, 0) : n] if t.key != "version"][-1:]
        leads = before and _LEADS_TO_A_VERSION.fullmatch(text, before[0].end, term.start)
        is_a_count = any(t.said.endswith("s") for t in after)
        if leads and (before[0].kind == "tool" or before[0].key in _SYSTEMS) and not is_a_count:
            found[n] = replace(term, kind="version", attributes=(f"{before[0].key} version",))
        elif after and after[0].key not in _BARE_COUNTS:
            found[n] = replace(term, counts=after[0].key)
    return found


def with_roles(found: list[Term], text: str) -> tuple[Term, ...]:
    """Marks the subject, the verbs, and the purposes and places that narrow the clause."""
    verb_at = _verb_at(found, text)
    purposes = [match.span(1) for sign in (PURPOSE, MOVED_THING) for match in sign.finditer(text)]
    marked: list[Term] = []
    for n, term in enumerate(found):
        modifies = any(t.kind == "word" and t.start - term.end <= 1 for t in found[n + 1 : n + 2])
        other_values = [other for other in found if other is not term and _is_value(other)]
        # The Python of "Python code" and of "tabs for Python" is no value.
        qualifies = modifies or bool(other_values)
        if term.kind in ("quantity", "version"):
            scopes = False
        elif term.end <= verb_at:
            is_topic = term.kind in ("name", "location") and not GIVES_A_VALUE.match(text, verb_at)
            scopes = term.kind == "word" or qualifies or is_topic
        elif any(start <= term.start < end for start, end in purposes):
            scopes = term.is_wording or qualifies
        elif _PLACE.search(text[: term.start]):
            scopes = term.key in SETTINGS or any(_is_value(t) and not t.scopes for t in marked)
        elif marked and marked[-1].start > verb_at and _continues(marked[-1], term, text):
            scopes = True
        elif term.attributes in (("language",), ("format",)):  # "indent YAML with 2 spaces"
            scopes = any(t.start > term.end for t in other_values) or (modifies and not verb_at)
        else:
            scopes = term.key in SETTINGS and not term.attributes
        is_verb = term.kind == "word" and _is_verb(term, text, verb_at)
        marked.append(replace(term, scopes=scopes, in_subject=term.end <= verb_at, is_verb=is_verb))
    return tuple(marked)


def _verb_at(found: list[Term], text: str) -> int:
    """Returns where the subject ends. The "run" of `npm run dev` is no verb."""
    values = [range(term.start, term.end) for term in found if not term.is_wording]
    starts = (verb.start() for verb in VERB.finditer(text))
    return next((start for start in starts if not any(start in span for span in values)), 0)


def _is_verb(term: Term, text: str, verb_at: int) -> bool:
    is_participle = term.said.endswith(("ed", "en")) and term.start > verb_at
    return term.start == verb_at or is_participle or bool(_BEFORE_A_VERB.search(text[: term.start]))


def _is_value(term: Term) -> bool:
    return bool(term.attributes) and term.kind != "version" and term.key not in OPPOSITES


def _continues(before: Term, term: Term, text: str) -> bool:
    return before.scopes and text[before.end : term.start] in (" ", "-")
