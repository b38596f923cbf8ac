"""A session's goal, outcome and edited files, in its own words, read from its two ends."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice, takewhile

from ..model import Event, EventKind
from ..store.database import Store
from ..store.events import first_events, last_edits, last_events
from ..store.sessions import (
    LATEST_EDITS,
    MOST_FILES,
    latest_subagent_ids,
    save_summary,
    summary_state,
)
from ..text.markdown import FENCED
from ..transcripts.spans import gist

OPENING_EVENTS = 60
CLOSING_EVENTS = 80
LATEST_SUBAGENTS = 20
LONGEST_READ = 6000
LONGEST_GOAL = 200
LONGEST_OUTCOME = 260
PROMPTS_TRIED = 4
SENTENCES_TRIED = 12
FEW_WORDS, ENOUGH_WORDS = 10, 14
REPORTS_TRIED = 4
MOST_ITEMS = 5
AGENTS_NOTES = re.compile(r"[/\\]\.claude[/\\](?:plans|projects)[/\\]")

_HIDDEN = re.compile(rf"<!--.*?-->|{FENCED}|</?[a-z]+_[a-z_]+>", re.DOTALL)
_NOT_PROSE = re.compile(
    r"""\s*(?:[|>$+{}<│⎿]|[-=_*]{3}|//|\d+[:→|]|at\ \S+\ \(|File\ "|Traceback|[\w./-]+:\d+)
    | .*[{};]$ | (?:\ {4}|\t)""",
    re.VERBOSE,
)
_HEADING = re.compile(r"#{1,6} +(.+)|\*\*([^*]+)\*\*:?$")
_ITEM = re.compile(r"( *)(?:[-*•]|\d{1,2}[.)]) +(.+)")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_BOLD = re.compile(r"(?<![\w/])\*\*(?![\s/])([^*]{1,300})\*\*")
_EMOJI = re.compile("[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff] ?")
_BOUNDARY = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\.\.)\s+|(?<=[。！？])"
)

_CHEER = re.compile(
    r"(?:(?:perfect|excellent|great|good|awesome|done|all done|all set|sure|ok(?:ay)?|got it"
    r"|absolutely|thanks|thank you|you're (?:welcome|(?:absolutely )?right)|no problem|found it"
    r"|good (?:catch|question|point)|great question)(?:[!.,]+| [-—])(?: +|$))+",
    re.IGNORECASE,
)
_SIGNPOST = re.compile(
    r"(?:(?:based on|now)\b[^.:]{0,80}?)?\b(?:here(?:'s| is| are)|let me|let's|feel free|enjoy"
    r"|would you like|(?:do you )?want me to|shall i|should i|happy to|glad)\b"
    r"|(?:\w+ )?summary(?: of [\w ]+)?:?$",
    re.IGNORECASE,
)
_UNDER_WAY = re.compile(r"\b(?:let me(?! know)|let's|i'll|i will|i need to|i'm going to)\b", re.I)
_OWN_PRAISE = re.compile(r"^I(?:'ve| have)? (?:now |just |successfully )*(?=\w+ed\b)|successfully ")
_ITEM_LEAD = re.compile(r"((?:`[^`]*`|\([^()]*\)|[^`(]){10,200}?)(?:: | [-—–] |(?<!etc)\. )")
_TEST_COUNT = re.compile(r"\b(\d+) (passed|failed|passing|failing|failures?)\b")
_WORK = (EventKind.COMMAND, EventKind.EDIT, EventKind.ERROR, EventKind.TEST)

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


class Form(Enum):
    SENTENCE = auto()
    HEADING = auto()
    ITEM = auto()  # of a list, at its outermost level


@dataclass(frozen=True)
class Piece:
    form: Form
    text: str


def summarise(store: Store, session_id: int) -> None:
    """Brings a session's summary up to date. Call inside `store.writing()`.

    A sub-agent has no summary, but adds to its parent's files.
    """
    session = summary_state(store, session_id)
    main, archived = session["id"], session["archived"]
    opening = first_events(store, main, OPENING_EVENTS)
    closing = last_events(store, main, CLOSING_EVENTS)
    # Of an archived session, only what came since is here to read.
    earlier_files = json.loads(session["files"] or "[]") if archived else []
    by_model = bool(session["by_model"] and (archived or closing))
    goal = ((archived or by_model) and session["goal"]) or goal_of(opening)
    is_read = session["by_model"] and closing and closing[-1].id <= session["read_to"]
    outcome = (is_read and session["outcome"]) or outcome_of(closing)
    if archived and not outcome:
        outcome = session["outcome"] or ""
    family = [main, *latest_subagent_ids(store, main, LATEST_SUBAGENTS)]
    edits = [file for member in family for file in last_edits(store, member, LATEST_EDITS)]
    files = _ranked(earlier_files + edits)
    save_summary(store, main, goal, files, outcome, by_model)


def summarise_afresh(store: Store, session_id: int, events: Sequence[Event]) -> None:
    """Summarises a session from its archive's events, in order, with its sub-agents'."""
    own = [event for event in events if event.session_id == session_id]
    files = _ranked([event.text for event in events if event.kind is EventKind.EDIT])
    goal, outcome = goal_of(own[:OPENING_EVENTS]), outcome_of(own[-CLOSING_EVENTS:])
    save_summary(store, session_id, goal, files, outcome, by_model=False)


def shortened(text: str, limit: int) -> str:
    """Cuts a text to size: after a clause if one ends late enough, or else after a word."""
    if len(text) <= limit:
        return text
    start = text[: limit - 1]
    for mark in (". ", "; ", ", ", " (", " - ", " — ", " "):
        if (end := start.rfind(mark)) > limit * 0.6:
            return start[:end] + ("." if mark == ". " else "…")
    return start + "…"


def _ranked(edits: Sequence[str]) -> list[str]:
    counts = Counter(name for name in edits if not AGENTS_NOTES.search(name))
    return [name for name, _ in counts.most_common(MOST_FILES)]


def outcome_of(closing: Sequence[Event]) -> str:
    """Returns the agent's last report in short, with any abrupt ending and the last test run."""
    report = next(filter(None, map(_gist, _reports(closing)[:REPORTS_TRIED])), "")
    replies = [event.text for event in closing if event.kind is EventKind.REPLY]
    ending = _abrupt_ending(closing)
    if not report and replies and not ending:  # a bare "done" is still how it ended
        said = " ".join(piece.text for piece in pieces(replies[-1]))
        report = f"Last reply: “{shortened(said, 120)}”" if said else ""
    notes = " ".join(filter(None, (ending, _last_test_run(closing))))
    report = shortened(report, max(LONGEST_OUTCOME - len(notes), LONGEST_OUTCOME // 2))
    return " ".join(filter(None, (report, notes)))


def _reports(closing: Sequence[Event]) -> list[str]:
    """Returns the replies that end a turn, the latest first. Those before a tool call narrate."""
    reports: list[str] = []
    turn_ends = True
    for event in reversed(closing):
        if event.kind is EventKind.PROMPT or event.kind in _WORK:
            turn_ends = event.kind is EventKind.PROMPT
        elif event.kind is EventKind.REPLY and (
            turn_ends or (not reports and _reads_as_a_report(event.text))
        ):
            reports.append(event.text)
    return reports


def _reads_as_a_report(reply: str) -> bool:
    return not _UNDER_WAY.search(reply[-300:]) and word_count(reply[:1000]) > 30


def _gist(reply: str) -> str:
    """Returns a reply's first telling sentences, or the heads of the list that they introduce."""
    found = pieces(reply)
    kept: list[str] = []
    heading = ""
    for piece in found:
        introduces = bool(kept) and kept[-1].endswith(":") and not heading
        if piece.form is Form.ITEM and introduces:
            kept[-1] += f" {_listed(piece, found)}"
        elif piece.form is Form.ITEM and word_count(" ".join(kept)) < FEW_WORDS:
            label = f"{heading.rstrip(':')}: " if heading and not _SIGNPOST.match(heading) else ""
            kept.append(label + _listed(piece, found))
        if piece.form is Form.ITEM or word_count(" ".join(kept)) >= ENOUGH_WORDS:
            break
        heading = piece.text if piece.form is Form.HEADING else ""
        if not heading and (told := _telling(piece.text)) and not (kept and told.endswith("?")):
            kept.append(told)
    if len(kept) > 1 and kept[-1].endswith(":"):  # what it introduces was left out
        kept.pop()
    return " ".join(map(ended, kept)) if word_count(" ".join(kept)) >= 3 else ""


def _telling(sentence: str) -> str:
    """Returns what a sentence tells: nothing if it only cheers, points ahead or offers more."""
    cheer = _CHEER.match(sentence)
    rest = _OWN_PRAISE.sub("", sentence[cheer.end() if cheer else 0 :])
    return "" if _SIGNPOST.match(rest) or _UNDER_WAY.match(rest) else capitalised(rest)


def _listed(first: Piece, rest: Iterator[Piece]) -> str:
    items = [first.text, *(piece.text for piece in takewhile(lambda p: p.form is Form.ITEM, rest))]
    heads = [lead[1] if (lead := _ITEM_LEAD.match(item)) else item for item in items[:MOST_ITEMS]]
    return "; ".join(head.rstrip(".:") for head in heads) + ("…" if items[MOST_ITEMS:] else "")


def _abrupt_ending(closing: Sequence[Event]) -> str:
    """Says how a session broke off, in words that are also true of one that goes on."""
    steps = [e for e in closing if e.kind in (EventKind.PROMPT, EventKind.REPLY, *_WORK)]
    if not steps:
        return ""
    last = steps[-1]
    if last.kind is EventKind.ERROR:
        return "Last error: " + ended(shortened(" ".join(last.text[:400].split()), 90))
    if last.kind is EventKind.PROMPT:
        return "The last prompt has no answer."
    if last.kind is not EventKind.REPLY:
        return "The last turn has no closing reply."
    ahead = [piece.text for piece in pieces(last.text)][-1:] if len(last.text) < 300 else []
    is_midway = ahead and _UNDER_WAY.match(ahead[0])
    return f"Left at: “{shortened(ahead[0].rstrip(':'), 120)}”" if is_midway else ""


def _last_test_run(closing: Sequence[Event]) -> str:
    for event in reversed(closing):
        if event.kind is EventKind.TEST:
            counts = {word: int(count) for count, word in _TEST_COUNT.findall(event.text[-600:])}
            told = [f"{count} {word}" for word, count in counts.items() if count]
            return f"Last test run: {', '.join(told)}." if told else ""
    return ""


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
            return shortened(goal, LONGEST_GOAL)
    return shortened(first, LONGEST_GOAL)


def _request(prompt: str) -> str:
    found = (piece.text for piece in pieces(prompt) if piece.form is not Form.HEADING)
    sentences = [_FILLER.sub("", s, count=1) for s in islice(found, SENTENCES_TRIED)]
    sentences = [sentence for sentence in sentences if sentence]
    for place, sentence in enumerate(sentences):
        if request := _asked_for(sentence):
            # "Can you fix it?" or "Find out why" needs the sentence that says what is wrong.
            if place and (_leans_on_context(request) or word_count(request) <= 3):
                context = shortened(_as_sentence(sentences[0]), LONGEST_GOAL // 2)
                return f"{context} {_as_sentence(request)}"
            if word_count(request) < 8 and (request.endswith(":") or _is_vague(request)):
                return " ".join(map(_as_sentence, [request, *sentences[place + 1 : place + 2]]))
            return _as_sentence(request)
    questions = [sentence for sentence in sentences[1:3] if sentence.endswith("?")]
    return " ".join(map(_as_sentence, sentences[:1] + (questions[:1] or sentences[1:2])))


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


def _as_sentence(sentence: str) -> str:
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
                return _as_sentence(intent[1])
    return ""


def pieces(message: str) -> Iterator[Piece]:
    """Yields a message's sentences, headings and list items as plain text."""
    for line in _HIDDEN.sub("\n", message[:LONGEST_READ]).split("\n"):
        line = line.rstrip()
        if heading := _HEADING.match(line):
            found = [Piece(Form.HEADING, heading[1] or heading[2])]
        elif item := _ITEM.match(line):
            found = [Piece(Form.ITEM, item[2])] if len(item[1]) < 2 else []
        elif _NOT_PROSE.match(line):
            continue
        else:
            found = [Piece(Form.SENTENCE, part) for part in _BOUNDARY.split(_plain(line))]
        for piece in found:
            if any(map(str.isalnum, text := _plain(piece.text))):
                yield Piece(piece.form, text)


def _plain(text: str) -> str:
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    if "**" in text:
        text = _BOLD.sub(r"\1", text)
    return " ".join((text if text.isascii() else _EMOJI.sub("", text)).split())


def word_count(text: str) -> int:
    """Counts words. Scripts without spaces count two characters to a word."""
    return len(text.split()) + len(re.findall("[\u3040-\u9fff]", text)) // 2


def capitalised(text: str) -> str:
    """Capitalises a text, unless it starts with a name from code, whose case matters."""
    return text[0].upper() + text[1:] if re.match(r"[a-z']+(?:[ ,]|$)", text) else text


def ended(text: str) -> str:
    """Returns a sentence with the mark that closes it."""
    if not (text := text.rstrip(":, ")) or re.search(r"""(?:[.!?…]["”']?|:\(|[^\0-\x7f])$""", text):
        return text
    asks = re.match(r"(?i)(?:what|why|how|which|where|who) (?:is|are|do|does|did|can)\b", text)
    return text + ("?" if asks else ".")
