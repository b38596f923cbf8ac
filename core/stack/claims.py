"""Reads which catalogued names a fact asserts or denies.

It knows a few plain ways to state a choice, and a fact with any other word has no stance: "npm for
the docs site" and "we may move to npm" say nothing that a lock file could contradict.
"""

import re
from dataclasses import dataclass, replace

from ..repo.manifests import LOCKS
from .catalogue import SIGNS, SPELLINGS, TOPICS_OF, Topic

LONGEST = 300
_NAMES = "|".join(map(re.escape, sorted(SPELLINGS, key=len, reverse=True)))
_TOKEN = re.compile(
    rf"(?P<name>{_NAMES})(?![a-z_/-]|\.\w)|v?(?P<number>[0-9]+(?:\.[0-9]+)*)(?:\.x)?(?P<floor>\+)?-?"
    r"|(?P<stop>[,;:.!()—–]| - )|[\w'/-]+|[^\s`\"*@]"
)
_REASON = re.compile(r"[,;]? \(?(?:because|so|since it|as it)\b.*")
_REPHRASINGS = {
    r"^(?:remember to|(?:make|be) sure to|you (?=should|must)|(?:the|our) team (?=uses))": "",
    r"\bstick (?:to|with)\b": "use",
    r"^(?:we |always )?prefer (\S+) (?:over|to) ": r"use \1 not ",
    r"\b(?:to run|for(?: all| running)?) scripts\b": "to run",
    r"\b(npm|yarn) commands\b": r"\1 only",
    r" or (?:later|newer|higher|above)\b": "+",
    r"\b(?:instead of|rather than|no longer|do not|does not|don't|doesn't|dont)\b": "not",
    r"\b(is|are)n't\b": r"\1 not",
    r"\b(?:from now on|going forward|these days|go(?:ing)? with|went with|version)\b": "",
    r"\b(?:it|that|we)'(?:s|re)\b": "is",
    r"(?<=\w)'s\b": "",
    r"\b(is|are) used\b|(?<=not )used\b": r"\1",
    r"\b(switched|moved|migrated|upgraded) from\b": r"\1 formerly",
}
_NEGATORS = {"not", "never", "no", "avoid", "nor", "dropped"}
_PLAIN_WORDS = """we our the this a an is are use uses using always only all everything everywhere
    project repo repository codebase code app application stack here now currently for with in on
    via by as at of to and or but it its please must should written built run runs running switched
    moved migrated upgraded chose picked decided standardized exclusively just anymore handles
    requires targets target keep formerly monorepo"""
_PLAIN = set(_PLAIN_WORDS.split())
# "Don't run pytest" and "never npm install" are rules about a tool that is in use.
_ERRANDS = {"run", "running", "install", "installing", "add", "ci", "sync", "build", "keep"}
_ERRANDS |= {"format", "lint", "check", "test", "bundle", "store", "all", "everything", "only"}
_ERRANDS |= {"always", "everywhere", "just", "exclusively"}
_ABOUT = r"(?:the |our )?[a-z-]+(?: [a-z-]+){0,2}"
_FOR_A_PURPOSE = re.compile(
    rf"(?:(?:we )?(?:uses?|chose|picked|(?:switched|moved|migrated)(?: {_ABOUT})? to) @"
    rf"(?: (?:for|as) {_ABOUT})?"
    rf"|{_ABOUT} (?:is|uses?|runs? on|lives? in|(?:is|are) (?:in|on|(?:stored|kept|written) in"
    rf"|built (?:with|on)))(?: now)? @|we (?:store|keep) {_ABOUT} in @)(?: now)?[.!]?"
)
_UNSURE = re.compile(
    r"\b(?:not|never|no|if|when|maybe|may|might|will|would|could|plan\w*|next|old|legacy"
    r"|problem|slow\w*|goal|option|alternative|fallback|nothing|none|nobody)\b"
)
_EVERYDAY = {"Black", "Go", "Express", "Echo", "Fiber", "Rocket", "Remix", "Poetry", "Rust", "Ruby"}
# Only what works on this project's dependencies. `npm publish` and `uv run` serve in any project.
_COMMAND = re.compile(
    r"`?\b(?:(npm|pnpm|yarn) (?:run [\w:-]+|test|start|ci|install|add|build|dev|lint|typecheck)"
    r"|(poetry|pdm|pipenv) (?:run [\w:-]+|install|add|sync))(?![\w:-])"
    r"(?:(?: --?(?!g\b|global|prefix|cwd|dir)[\w=-]*)*`)?"
    rf"|`?\b((?i:{LOCKS.pattern}))`?"
)
_FEW = r"[a-z'-]+(?: [a-z'-]+){0,4}"
_RULE = re.compile(
    rf"(?:(?:before|after|to) {_FEW}[,:] )?(?:(?:always|please|we|remember to|make sure to) )*"
    rf"(?:run |use |commit |{_FEW} (?:with|via|using) |(?:the|our) (?:lock ?file|\w+ command) is "
    rf"|(?<=: ))@(?: (?:before|after|to|for) {_FEW})?(?: first)?[.!]?"
)
_ELSEWHERE = re.compile(
    r"\b(?:in|inside|from|under|on|only|also|don't|avoid|without|docs?|site|folder|directory|docker"
    r"|image|ci|users?|customers?|consumers?|examples?|templates?|generated|globally|instead)\b"
)
_LOCKED_BY = {key[5:].lower(): signs[0].member for key, signs in SIGNS.items() if "lock" in key}


@dataclass(frozen=True)
class Stance:
    """What a fact says of one member of a topic."""

    member: str
    topic: Topic
    denies: bool = False
    number: str = ""
    is_floor: bool = False
    names_topic: bool = False  # "the database is SQLite", and not just "we use SQLite"
    is_partial: bool = False  # it holds for one purpose, or is a rule: it can't be contradicted


def stances(text: str) -> list[Stance]:
    """What a fact says for or against each catalogued name. Empty unless all of it is plain."""
    if len(text) > LONGEST:
        return []
    said = _REASON.sub("", " ".join(text.lower().replace("’", "'").split()))
    for pattern, plain in _REPHRASINGS.items():
        said = re.sub(pattern, plain, said)
    tokens = [*_TOKEN.finditer(said)]
    members = {SPELLINGS[token["name"]] for token in tokens if token["name"]}
    words = {t[0] for t in tokens if not (t["name"] or t["number"] or t["stop"])}
    topical = {word for m in members for topic in TOPICS_OF[m] for word in topic.words.split()}
    if not words <= _PLAIN | _NEGATORS | topical:
        return _for_a_purpose(text, said, tokens)
    found: list[Stance] = []
    for clause in _clauses(tokens):
        is_bare = all(t["name"] or t["number"] or t[0] in ("and", "or") for t in clause)
        if (read := _read(clause, words)) is None or (is_bare and found and found[-1].denies):
            return []  # "not npm, yarn" may deny yarn or choose it
        found += read
    return found


def assumed_manager(text: str) -> Stance | None:
    """The package manager that a rule assumes, as in "run `npm test` before committing"."""
    said = " ".join(text.lower().replace("’", "'").split())
    if len(said) > LONGEST or not (found := _COMMAND.search(said)):
        return None
    shape = f"{said[: found.start()]}@{said[found.end() :]}"
    member = SPELLINGS.get(found[1] or found[2]) or _LOCKED_BY.get(found[3])
    is_a_rule = _RULE.fullmatch(shape) and not (_UNSURE.search(shape) or _ELSEWHERE.search(shape))
    if not (member and is_a_rule):
        return None
    topic = TOPICS_OF[member][0]
    names_a_rival = any(SPELLINGS.get(word) in topic.members for word in re.findall(r"\w+", shape))
    return None if names_a_rival else Stance(member, topic)


def _clauses(tokens: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    clauses: list[list[re.Match[str]]] = [[]]
    for token in tokens:
        if token["stop"] or token[0] == "but":
            clauses.append([])
        else:
            clauses[-1].append(token)
    return [clause for clause in clauses if clause]


def _read(clause: list[re.Match[str]], words: set[str]) -> list[Stance] | None:
    """The stances of one clause. None if it can be read in two ways."""
    found: list[Stance] = []
    denies = formerly = awaits_a_name = False
    for token in clause:
        if token[0] in _NEGATORS:
            if awaits_a_name:
                return None
            denies = awaits_a_name = True
        elif token[0] in ("formerly", "to"):
            formerly = token[0] == "formerly"
        elif token["name"] and not formerly:
            member = SPELLINGS[token["name"]]
            named = [t for t in TOPICS_OF[member] if words & {*t.words.split()}]
            topic = (named or TOPICS_OF[member])[0]
            found.append(Stance(member, topic, denies, names_topic=bool(named)))
            awaits_a_name = False
    if awaits_a_name:  # "npm is not used"
        if len(found) != 1 or found[0].denies or clause[-1][0] not in ("not", "here", "anymore"):
            return None
        found = [replace(found[0], denies=True)]
    denied = [stance for stance in found if stance.denies]
    if denied:
        # In "don't use npm with Node" or "no npm use pnpm", the negative reaches only one name.
        names = [n for n, token in enumerate(clause) if token["name"]][-len(denied) :]
        between = clause[names[0] : names[-1]]
        if not all(t["name"] or t["number"] or t[0] in ("or", "nor", "and") for t in between):
            return None
        is_a_rule = len(denied) == len(found) and any(t[0] in _ERRANDS for t in clause)
        found = [replace(s, is_partial=is_a_rule) if s.denies else s for s in found]
    return _numbered(found, clause)


def _numbered(found: list[Stance], clause: list[re.Match[str]]) -> list[Stance] | None:
    """Gives each number to its name: a version follows it, and a width may stand on either side."""
    for before, token in zip([None, *clause], clause, strict=False):
        if token["number"]:
            name = SPELLINGS.get(before[0]) if before else None
            owners = [s for s in found if s.member == name or (not name and s.topic.is_style)]
            if len(owners) != 1 or owners[0].number or any(t[0] == "formerly" for t in clause):
                return None
            numbered = replace(owners[0], number=token["number"], is_floor=bool(token["floor"]))
            found[found.index(owners[0])] = numbered
    return found


def _for_a_purpose(text: str, said: str, tokens: list[re.Match[str]]) -> list[Stance]:
    """Reads a choice for one purpose, as in "orders are stored in Postgres"."""
    names = [token for token in tokens if token["name"]]
    if len(names) != 1 or _UNSURE.search(said):
        return []
    member, rest = SPELLINGS[names[0][0]], said[names[0].end() :]
    topic, version = TOPICS_OF[member][0], re.match(r" v?([0-9]+(?:\.[0-9]+)*)\b", rest)
    shape = f"{said[: names[0].start()]}@{rest[version.end() if version else 0 :]}"
    is_a_name = member not in _EVERYDAY or member in text
    if is_a_name and not topic.is_style and _FOR_A_PURPOSE.fullmatch(shape.replace("`", "")):
        return [Stance(member, topic, number=version[1] if version else "", is_partial=True)]
    return []
