"""What the person set out to do, from the start of a session."""

import re
from collections.abc import Sequence
from itertools import islice

from ...model import Event, EventKind
from ...transcripts.spans import gist
from .sentences import Form, capitalised, ended, pieces, shortened, word_count

LONGEST = 200
PROMPTS_TRIED = 4
SENTENCES_TRIED = 12

_FILLER = re.compile(
    r"(?:(?:ok(?:ay)?|so|oh|well|hey|hi|hello|claude|codex|gemini|copilot|also|and|now|right"
    r"|thanks|great)[,!.]? +)*",
    re.IGNORECASE,
)
# What comes after these words is the request itself.
_ASKING = re.compile(
    r"\b(?:(?:can|could|would|will) you(?: please)?(?! mind)|please|pls|let'?s"
    r"|i(?: want| need|'d like| would like)(?: you)? to|your (?:task|job) is to"
    r"|(?:would it be|it would be|is it) possible to),? (?:help (?:me )?to )?",
    re.IGNORECASE,
)
_ORDER = re.compile(
    r"(?:add|analy[sz]e|build|change|check|clean|commit|convert|count|create|debug|delegate|delete"
    r"|deploy|describe|design|document|explain|find|finish|fix|generate|give|help|implement|improve"
    r"|investigate|launch|list|look|make|merge|migrate|move|open|optimi[sz]e|plan|port|read"
    r"|refactor|remove|rename|replace|reply|review|rewrite|run|search|set|show|split|summari[sz]e"
    r"|switch|tell|test|translate|update|upgrade|use|write)\b(?![-./]\w)",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(r"\b(?:it|this|that|these|those|them)\b", re.IGNORECASE)
_TURN = re.compile(r", but | [-—–] ")
_INTENT = re.compile(r"\b(?:I'll|I will|Let me|I'm going to) (?:help (?:you )?(?:to )?)?(.+)")
_NO_TASK = re.compile(
    r"(?:[/!\[]|(?:hi|hello|hey|thanks|thank you|yes|no|ok|okay|continue|go on|warmup)\W*$)",
    re.IGNORECASE,
)


def goal_of(opening: Sequence[Event]) -> str:
    """Returns the first real request. Greetings and slash commands are passed over."""
    asked = [e for e in opening if e.kind in (EventKind.PROMPT, EventKind.TASK)][:PROMPTS_TRIED]
    first = ""
    for event in asked:
        following = opening[opening.index(event) + 1 :]
        pastes = (e.text for e in following[:1] if e.kind is EventKind.PASTE)
        if not (goal := _request(gist(event.text, next(pastes, "")))):
            continue
        first = first or goal
        if _is_vague(goal):
            goal = _as_understood(following) or goal
        if word_count(goal) >= 3 and not _NO_TASK.match(goal):
            return shortened(goal, LONGEST)
    return shortened(first, LONGEST)


def _request(prompt: str) -> str:
    found = (piece.text for piece in pieces(prompt) if piece.form is not Form.HEADING)
    sentences = [s[len(_filler(s)) :] for s in islice(found, SENTENCES_TRIED)]
    sentences = [sentence for sentence in sentences if sentence]
    for place, sentence in enumerate(sentences):
        if request := _asked_for(sentence):
            # "Can you fix it?" or "Find out why" needs the sentence that says what is wrong.
            if place and (_leans_on_context(request) or word_count(request) <= 3):
                return f"{shortened(_ended(sentences[0]), LONGEST // 2)} {_ended(request)}"
            if word_count(request) < 8 and (request.endswith(":") or _is_vague(request)):
                return " ".join(map(_ended, [request, *sentences[place + 1 : place + 2]]))
            return _ended(request)
    questions = [sentence for sentence in sentences[1:3] if sentence.endswith("?")]
    return " ".join(map(_ended, sentences[:1] + (questions[:1] or sentences[1:2])))


def _filler(sentence: str) -> str:
    return found[0] if (found := _FILLER.match(sentence)) else ""


def _asked_for(sentence: str) -> str:
    if _ORDER.match(sentence):
        return sentence
    if (asking := _ASKING.search(sentence)) and word_count(sentence[asking.end() :]) > 1:
        # What led up to a request stays, if the request refers to it.
        rest = sentence[asking.end() :]
        if word_count(sentence[: asking.start()]) > 3 and _POINTS_BACK.search(rest[:20]):
            turns = [found.end() for found in _TURN.finditer(sentence, 0, asking.start())]
            return sentence[turns[-1] :] if turns and turns[-1] < asking.start() else sentence
        return re.sub(r"(?:,? please)?\?$", "", rest)
    return ""


def _ended(sentence: str) -> str:
    return ended(capitalised(sentence))


def _leans_on_context(request: str) -> bool:
    """Whether it points back. Far into a long request, an "it" mostly points within it."""
    words = request.split()
    return bool(_POINTS_BACK.search(" ".join(words[: 12 if len(words) < 12 else 2])))


def _is_vague(goal: str) -> bool:
    """Whether it is as bare as "fix these", which points at something pasted or selected."""
    return word_count(goal) <= 4 and bool(_POINTS_BACK.search(goal))


def _as_understood(following: Sequence[Event]) -> str:
    """Returns what the agent said that it was about to do, or nothing."""
    for reply in [event for event in following if event.kind is EventKind.REPLY][:2]:
        for piece in pieces(reply.text):
            if (intent := _INTENT.search(piece.text)) and not _is_vague(intent[1]):
                return _ended(intent[1])
    return ""
