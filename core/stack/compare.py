"""Checks a fact against a checkout, which confirms it, contradicts it, or can't tell."""

from dataclasses import dataclass, replace

from ..model import Claim, Scope
from ..text.leads import plainly
from ..text.sections import is_for_one_area
from .claims import Stance, assumed_manager, stances
from .detect import WIDTH, Finding
from .survey import STYLE_OF, Survey

Verdict = tuple[bool, Finding] | None  # whether it agrees, and what shows that


@dataclass(frozen=True)
class Judgement:
    support: tuple[Finding, ...] = ()  # only when all that the fact says is confirmed
    against: tuple[Finding, ...] = ()
    states: frozenset[tuple[str, str]] = frozenset()  # members and numbers, for the whole project


def judge(claim: Claim, seen: Survey) -> Judgement:
    """Returns the findings that confirm or contradict a claim."""
    if (text := plainly(claim.text)) is None:
        return Judgement()
    found = _judge(replace(claim, text=text), seen)
    # What holds for a part of the project may well differ from what the whole of it uses.
    return Judgement() if found.against and (claim.limited_to or is_for_one_area(claim)) else found


def _judge(claim: Claim, seen: Survey) -> Judgement:
    held = stances(claim.text)
    if all(stance.is_partial for stance in held) and (assumed := assumed_manager(claim.text)):
        return _of_command(claim, assumed, seen)
    if claim.negated and not any(stance.denies for stance in held):
        return Judgement()
    if any(stance.topic.is_style for stance in held):  # a language then says where it holds
        where = [s for s in held if s.topic.is_language and not s.number and not s.denies]
        languages = {STYLE_OF.get(s.member, s.member) for s in where} or seen.languages
        held = [stance for stance in held if stance not in where]
    verdicts = [
        _of_style(s, languages, seen) if s.topic.is_style else _of_tool(s, held, seen) for s in held
    ]
    known = [verdict for verdict in verdicts if verdict]
    if against := tuple(finding for agrees, finding in known if not agrees):
        return Judgement(against=against)
    if len(known) < len(held):
        return Judgement()
    stated = frozenset((s.member, s.number) for s in held if not (s.denies or s.is_partial))
    best_first = sorted(zip(held, known, strict=True), key=lambda pair: pair[0].topic.is_language)
    return Judgement(tuple(finding for _, (_, finding) in best_first), states=stated)


def _of_command(claim: Claim, assumed: Stance, seen: Survey) -> Judgement:
    """Only contradicts: a lock file confirms no rule. Nor may it silently override a global one."""
    verdict = None if claim.scope is Scope.GLOBAL else _of_tool(assumed, [assumed], seen)
    return Judgement(against=(verdict[1],)) if verdict and not verdict[0] else Judgement()


def _of_tool(stance: Stance, held: list[Stance], seen: Survey) -> Verdict:
    topic = stance.topic
    own = [finding for finding in seen.on(topic) if finding.member == stance.member]
    firm = sorted((f for f in own if f.is_firm), key=lambda finding: not finding.number)
    rivals = [finding for finding in seen.firm(topic) if finding.member != stance.member]
    may_object = seen.sees_all_of(topic) and not stance.is_partial
    if stance.denies:
        if stance.number or topic.is_language:
            return None
        if firm and not rivals:
            return (False, firm[0]) if may_object and _is_all_about(stance, held) else None
        return (True, rivals[0]) if rivals and not own and seen.sees_all_of(topic) else None
    if firm:
        if stance.is_partial and rivals:
            return None  # which of them serves that purpose?
        return _of_version(stance, firm, own, may_object) if stance.number else (True, firm[0])
    in_use = {finding.member for finding in seen.on(topic)}
    beside = any(s.topic is topic and not s.denies and s.member in in_use for s in held)
    is_hidden = stance.member in topic.unseen and not stance.names_topic
    may_object = may_object and not (beside or is_hidden) and _is_all_about(stance, held)
    return (False, rivals[0]) if rivals and may_object else None


def _is_all_about(stance: Stance, held: list[Stance]) -> bool:
    """False if another name is a condition, as in "no Prettier for Python"."""
    return not any(
        other.topic is not stance.topic and (stance.denies or stance.member in stance.topic.unseen)
        for other in held
    )


def _of_version(
    stance: Stance, firm: list[Finding], own: list[Finding], may_object: bool
) -> Verdict:
    said = _parts(stance.number)
    for finding in firm:
        found = _parts(finding.number)
        if found[: len(said)] == said and (finding.is_floor or not stance.is_floor):
            return True, finding
    numbered = [finding for finding in own if finding.number]
    # A pin is one developer's version. The floor says which others will do.
    deciding = [finding for finding in numbered if finding.is_floor] or numbered
    for finding in numbered:
        ours, theirs = zip(*zip(said, _parts(finding.number), strict=False), strict=True)
        if ours == theirs or (finding.is_floor and ours > theirs):
            return None
    objections = [finding for finding in deciding if finding.is_firm]
    return (False, objections[0]) if objections and may_object and not stance.is_floor else None


def _parts(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part)


def _of_style(stance: Stance, languages: set[str], seen: Survey) -> Verdict:
    """Every language that it speaks of must have the setting, and all must say the same."""
    settings = seen.on(stance.topic)
    deciding: list[Finding] = []
    for language in sorted(languages) or [""]:
        own = [finding for finding in settings if finding.language == language]
        general = [f for f in settings if not f.language and language != "Go"]
        if not (found := own or general) or not all(finding.is_firm for finding in found):
            return None
        deciding += found
    if stance.member == WIDTH and (stance.denies or not stance.number):
        return None
    agreements = {
        (f.member == stance.member and stance.number in ("", f.number)) != stance.denies
        for f in deciding
    }
    if agreements == {False} and seen.sees_all_of(stance.topic) and not stance.is_partial:
        return False, deciding[0]
    return (True, deciding[0]) if agreements == {True} else None
