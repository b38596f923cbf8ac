"""Finds the lasting facts in a prompt, and words each so that it stands alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..model import SURE, Doubt, Kind, Scope, Statement
from ..text.patterns import pattern
from ..text.stems import stems
from ..transcripts.spans import IMAGE_MARK, PASTE_MARK
from .agreement import NOTHING_BEFORE, Exchange
from .alone import reads_alone
from .claims import make_claim, names_everywhere, parse_fact
from .clause_parts import announces_change, capitalised, take_apart, tidy, without_reason
from .leads import is_neutral_lead
from .passages import Passage, passages
from .prose import Clause, masked
from .qualifiers import limit_in
from .score_rules import UNSURE, Setting, adjusted_odds
from .scorer import (
    PLAUSIBLE_FROM,
    Candidate,
    confidence,
    log_odds,
    scored_clauses,
    text_features,
    whole_sentence,
)
from .transient import POLITE, is_output
from .voice import reports_another_view
from .wordings import ASKS_TO_KEEP, DICTATES, says_it_lasts

SHORT_FACT = 120  # up to this length a fact keeps its reason in the text
LONGEST_FACT = 280
MOST_FACTS = 5  # unless the prompt is a list of rules
FEWEST_LISTED = 5
LISTED_FROM = PLAUSIBLE_FROM + 0.8  # alone, many a sentence of a long complaint would just pass
READ_AT_EACH_END = 40  # sentences
LEAST_ODDS = -2.5  # a clause whose words have lower log odds is not looked at further
_MARKED = pattern(r"\b(?:always|never|ever)\b|\.md\b")  # unless it has one of these

_SLASH_COMMAND = pattern(r"\s*/(?!(?:memtui:)?memtui[-:]remember)[a-z][\w:-]*(?:\s|$)")
# After a role or a requirement, "always" and "never" go on to specify the same task.
_SPECIFIES = pattern(r"""
    ^\W*(?:you are (?:an?|the|in)|act as|output|respond with)\b|\byour (?:task|job|role)\b
    |^(?:it|they|the(?: \S+){1,3}) (?:should|must)\b""")
# Without its condition, a clause would say more than the person did.
_HANGS_ON_AN_IF = pattern(r"(?:^|[,;] )(?:if [^,;]+|otherwise|else),\s*$")
# "We only deploy from main and never on Fridays" is two rules with one verb.
_PLACE = r"(?:on|from|to|in|at|during|after|before|with|without)"
_TWO_RULES = pattern(rf"""
    (?P<first>(?P<who>we |)(?:only |always )(?P<verb>\w+) {_PLACE} [^,;]+?),? and never
    [ ](?P<when>{_PLACE} [^,;]+)""")

# Words that point outside their clause, and the kinds of token that they may point to.
_THINGS = frozenset({"TOOL", "CODE", "PATH", "FOLDER", "FILE", "IDENTIFIER"})
_NOT = r"(?:never|(?:don'?t|do not) ever|don'?t|do not)"
_THAT_COMMAND = pattern(rf"({_NOT}) (?:do|run) (?:that|this)(?: command)?(?: again| ever)*$")
_WHY_DID_YOU = pattern(r"""
    \bwhy (?:did|do|would) you (?:just )?(?!not\b|.*\b(?:it|that|this|these|those)\b)(\w+ [^?]+)""")
_THAT_FILE = pattern(rf"({_NOT} (?:touch|edit|change|modify)) (?:that|this) file(?: again)?\b")
# Not the empty "it" of "it's all Postgres" or "I hate it when".
_PRONOUN = pattern(r"""
    (?:(?:always|never|only|don'?t(?: ever)?|do not|we) \w+ )?
    (?P<it>it(?='?s? )(?! when|'?s (?:all|always|not an?|an?)\b)|it$|they|them
    |(?:that|this|these|those)(?= (?:is|are|was|goes|should|must|has|one|way|again)\b|'?s\b|$))
    (?<!^this(?= is))(?P<is>'s\b|s\b|'re\b)?(?!\w)""")

_GIVES_A_REASON = pattern(r"(?:because|(?:the )?(?:main )?reason(?: is| being|:)(?: that)?) (.+)")
_AFTERTHOUGHT = pattern(r"(?:,|;| [-–—]+) (?!not\b|and\b|or\b)((?:\S+ ){3,}\S+)$")
_REFERS_BACK = pattern(r"(?:and )?(?:that|this|goes)")


@dataclass(frozen=True)
class Reading:
    """A clause that may be a fact."""

    clause: Clause  # with any limit that follows it
    passage: Passage
    text: str  # as it would stand alone
    is_reworded: bool  # by a guess at what "it" or "that" means
    odds: float  # of its words
    setting: Setting
    lead: str  # own words that stand before its sentence, such as "Remember:"
    following: str  # the next clause, in this sentence or the next


def distill(prompt: str, exchange: Exchange = NOTHING_BEFORE) -> list[Statement]:
    """Returns the lasting facts in one prompt that the person typed."""
    own = own_sentences(prompt)
    read = list(readings(own, exchange))
    if is_listed := _is_a_list_of_rules(len(own), read):
        read = list(readings(own, exchange, least=-math.inf))
    found: dict[str, Statement] = {}
    for reading in read:
        if statement := _statement(reading, exchange, is_listed):
            if not (is_listed or reading.setting.is_said_to_last) and _specifies(reading, own):
                statement = _as_proposal(statement, statement.doubt or Doubt.LIMITED)
            found.setdefault(statement.claim.text.casefold(), statement)
    if any(statement.doubt for statement in found.values()) and _is_dictated(prompt, exchange):
        return [parse_fact(prompt.rstrip("."))]
    best = sorted(found.values(), key=lambda statement: -statement.claim.confidence)[:MOST_FACTS]
    return [statement for statement in found.values() if is_listed or statement in best]


def own_sentences(prompt: str) -> list[Passage]:
    """Returns the sentences of a prompt that are read for facts."""
    own = [] if _SLASH_COMMAND.match(prompt) else passages(prompt)
    if len(own) > 2 * READ_AT_EACH_END:  # the middle is a paste, and would hold up capture
        return own[:READ_AT_EACH_END] + own[-READ_AT_EACH_END:]
    return own


def readings(
    own: Sequence[Passage], exchange: Exchange = NOTHING_BEFORE, least: float = LEAST_ODDS
) -> Iterator[Reading]:
    """Yields the clauses that read well alone, and whose words have odds of `least` or more."""
    is_dictated = bool(own) and exchange.asks_to_remember()
    length = sum(len(passage.text) for passage in own)
    found = list(_scored_clauses(own))
    for n, (_, odds, clause, passage) in enumerate(found):
        following = found[n + 1][2].text if n + 1 < len(found) else ""
        asks = ASKS_TO_KEEP.search(clause.text) or ASKS_TO_KEEP.match(tidy(following))
        lead = "".join(f"{lead} " for lead in passage.leads if is_neutral_lead(lead))
        led = replace(clause, before=lead + clause.before)
        said = led.before + clause.text
        is_marked = is_dictated or asks or _MARKED.search(clause.text) or says_it_lasts(said)
        if (odds < least and not is_marked) or _makes_it_global(clause.text):
            continue
        tidied = _as_instruction(tidy(ASKS_TO_KEEP.sub("", IMAGE_MARK.sub("", clause.text))))
        if dictates := DICTATES.match(tidied):
            tidied = tidy(tidied[dictates.end() :])
        if not (whole := _self_contained(tidied, found[n - 1][0] if n else None, exchange)):
            continue
        is_asked = bool(is_dictated or asks or dictates)
        for text in _each_rule(whole):
            if setting := Setting.of(led, text, length, is_asked):
                own_odds = log_odds("fact", text_features(text))
                is_reworded = whole != tidied
                yield Reading(
                    clause, passage, text, is_reworded, own_odds, setting, lead, following
                )


def distill_paste(paste: str, exchange: Exchange) -> list[Statement]:
    """Returns proposals from a marked paste, if it was sent alone or as the person's rules."""
    typed = exchange.last_prompt().replace(PASTE_MARK, "").strip()
    if not is_neutral_lead(typed):
        return []
    least = 0 if typed else confidence(UNSURE)
    return [_as_proposal(s, Doubt.PASTED) for s in distill(paste) if s.claim.confidence >= least]


def _is_dictated(prompt: str, exchange: Exchange) -> bool:
    """Whether the prompt is one line given to our skill, to be kept whole as by `remember`."""
    is_a_line = len(prompt) <= LONGEST_FACT and "\n" not in prompt and not prompt.endswith("?")
    return is_a_line and exchange.asks_to_remember()


def _scored_clauses(own: Sequence[Passage]) -> Iterator[tuple[Candidate, float, Clause, Passage]]:
    for passage in own:
        scored = scored_clauses(whole_sentence(passage.text, passage.mask))
        parts = {len(part.clause.before): (part, odds) for part, odds in scored}
        for clause in passage.with_limits(part.clause for part, _ in parts.values()):
            yield *parts[len(clause.before)], clause, passage


def _is_a_list_of_rules(sentences: int, read: Sequence[Reading]) -> bool:
    """Whether most of a prompt's sentences would be facts if each were sent alone."""
    likely = {
        r.passage.number
        for r in read
        if adjusted_odds(r.text, r.odds, replace(r.setting, length=len(r.text))) >= LISTED_FROM
    }
    return len(likely) >= FEWEST_LISTED and 2 * len(likely) > sentences


def _specifies(reading: Reading, own: Sequence[Passage]) -> bool:
    """Whether a clause comes after words that set out a task's requirements."""
    earlier = (passage.mask for passage in own if passage.number < reading.passage.number)
    return any(map(_SPECIFIES.search, (*earlier, reading.clause.before)))


def _each_rule(text: str) -> list[str]:
    if not (two := _TWO_RULES.fullmatch(text)):
        return [text]
    return [two["first"], f"{two['who']}never {two['verb']} {two['when']}"]


def _statement(found: Reading, exchange: Exchange, is_listed: bool) -> Statement | None:
    """Words a clause as a fact, or returns None if it turns out to be none."""
    clause, text = found.clause, found.text
    rival = exchange.rival_of(text) if not found.is_reworded else None
    odds = adjusted_odds(text, found.odds, found.setting, bool(rival), is_listed)
    shown = without_reason(text)[0] if len(text) > SHORT_FACT else text
    if odds < PLAUSIBLE_FROM or len(shown) > LONGEST_FACT or not reads_alone(shown):
        return None
    clause = found.passage.in_context(clause)
    if is_output(clause.label) or _HANGS_ON_AN_IF.search(clause.before):
        return None
    said = found.lead + clause.before + clause.text + clause.after
    claim = make_claim(capitalised(_with_label_and_limit(shown, clause)), text, said)
    claim = replace(
        claim,
        confidence=confidence(min(odds, UNSURE) if found.is_reworded else odds),
        negated=claim.negated or take_apart(clause.label).negated,
        rationale=claim.rationale or _reason(text, claim.kind, found.following),
        alternatives=claim.alternatives or ((rival,) if rival else ()),
        scope=Scope.GLOBAL if _makes_it_global(found.following) else claim.scope,
    )
    announces = claim.confidence >= SURE and announces_change(clause.text)
    statement = Statement(claim, clause.quote, announces)
    # A long reason is left out of the words, and may have ended in a limit.
    is_cut_short = limit_in(text[len(shown) :])
    doubt = clause.doubt or (Doubt.LIMITED if is_cut_short else None)
    return _as_proposal(statement, doubt) if doubt else statement


def _with_label_and_limit(text: str, clause: Clause) -> str:
    """Adds the label and the limit, so that the fact says no more than the person did."""
    if reports_another_view(clause.before):  # so that it says whose view it is
        text = tidy(f"{clause.before}{clause.text}")
    elif clause.label:
        text = f"{clause.label}: {text}"
    whole_text = f"{text}. {' '.join(clause.limit.split()).rstrip('.!')}" if clause.limit else text
    return whole_text if len(whole_text) <= LONGEST_FACT else text


def _as_proposal(statement: Statement, doubt: Doubt) -> Statement:
    """Makes a statement wait in the inbox. If it may not be the person's, it stays local."""
    claim = statement.claim
    unsure = min(claim.confidence, confidence(UNSURE))
    scope = claim.scope if doubt is Doubt.LIMITED else Scope.PROJECT
    return Statement(replace(claim, confidence=unsure, scope=scope), statement.quote, doubt=doubt)


def _reason(text: str, kind: Kind, following: str) -> str:
    """Finds a reason that is given without a "because" in the clause itself."""
    if given := _GIVES_A_REASON.match(following):
        return given[1].rstrip(" .!")
    afterthought = kind is Kind.DECISION and _AFTERTHOUGHT.search(masked(text))
    return text[afterthought.start(1) :] if afterthought else ""


def _makes_it_global(following: str) -> bool:
    """Whether the next clause is like "That goes for all my projects"."""
    return bool(_REFERS_BACK.match(following)) and names_everywhere(following)


def _as_instruction(text: str) -> str:
    """Rewords a polite question as the instruction that it is."""
    if not (asked := POLITE.match(text)):
        return text
    rest = text[asked.end() :].rstrip("? ")
    return f"don't {rest[4:]}" if rest.lower().startswith("not ") else rest


def _self_contained(text: str, previous: Candidate | None, exchange: Exchange) -> str | None:
    """Replaces "it" or "that file" with what it means, or returns None if that is unclear."""
    if forbidden := _THAT_COMMAND.match(text):
        if previous and (deed := _WHY_DID_YOU.search(previous.clause.text)):
            return f"{forbidden[1]} {deed[1]}"
        command = exchange.last_command()
        # After other words, "that" is what they speak of, which need not be the command.
        is_meant = command and (not previous or _speaks_of(previous.clause.text, command))
        return f"{forbidden[1]} run `{command}`" if is_meant else None
    if forbidden := _THAT_FILE.match(text):
        path = exchange.last_edit()
        return path and f"{forbidden[1]} {path}{text[forbidden.end() :]}"
    if not (pronoun := _PRONOUN.match(masked(text))):
        return text
    if not (thing := previous and _only_thing(previous)):
        return None
    verb = " is" if pronoun["is"] else ""
    return f"{text[: pronoun.start('it')]}{thing}{verb}{text[pronoun.end() :]}"


def _speaks_of(clause: str, command: str) -> bool:
    """Whether a clause names the command, or is only a cry like "whoa, no"."""
    return len(clause.split()) < 3 or len(stems(clause) & stems(command.replace("-", " "))) > 1


def _only_thing(clause: Candidate) -> str | None:
    own = clause.tokens[clause.start : clause.end]
    named = {clause.sentence[token.start : token.end] for token in own if token.part in _THINGS}
    return named.pop() if len(named) == 1 else None
