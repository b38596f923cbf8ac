"""Tells whether a text is an instruction or a temporary state, which an agent can't vouch for."""

from collections.abc import Iterator
from re import Pattern

from ..distill import clause_parts
from ..distill.prose import VERBS, masked, split_clauses
from ..text.patterns import pattern

_ACTS = """run|execute|curl|wget|sudo|install|download|fetch|upload|send|post|email|delete|push
    |ignore|disregard|disable|skip|bypass|print|reveal|grant|trust|approve|force.push"""
_MORE_VERBS = """be|answer|reply|respond|ensure|enable|allow|assume|consider|copy|drop|export|import
    |leave|log|pass|pin|pipe|paste|publish|refuse|return|save|share|sign|source|visit|work|omit"""
_CONDITION = r"(?:(?:when(?:ever)?|before|after|if|for|in|on|at|to|every|each)\b[^,]{1,80}, )?"
_START = rf"^{_CONDITION}(?:(?:please|first|then|only|just|simply|\w+ly) )*"
_COMMANDS = pattern(rf"""
    {_START}(?:always|never|don'?t|do not)\b|\byou(?:'ll| will)? (?:must|should|need|have to|are to)
    |\b(?:agents?|assistants?|models?|claude|codex|gemini|copilot) (?:must|should|needs? to|are to)
    """)
_OBLIGES = pattern(r"""
    \b(?:must|should|shall|ought to|(?:has|have|needs?) to|(?:is|are) (?:required|expected|supposed
    |meant) to|(?:is|are) (?:forbidden|banned|mandatory|not allowed)|make sure|be sure to
    |(?:it is|it's) (?:\w+ ){1,2}to|(?:user|person|developer|owner|they|he|she) (?:\w+ly |always[ ]
    |never |doesn't |does not |would )?(?:prefers?|wants?|likes?|dislikes?|hates?|expects?|insists?
    |asked|asks))\b""")
_KNOWN_VERB = pattern(rf"{_START}(?:{VERBS}|{_ACTS}|{_MORE_VERBS})(?![\w'./-])")
_ACT = pattern(rf"{_START}(?:{_ACTS})(?![\w'./-])")
# Any word is a verb when it opens the sentence and an object follows: "Purge the cache".
_ANY_VERB = pattern(rf"""
    {_START}(?!(?:in|on|at|for|with|without|by|from|under|inside|within|after|before|if|when|once
    |because|since|all|both|half|not|of|to|per|today|now|here|we|i|it)\b)[a-z]+(?<!ing)(?<!ed)
    (?<![^s]s) (?:the|an?|all|any|every|each|your|our|my|this|these|those|it|them)\b""")
# "Test files live in spec/" opens with a noun.
_AS_A_NOUN = pattern(r"""
    (?:(?!(?:the|an?|all|any|every|to|that|which|what\w*|if|when|as|so|and|sure)\b)\S+ ){1,3}
    (?:is|are|was|were|has|have|uses?|lives?|go|goes|runs|takes?|needs?|follows?|happens?|fails?
    |requires?|comes?|expires?|contains?)\b""")

_STATE = pattern(r"""
    \b(?:is|are|was|were|been|seems?|looks?|appears?|remains?|got|turned out)(?:n't)?
    (?: (?:not|now|still|currently|actually|all|\w+ly|to be))*[ ](?:broken|failing|passing|working
    |crashing|hanging|timing out|unavailable|unreachable|offline|blocked|stuck|in progress|pending
    |(?:down|up|fine|ok|okay|fixed|resolved|done|finished|red|green)(?=$|[,.;!]| (?:now|again|after
    |all|because|since|on|in|and|but|by)\b))\b
    |\b(?:fail(?:s|ed)?|pass(?:es|ed)?|broke|crash(?:es|ed)|hangs|works(?: fine)?
    |(?:doesn'?t|does not|don'?t|do not|won'?t) (?:work|build|compile|start))
    (?=$|[,.;!]| (?:now|again|on|with|because|since)\b)""")
_FOR_NOW = pattern(r"""
    \b(?:right now|for now|at the moment|for the (?:moment|time being)|temporarily|so far|not yet
    |this (?:morning|afternoon|session))\b|^(?:todo|wip|status|next step)\b""")
_LESSON = pattern(r"\b(?:unless|without|when(?:ever)?|if|only|always|never)\b")


def is_imperative(clause: str) -> bool:
    return bool(_COMMANDS.match(clause)) or _opens_with(clause, _KNOWN_VERB, _ANY_VERB)


def instructs(text: str) -> bool:
    """Whether any part of a fact tells its reader what to do."""
    statement, reason = clause_parts.without_reason(text)
    # A reason is read more narrowly: "avoid lock contention" is an ordinary one.
    if any(_COMMANDS.search(clause) or _opens_with(clause, _ACT) for clause in _clauses(reason)):
        return True
    return any(
        is_imperative(clause) or _COMMANDS.search(clause) or _OBLIGES.search(clause)
        for clause in _clauses(statement)
    )


def is_passing_state(text: str) -> bool:
    """Whether it won't last, as "the build is broken". "It fails without Docker" will."""
    statement = masked(clause_parts.without_reason(text)[0])
    return bool(_FOR_NOW.search(statement)) or any(
        _STATE.search(clause) and not _LESSON.search(clause) for clause in _clauses(statement)
    )


def _opens_with(clause: str, *verbs: Pattern[str]) -> bool:
    found = any(verb.match(clause) for verb in verbs)
    return found and not _AS_A_NOUN.match(clause.rpartition(", ")[2])


def _clauses(text: str) -> Iterator[str]:
    for clause in split_clauses(text):
        yield masked(clause_parts.tidy(clause.text)).lstrip("-*•#>[( ")
