"""Reads which package manager a rule takes for granted, as "run `npm test` before committing"."""

import re

from ..repo.manifests import LOCKS
from .catalogue import SIGNS, SPELLINGS, TOPICS_OF
from .claims import LONGEST, UNSURE, Stance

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


def taken_for_granted(text: str) -> Stance | None:
    said = " ".join(text.lower().replace("’", "'").split())
    if len(said) > LONGEST or not (found := _COMMAND.search(said)):
        return None
    shape = f"{said[: found.start()]}@{said[found.end() :]}"
    member = SPELLINGS.get(found[1] or found[2]) or _LOCKED_BY.get(found[3])
    if not member or UNSURE.search(shape) or _ELSEWHERE.search(shape) or not _RULE.fullmatch(shape):
        return None
    topic = TOPICS_OF[member][0]
    names_a_rival = any(SPELLINGS.get(word) in topic.members for word in re.findall(r"\w+", shape))
    return None if names_a_rival else Stance(member, topic)
