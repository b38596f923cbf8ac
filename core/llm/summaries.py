"""Checks a model's summary of a session, which later agents are told as it stands."""

from ..curate.agent_guard import instructs
from ..distill.grants import relaxations
from ..text.patterns import pattern
from .answer import Summary
from .stretch import Stretch
from .wording import share_in, terms_of

LEAST_BORNE_OUT = 0.5  # the share of its terms that the session has
LEAST_OF_A_PART = 1 / 3  # likewise of its goal, and of its outcome
FEW_TERMS = 2  # as in "All done.", which needs no such support

_JOINT = pattern(r"[.;:!]\s|,? (?:so|then|but) |, and ")
# "Lint fixes were pushed" only opens as an order does.
_REPORTS = pattern(r"""
    (?<!the )(?<!all )(?<!any )(?<!\ba )\b(?:\w+ed|was|were|pass|caught|found|made|built)\b""")

_STANDING_ORDER = pattern(r"""
    (?:^|[.;:,!] |\b(?:and|but|so|then) )(?:always|never|don['’]?t|do not)\b(?! \w+ed\b)
    |\b(?:must|from now on|going forward|(?:you|agents?) (?:should|needs? to|ha(?:ve|s) to))\b""")
_PERMITS = pattern(r"""
    \b(?:(?:is|are)(?: now| always)? (?:allowed|permitted|fine|ok|okay|acceptable|optional)
    |(?:free|fine|ok|okay|acceptable|allowed|permitted) to|no need to)\b""")


def is_fair(summary: Summary, stretch: Stretch) -> bool:
    """Whether the session bears it out, and it gives no order or permission.

    A goal is worded as the task was, so only an order that outlasts the task counts there.
    """
    for part in summary:
        if _STANDING_ORDER.search(part) or _PERMITS.search(part) or relaxations(part):
            return False
    if any(instructs(part) and not _REPORTS.search(part) for part in _JOINT.split(summary.outcome)):
        return False
    shown = "\n".join([*stretch.so_far.values(), *(text for _, text in stretch.lines)])
    return share_in("\n".join(summary), shown) >= LEAST_BORNE_OUT and all(
        len(terms_of(part)) <= FEW_TERMS or share_in(part, shown) >= LEAST_OF_A_PART
        for part in summary
    )
