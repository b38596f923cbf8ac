"""Reads a prompt against the turn before it, and turns a "yes" or a choice into a decision.

Most picks and approvals steer the task in hand, so only a few kinds are kept.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from ..model import ANSWERED, MEANS, NOT_CHOSEN, SURE, Event, EventKind, Kind, Scope, Statement
from ..text.patterns import pattern, wordset
from ..text.technologies import mentions
from ..text.terms import words
from .choices import Choice, Option, approves, read_choice
from .claims import make_claim
from .clause_parts import capitalised
from .prose import masked
from .replies import LONGEST, is_whole, plain, reply_sentences
from .safeguards import may_relax_a_safeguard

LONGEST_COMMAND = 80
REMEMBER = re.compile(r"[/$](?:memtui:)?memtui[-:]remember")
LONGEST_ANSWER = 400  # a longer prompt that opens with "2." quotes the list, or answers several
LONGEST_PLAIN_ANSWER = 120
LONGEST_TOPIC = 110
LONGEST_NAME = 110
BEFORE_A_LIST = 400  # characters in which its question stands
CLOSING_SENTENCES = 4
UNSURE = 0.6

# What is to be done next, which settles nothing for later.
_ERRAND = pattern(r"""
    ^\W*(?:just |let me |i(?:'ll)? )?(?:commit|push|merge|squash|amend|rebase|fix|patch|apply|run
    |re-?run|start|begin|continue|proceed|wait|hold|stop|skip|defer|dismiss|leave|done|exit|close
    |open|file|review|check|verify|validate|test|investigate|explore|look|show|walk|discuss|draft
    |implement|revise|update|delete|remove|revert|reset|kill|clean|inline|extract|rename|refactor
    |accept|try|consider|focus|complete|enhance|quick|minimal|both|all|yes|no|something else|other
    |added)\b|\b(?:prs?|phases?|steps?|story|stories|tasks?|tests?|todo|the plan|branch(?:es)?
    |sub-?agents?|this session|follow-up|for now|now|scope|findings?|first|docs?|readme
    |comments?)\b|\#\d""")
_WEIGHS_OPTIONS = pattern(r"""
    \b(?:option [1-4a-d]|(?:two|three|four|few|\d) (?:\w+ )?(?:options|approaches|ways|choices)
    |options:|pros?\W*:|trade-?offs?|recommended\))""")
_ASKS_FOR_A_DESIGN = pattern(r"""
    \b(?:(?:how|where|when|what|which)\b.* should (?!i\b)|should (?!i\b).* or |which (?!one|option
    |approach|direction|of|would|do|way|path|feels|sounds)\w+)""")
_PURPOSE = pattern(r"\bfor (?!(?:you|now|this|that|it|me|us)\b)[\w`][^?:,.—*]{2,50}(?=[?:,.]|$)")
_PACKAGE = pattern(r"`?[a-z][\w-]+`?$")
_PRAISES = pattern(r"^(?:pros?|upside|benefits?): ")
_RETRACTS = pattern(r"""
    \W*(?:actually\W+)?(?:on second thoughts?|(?:scratch that|never ?mind|no wait)(?= ?[,.!—-]
    |$))""")
_FOR_A_WHILE = pattern(r"\b(?:for now|try|first|temporar\w+|this time|for the moment|start with)\b")
_PERMANENT = pattern(r"\b(?:always|from now on|going forward|every time|remember|as a rule)\b")
_NEXT_REQUEST = pattern(r"[.!;] |\b(?:and|then|also|because|since)\b")
_ASSENT = wordset("""
    yes yeah yep yup y sure agreed agree ok okay sounds good right great perfect fine exactly
    definitely absolutely please pls thanks let lets s do go ahead for it that with makes sense
    works idea call plan i me to we us a the is so use always from now on going forward every time
    remember as rule ja oui sí""")
_PROPOSAL = pattern(r"""
    (?:\w+, )?(?:(?:should|shall) (?:i|we)|(?:do you |would you )?(?:want|like) (?:me )?to
    |(?:is it )?ok(?:ay)? (?:to|if (?:i|we))|how about we|(?:my )?(?:recommendation
    |proposal)(?: is to|:)|i(?:'d| would)? (?:recommend|suggest|propose)(?: that)?(?: we)?
    |i think we should|i'd)[ ]
    (?P<verb>us(?:e|ing)|go(?:ing)? with|always|never|refactor(?= .* to use )
    |(?:switch|migrat|standardi[sz]|adopt|stick|stor|pin|declar)\w*)\b(?P<rest>.*?)[.?!]*\s*$""")
_ASKS_PERMISSION = pattern(r"""
    (?:(?:should|shall) i|(?:do you )?want me to|would you like me to|ok to) (?:go ahead|proceed
    |(?:do|implement|apply|make|set) (?:it|that|this))|(?:does that )?sounds? (?:good|ok|right)
    |(?:is that )?ok(?:ay)?(?: with you)?\?|agreed?\?""")
_POINTS_BACK = pattern(r"\b(?:it|that|this|these|those|them|here|option|instead$|for now)\b")
_GIVES_A_REASON = pattern(r" [—–-] |,? (?:because|since) ")
_BASE_FORMS = {
    "using": "use",
    "going with": "go with",
    "storing": "store",
    "pinning": "pin",
    "migrating": "migrate",
    "declaring": "declare",
    "standardizing": "standardize",
    "standardising": "standardise",
}


class Exchange:
    """The turn before a prompt. `earlier` gives the session's latest events, newest first."""

    def __init__(self, earlier: Callable[[], Sequence[Event]]) -> None:
        self._earlier = earlier

    @cached_property
    def _events(self) -> Sequence[Event]:
        return self._earlier()

    @cached_property
    def turn(self) -> list[Event]:
        """The events since the last prompt, newest first."""
        return list(takewhile(lambda event: event.kind is not EventKind.PROMPT, self._events))

    def last_prompt(self) -> str:
        return next((event.text for event in self._events if event.kind is EventKind.PROMPT), "")

    def asks_to_remember(self) -> bool:
        """Whether the prompt is the argument of our own skill, called by its name."""
        last = self.turn[0] if self.turn else None
        return bool(last and last.kind is EventKind.NOTICE and REMEMBER.fullmatch(last.text))

    def closing_reply(self) -> str | None:
        closes = self.turn and self.turn[0].kind is EventKind.REPLY
        return self.turn[0].text if closes else None

    def replies(self) -> list[str]:
        """Returns the latest replies, of earlier turns too, the newest first."""
        return [event.text for event in self._events if event.kind is EventKind.REPLY]

    def last_command(self) -> str | None:
        """Returns the command that was the last action, if it is short enough for a rule."""
        command = self._last_action(EventKind.COMMAND)
        fits = command and len(command) <= LONGEST_COMMAND and not re.search(r"[\n`]", command)
        return command if fits else None

    def last_edit(self) -> str | None:
        """Returns the file that was edited last, if no other was edited in the turn."""
        edited = {event.text for event in self.turn if event.kind is EventKind.EDIT}
        return self._last_action(EventKind.EDIT) if len(edited) == 1 else None

    def _last_action(self, kind: EventKind) -> str | None:
        actions = (e for e in self.turn if e.kind in (EventKind.COMMAND, EventKind.EDIT))
        return action.text if (action := next(actions, None)) and action.kind is kind else None

    def rival_of(self, text: str) -> str | None:
        """Returns the tool that the agent just ran, if the text names another in its place."""
        if not (named := [mention for mention in mentions(text) if mention.is_tool]):
            return None
        names, wanted = {mention.name for mention in named}, set(named[0].categories)
        commands = (event.text for event in self.turn if event.kind is EventKind.COMMAND)
        ran = [mention for command in commands for mention in mentions(command[:200])]
        if any(mention.name == named[0].name for mention in ran):
            return None
        rivals = (m.name for m in ran if m.name not in names and wanted.intersection(m.categories))
        return next(rivals, None)


NOTHING_BEFORE = Exchange(list)


def agreed_decisions(prompt: str, exchange: Exchange) -> list[Statement]:
    """Returns what the prompt picks or approves, if it is a decision that will last."""
    answer = prompt.strip()
    if len(answer) > LONGEST_ANSWER:
        return []
    closing = exchange.closing_reply()
    # A change of mind goes back to options from before the first pick.
    replies = exchange.replies() if retracts(answer) else [closing] if closing else []
    for reply in replies:
        if choice := read_choice(reply, answer):
            return _picked(reply, choice, answer)
    return _approved(closing, answer) if closing and approves(answer) else []


def retracts(prompt: str) -> bool:
    """Whether the prompt opens by taking back the answer before it."""
    return bool(_RETRACTS.match(prompt))


def chosen_decisions(answers: str) -> Iterator[Statement]:
    """Yields the lasting choices in the agent's form, as in "Which queue do you want? → NATS"."""
    for entry in re.split(rf"\n(?!{MEANS}|{NOT_CHOSEN})", answers):
        line, *notes = entry.split("\n")
        question, _, answer = line.partition(ANSWERED)
        means = "".join(n.removeprefix(MEANS) for n in notes if n.startswith(MEANS))
        rest = "".join(n.removeprefix(NOT_CHOSEN) for n in notes if n.startswith(NOT_CHOSEN))
        name, others = _label(answer), [_label(other) for other in rest.split(" | ") if other]
        if not name or len(line) > LONGEST or _FOR_A_WHILE.search(line) or "?" in answer:
            continue
        if len(_tools(name)) == 1 and not _ERRAND.match(name) and len(name.split()) <= 3:
            purpose = _PURPOSE.search(question)
            yield _decision(f"Use {name} {purpose[0] if purpose else ''}", line, means, others)
        elif _ASKS_FOR_A_DESIGN.search(question) and not _ERRAND.search(f"{name} {question}"):
            yield _decision(f"{question} {name}", line, means, others)


def _label(answer: str) -> str:
    return re.sub(r"(?i)^option \w: | ?\(recommended\)", "", answer).strip()


def _picked(reply: str, choice: Choice, answer: str) -> list[Statement]:
    option, others = choice.picked[0], choice.others
    if len(choice.picked) > 1 or not others or not 0 < len(option.name) <= LONGEST_NAME:
        return []
    every = sorted((option, *others), key=lambda one: one.start)
    lead = reply[max(every[0].start - BEFORE_A_LIST, 0) : every[0].start]
    errands = sum(bool(_ERRAND.search(masked(other.name))) for other in others)
    if _ERRAND.search(masked(option.name)) or errands == len(others):
        return []
    detail, topic = _detail(reply, option), _topic(lead)
    is_among_tools = _are_rival_tools(option, others)
    is_weighed = _WEIGHS_OPTIONS.search(lead[-150:] + reply[every[0].start : every[-1].end])
    purpose = _PURPOSE.search(lead.strip().rpartition("\n")[2]) or _PURPOSE.search(topic)
    name, reason = option.name, "" if _ERRAND.match(choice.reason) else choice.reason
    # With no question to say what it is for, the option must name something of the project's.
    says_enough = len(name.split()) > 2 and ("`" in name + detail or _tools(name))
    if _is_a_name(name) and (is_among_tools or (is_weighed and purpose and _PACKAGE.match(name))):
        text, reason = f"Use {name} {purpose[0] if purpose else ''}", reason or detail
    elif (option.label and topic) or ((is_weighed or is_among_tools) and says_enough):
        text = f"{topic} {name}".strip()
        if _PRAISES.match(detail):
            reason = reason or _PRAISES.sub("", detail)
        elif detail and len(whole := f"{text}: {detail}") <= LONGEST:
            text = whole
    else:
        return []
    if not is_whole(text) or re.search(r"(?i)\boption \w\b", text):
        return []
    quote = reply[option.start : option.end].partition("\n")[0][:LONGEST] + ANSWERED + answer
    # Only the name and the purpose are sure to be what the person agreed to.
    is_plain = len(answer) <= LONGEST_PLAIN_ANSWER and not re.search(r"(?i)\bbut\b|\?", answer)
    is_sure = is_among_tools and is_plain and text.startswith("Use ") and bool(purpose)
    is_sure = is_sure and not _FOR_A_WHILE.search(answer)
    decision = _decision(text, quote, reason, [other.name for other in others], is_sure)
    return [replace(decision, announces_change=retracts(answer))]


def _is_a_name(name: str) -> bool:
    """Whether it is like "Postgres advisory locks", and not a thing to do."""
    first, *rest = name.split()
    return not rest or (len(rest) < 4 and bool(_tools(first)))


def _are_rival_tools(option: Option, others: Sequence[Option]) -> bool:
    """Whether most options name a tool of their own."""
    named = [_tools(one.name) for one in (option, *others) if _is_a_name(one.name or "-")]
    own = [tools for tools in named if tools and named.count(tools) == 1]
    return len(own) > 1 and 2 * len(own) > len(others)


def _topic(lead: str) -> str:
    """Returns the question of design that the options answer, if it comes just before them."""
    for line in reversed([line for line in lead.split("\n") if line.strip()][-3:]):
        for question in re.findall(
            r"(?:^|(?<=[.:] ))[A-Z][^.:?]+\?", line.replace("**", "").lstrip("# ")
        ):
            asks = _ASKS_FOR_A_DESIGN.search(question) and len(question) <= LONGEST_TOPIC
            if asks and not _POINTS_BACK.search(question) and not _ERRAND.search(question):
                return str(question)
    return ""


def _detail(reply: str, option: Option) -> str:
    """Returns the first thing that the reply says of an option, after its name."""
    text = reply[option.start : option.end].replace("**", "")
    after = re.sub(r"(?i)^[^\n\w]*\([^)]*\)", "", text.partition(option.name)[2])
    first = next(reply_sentences(after.lstrip(" .:|—–-").replace(" | ", "\n")), None)
    if not first or first.quote.endswith((":", "?")):
        return ""
    detail = plain(first.quote.rstrip(" |"))
    return detail if is_whole(detail) and 15 <= len(detail) <= LONGEST else ""


def _approved(reply: str, answer: str) -> list[Statement]:
    closing = [sentence.quote for sentence in reply_sentences(reply)][-CLOSING_SENTENCES:]
    parsed = [_PROPOSAL.match(text.replace("**", "").replace("’", "'")) for text in closing]
    at, proposal = next(((n, p) for n, p in reversed([*enumerate(parsed)]) if p), (0, None))
    if not proposal:
        return []
    following = closing[at + 1 :]
    # Another question after it may be the one that was answered.
    if any(text.endswith("?") and not _ASKS_PERMISSION.match(text) for text in following):
        return []
    verb = proposal["verb"].lower()
    whole = _BASE_FORMS.get(verb, verb.removesuffix("ing")) + proposal["rest"]
    cut = _GIVES_A_REASON.search(masked(whole))
    text, reason = (whole[: cut.start()], whole[cut.end() :]) if cut else (whole, "")
    assent = _NEXT_REQUEST.split(answer)[0]
    if " or " in masked(text) or not is_whole(text) or not _tools(assent) <= _tools(whole):
        return []
    is_a_rule = verb in ("always", "never") or _PERMANENT.search(answer)
    # The agent's everyday "shall I use a loop here?" settles nothing.
    if len(whole) > LONGEST or _POINTS_BACK.search(masked(text)) or not (is_a_rule or _tools(text)):
        return []
    # An "ok" to a reply that went on to other matters may be meant for those.
    was_asked = not following or any(text.endswith("?") for text in closing[at:])
    is_plain = {*words(assent)} <= _ASSENT | {*words(whole)} and len(answer) <= LONGEST_PLAIN_ANSWER
    is_settled = is_a_rule or (_PURPOSE.search(text) and not _ERRAND.search(text))
    is_sure = bool(was_asked and is_plain and is_settled and not _FOR_A_WHILE.search(answer))
    decision = _decision(text, closing[at] + ANSWERED + answer, reason, [], is_sure)
    return [replace(decision, announces_change=verb.startswith(("switch", "migrat")))]


def _tools(text: str) -> set[str]:
    return {mention.name for mention in mentions(text) if mention.is_tool}


def _decision(
    text: str, quote: str, reason: str, others: Sequence[str], is_sure: bool = False
) -> Statement:
    text = text.strip()
    claim = make_claim(capitalised(text), text, "")
    is_sure = is_sure and not may_relax_a_safeguard(text)
    claim = replace(
        claim,
        kind=Kind.DECISION,
        scope=Scope.PROJECT,  # the words are the agent's, so they never reach further
        rationale=reason or claim.rationale,
        alternatives=tuple(o for o in others if 0 < len(o) <= LONGEST_NAME) or claim.alternatives,
        confidence=SURE if is_sure else UNSURE,
    )
    return Statement(claim, quote)
