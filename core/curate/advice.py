"""Why two facts clash, and which side the evidence favours. The person still decides."""

from dataclasses import dataclass

from ..clock import DAY, now
from ..model import Authority, Conflict, Fact
from ..resolve.compare import compare, old_says_more
from ..text.display import plural

OUTDATED_DAYS = 30  # after this long, the last word outweighs a confirmation or a habit
HABIT = 2  # so many more sayings make one later remark look like a slip
VOICES = {
    Authority.INFERRED: "was only inferred",
    Authority.AGENT: "is only an agent's word",
    Authority.REPOSITORY: "comes from the repository",
}


@dataclass(frozen=True)
class Advice:
    keep: Fact | None  # None: there is no ground to choose
    because: str


def why_they_clash(conflict: Conflict) -> str:
    if conflict.marked:
        reason = f": {conflict.reason}" if conflict.reason else ""
        return f"You marked them as conflicting{reason}."
    if why := compare(conflict.older, conflict.newer).why:
        return why
    return f"They disagree on {conflict.reason}." if conflict.reason else "They can't both hold."


def advise(conflict: Conflict) -> Advice:
    """Suggests a side, unless keeping it would drop an undisputed part of the other."""
    advice = _by_the_evidence(conflict)
    if advice.keep and old_says_more(advice.keep, conflict.rival_of(advice.keep)):
        return Advice(None, "only a part of one is in dispute, so rewrite them to keep the rest")
    return advice


def _by_the_evidence(conflict: Conflict) -> Advice:
    """Goes by what the repository shows, then who said each, then when, then how often."""
    if conflict.supports:
        return _by_the_repository(conflict)
    if conflict.waiting:
        side = "newer" if conflict.waiting is conflict.newer else "older"
        return Advice(None, f"the {side} is only a proposal, which keeping it accepts")
    lower, higher = sorted((conflict.older, conflict.newer), key=lambda fact: fact.authority)
    if lower.authority < min(higher.authority, Authority.PERSON):
        voice = "it " + VOICES[higher.authority] if higher.authority in VOICES else "you said it"
        return Advice(higher, f"{voice}, and the other {VOICES[lower.authority]}")
    earlier, later = sorted((conflict.older, conflict.newer), key=lambda fact: fact.confirmed_at)
    if later.change_announced_at and later.change_announced_at >= earlier.confirmed_at:
        return Advice(later, "it was announced as a change, after the other was last said")
    if days := round((later.confirmed_at - earlier.confirmed_at) / DAY):
        return _by_recency(earlier, later, days)
    if higher.authority > lower.authority:
        return Advice(higher, "you vouched for it yourself, and only mentioned the other")
    rarer, commoner = sorted((earlier, later), key=lambda fact: fact.occasions)
    if commoner.occasions > rarer.occasions:
        return Advice(commoner, f"it was said {_times(commoner)}, and the other {_times(rarer)}")
    return Advice(None, "they were said within a day, as often, and with the same authority")


def _by_the_repository(conflict: Conflict) -> Advice:
    support, *more = conflict.supports
    if more:
        return Advice(None, "the repository confirms both")
    confirmed, other = conflict.older, conflict.newer
    if other.id == support.fact_id:
        confirmed, other = other, confirmed
    is_news = now() - (other.change_announced_at or 0) < OUTDATED_DAYS * DAY
    if is_news and other.authority >= Authority.PERSON:
        return Advice(None, f"you announced a change, but {support}")
    return Advice(confirmed, f"the repository bears it out: {support}")


def _by_recency(earlier: Fact, later: Fact, days: int) -> Advice:
    gap = plural(days, "day")
    if days < OUTDATED_DAYS and earlier.authority > later.authority:
        return Advice(None, f"you vouched for one, but said the other {gap} later")
    if days < OUTDATED_DAYS and earlier.occasions - later.occasions >= HABIT:
        return Advice(None, f"one was said {_times(earlier)}, but the other {gap} later")
    verb = "confirmed" if later.authority is Authority.CURATED else "said"
    often = ", and said more often" if later.occasions > earlier.occasions else ""
    return Advice(later, f"it was last {verb} {gap} after the other{often}")


def _times(fact: Fact) -> str:
    return {1: "once", 2: "twice"}.get(fact.occasions, f"{fact.occasions} times")
