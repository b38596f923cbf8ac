"""Replaces a word that points outside its clause with the thing that it points to."""

from ..text.stems import pattern
from .candidates import Candidate
from .clause_parts import tidy
from .exchange import Exchange
from .prose import masked
from .transient import POLITE

_THINGS = frozenset({"TOOL", "CODE", "PATH", "FOLDER", "FILE", "IDENTIFIER"})
_NOT = r"(?:never|(?:don'?t|do not) ever|don'?t|do not)"
_THAT_COMMAND = pattern(rf"({_NOT}) (?:do|run) (?:that|this)(?: command)?(?: again| ever)*$")
_THAT_FILE = pattern(rf"({_NOT} (?:touch|edit|change|modify)) (?:that|this) file(?: again)?\b")
# Not the empty "it" of "it's all Postgres" or "I hate it when".
_PRONOUN = pattern(r"""
    (?:(?:always|never|only|don'?t(?: ever)?|do not|we) \w+ )?
    (?P<it>it(?='?s? )(?! when|'?s (?:all|always|not an?|an?)\b)|it$|they|them
    |(?:that|this|these|those)(?= (?:is|are|was|goes|should|must|has|one|way|again)\b|'?s\b|$))
    (?<!^this(?= is))(?P<is>'s\b|s\b|'re\b)?(?!\w)""")


def plainly(text: str) -> str:
    """A polite question, as the instruction that it is."""
    if not (asked := POLITE.match(text)):
        return text
    rest = text[asked.end() :].rstrip("? ")
    return f"don't {rest[4:]}" if rest.lower().startswith("not ") else rest


def standing_alone(text: str, previous: Candidate | None, exchange: Exchange) -> str | None:
    """None if the clause leans on something that can't be told."""
    if forbidden := _THAT_COMMAND.match(text):
        command = exchange.last_command()
        return command and f"{forbidden[1]} run `{command}`"
    if forbidden := _THAT_FILE.match(text):
        path = exchange.last_edit()
        return path and f"{forbidden[1]} {path}{text[forbidden.end() :]}"
    if not (pronoun := _PRONOUN.match(masked(text))):
        return text
    if not (thing := previous and _only_thing(previous)):
        return None
    verb = " is" if pronoun["is"] else ""
    return f"{text[: pronoun.start('it')]}{thing}{verb}{text[pronoun.end() :]}"


def forbids_the_last_deed(clause: Candidate) -> bool:
    """As "never do that again" does, which says nothing until it is spelt out."""
    if all(token.part != "never" for token in clause.tokens[clause.start : clause.end]):
        return False
    text = tidy(clause.clause.text)
    return bool(_THAT_COMMAND.match(text) or _THAT_FILE.match(text))


def _only_thing(clause: Candidate) -> str | None:
    own = clause.tokens[clause.start : clause.end]
    named = {clause.sentence[token.start : token.end] for token in own if token.part in _THINGS}
    return named.pop() if len(named) == 1 else None
