"""Why two facts clash, and which side the evidence favours. The person still decides."""

from dataclasses import dataclass
from pathlib import PurePath

from ..agents import agent_label
from ..clock import DAY, now
from ..model import Authority, Conflict, Fact, Party
from ..resolve.compare import Relation, compare, describe, old_says_more
from ..text.display import plural

OUTDATED_DAYS = 30  # after this long, the last word outweighs a confirmation or a habit
HABIT = 2  # so many more sayings make one later remark look like a slip
LESSER = {
    Authority.INFERRED: "the other is only a guess",
    Authority.AGENT: "only an agent said the other",
    Authority.REPOSITORY: "the other only comes from a file",
}
GREATER = {
    Authority.AGENT: "an agent stated it",
    Authority.REPOSITORY: "it comes from a file",
    Authority.PERSON: "you said it",
    Authority.CURATED: "you confirmed it",
}


@dataclass(frozen=True)
class Advice:
    keep: Fact | None  # None: nothing favours either side
    because: str  # reads on from "because"


def why_they_clash(conflict: Conflict) -> str:
    more = f" The same goes for {plural(conflict.behind, 'other pair')}, not shown yet."
    return _cause(conflict) + (more if conflict.behind else "")


def _cause(conflict: Conflict) -> str:
    older, newer, reason = conflict.older, conflict.newer, conflict.reason
    if conflict.raised_by is Party.IMPORT:
        return f"An import says that they conflict{reason and ': '}{reason}."
    if conflict.marked:
        return f"You marked them as conflicting{reason and ': '}{reason}."
    is_checked = reason and conflict.raised_by is Party.REPOSITORY
    if is_checked and compare(older, newer).relation is not Relation.CLASH:
        return f"They disagree on {reason}."
    return describe(older, newer)[1]


def advise(conflict: Conflict) -> Advice:
    """Suggests a side, unless keeping it would drop an undisputed part of the other."""
    advice = _by_the_evidence(conflict)
    if advice.keep and old_says_more(advice.keep, conflict.rival_of(advice.keep)):
        loser = _side(conflict, conflict.rival_of(advice.keep))
        return Advice(None, f"the {loser} also says something else, which a rewrite would keep")
    return advice


def _by_the_evidence(conflict: Conflict) -> Advice:
    """Goes by what the repository shows, then who said each, then when, then how often."""
    if conflict.supports:
        return _by_the_repository(conflict)
    if conflict.waiting:
        side = _side(conflict, conflict.waiting)
        return Advice(None, f"the {side} is still in the inbox: keep it if you meant it to last")
    if conflict.local and conflict.local.authority > Authority.AGENT:
        side = _side(conflict, conflict.local)
        return Advice(None, f"a project may differ, so keep the {side} for an exception here")
    if conflict.older.listed or conflict.newer.listed:
        return _by_who_wrote_the_line(conflict)
    lower, higher = sorted((conflict.older, conflict.newer), key=lambda fact: fact.authority)
    if lower.authority < min(higher.authority, Authority.PERSON):
        return Advice(higher, f"{GREATER[higher.authority]}, and {LESSER[lower.authority]}")
    if higher.authority is Authority.REPOSITORY:  # their dates only tell when each was read
        return Advice(None, "both come from files, and neither shows which is out of date")
    earlier, later = sorted((conflict.older, conflict.newer), key=lambda fact: fact.confirmed_at)
    if later.change_announced_at and later.change_announced_at >= earlier.confirmed_at:
        return Advice(later, "it was announced as a change, after the other was last said")
    if days := round((later.confirmed_at - earlier.confirmed_at) / DAY):
        return _by_recency(conflict, earlier, later, days)
    if higher.authority > lower.authority:
        return Advice(higher, "you confirmed it, and only mentioned the other")
    rarer, commoner = sorted((earlier, later), key=lambda fact: fact.occasions)
    if commoner.occasions > rarer.occasions:
        return Advice(commoner, f"it was said {_times(commoner)}, and the other {_times(rarer)}")
    both = "you confirmed both" if lower.authority is Authority.CURATED else "both were last said"
    return Advice(None, f"{both} within a day")


def _by_who_wrote_the_line(conflict: Conflict) -> Advice:
    """Goes by authority alone, since a line's date only tells when its file was last saved."""

    def standing(fact: Fact) -> Authority:
        return min(fact.authority, Authority.REPOSITORY) if fact.listed else fact.authority

    lower, higher = sorted((conflict.older, conflict.newer), key=standing)
    if standing(lower) is standing(higher):
        both = "agents wrote both" if lower.authority <= Authority.AGENT else "both come from files"
        return Advice(None, f"{both}, and neither shows which is out of date")
    ours = f"it is in {_file_of(higher)}" if higher.listed else GREATER[higher.authority]
    theirs = f"the other is only in {_file_of(lower)}" if lower.listed else LESSER[lower.authority]
    return Advice(higher, f"{ours}, and {theirs}")


def _file_of(line: Fact) -> str:
    for place in line.places:
        return f"{agent_label(place.agent)}'s notes" if place.agent else PurePath(place.path).name
    return "a file"


def _by_the_repository(conflict: Conflict) -> Advice:
    support, *more = conflict.supports
    if more:
        files = " and ".join(dict.fromkeys(one.path for one in conflict.supports))
        return Advice(None, f"both are confirmed by {files}")
    confirmed, other = conflict.older, conflict.newer
    if other.id == support.fact_id:
        confirmed, other = other, confirmed
    is_news = now() - (other.change_announced_at or 0) < OUTDATED_DAYS * DAY
    if is_news and other.authority >= Authority.PERSON:
        side = _side(conflict, confirmed)
        return Advice(None, f"you announced a change, but {support.path} still confirms the {side}")
    return Advice(confirmed, f"it is confirmed by {support.path}")


def _by_recency(conflict: Conflict, earlier: Fact, later: Fact, days: int) -> Advice:
    gap, side = plural(days, "day"), _side(conflict, earlier)
    if days < OUTDATED_DAYS and earlier.authority > later.authority:
        return Advice(None, f"you confirmed the {side}, but said the other {gap} later")
    if days < OUTDATED_DAYS and earlier.occasions - later.occasions >= HABIT:
        return Advice(None, f"the {side} was said {_times(earlier)}, but the other {gap} later")
    verb = "confirmed" if later.authority is Authority.CURATED else "said"
    who = f"you last {verb} it" if later.authority >= Authority.PERSON else "it was last said"
    often = ", and more often" if later.occasions > earlier.occasions else ""
    return Advice(later, f"{who} {gap} after the other{often}")


def _side(conflict: Conflict, fact: Fact) -> str:
    return "older" if fact.id == conflict.older.id else "newer"


def _times(fact: Fact) -> str:
    return {1: "once", 2: "twice"}.get(fact.occasions, f"{fact.occasions} times")
