"""Decides where a clause goes, from the trained scorer's odds, its wording and its prompt."""

import math
from dataclasses import dataclass

from ..text.patterns import pattern
from .alone import reads_alone
from .clause_parts import take_apart, tidy
from .leads import is_neutral_lead
from .prose import Clause, masked
from .scorer import PLAUSIBLE_FROM, SURE_FROM, UNIT, weights
from .transient import is_about_this_task, transient_signs
from .wordings import ALWAYS, Wording, plain_wording, says_it_lasts, signs_in

# In log odds, as the scorer gives them.
CORRECTING = 1.5  # gained by naming a rival of what the agent just used
PLAIN_FROM = PLAUSIBLE_FROM + 0.3  # from here, a plain wording goes into force
LOOSE_FROM = PLAUSIBLE_FROM + 1.3  # and from here, a loose one in short talk
PLAIN = SURE_FROM + 0.5  # the least that is given to what goes into force
UNSURE = SURE_FROM - 0.5  # the most that is given to anything else
SHORT_TALK = 200  # characters

# The signs in `transient` that rule a clause out. Any other keeps it out of force.
FATAL = frozenset({"withheld", "fragment", "question", "checking", "supposed", "expires"})
FATAL |= {"introduction", "errand", "names nothing", "breaks off"}
OF_THE_TASK = frozenset({"product", "attachment"})  # signs that outweigh a plain wording
# "We never clear the banner, so it looks broken" tells what the code does.
_A_FAULT = pattern(r"^we (?:never|always|keep|don'?t)\b.* so (?:it|they|the|every\w+|nothing)\b")


@dataclass(frozen=True)
class Setting:
    """What is known of a clause besides its words."""

    doubts: frozenset[str]
    signs: frozenset[str]
    wording: Wording | None
    is_said_to_last: bool
    length: int  # of the person's words in the prompt. In a long one, most specify the task

    @classmethod
    def of(cls, clause: Clause, text: str, length: int, is_asked: bool) -> "Setting | None":
        """Returns the setting of a clause that is worded as `text`, or None if it is no fact."""
        parts = take_apart(text)
        core = masked(parts.core)
        doubts = frozenset(transient_signs(clause, core))
        if doubts & FATAL or not reads_alone(text):
            return None
        wording = plain_wording(parts)
        # "From now on" reaches over a lead-in, but not over another thought.
        lead = clause.before if is_neutral_lead(tidy(clause.before)) else ""
        lasts = is_asked or says_it_lasts(lead + masked(clause.text))
        if _A_FAULT.search(core + clause.after):
            doubts |= {"complaint"}
        is_plain = lasts or (wording and not wording.is_loose)
        if not is_plain and is_about_this_task(core):
            return None
        return cls(doubts, frozenset(signs_in(parts)), wording, lasts, length)

    @property
    def is_explicit(self) -> bool:
        """Whether the person says that it lasts, so that the scorer's view doesn't matter."""
        says_always = self.wording and self.wording.name == ALWAYS and "product" not in self.signs
        return self.is_said_to_last or bool(says_always)

    def features(self) -> list[str]:
        """Returns the names under which the setting's weights are stored."""
        found = [*self.doubts, *self.signs]
        if self.wording:
            found += [f"worded {self.wording.name}", "loose" if self.wording.is_loose else "plain"]
        found += ["said to last"] if self.is_said_to_last else []
        return [*found, f"length {min(max(self.length.bit_length(), 6), 11)}"]

    def log_odds(self) -> float:
        known = weights("setting")
        return sum(known.get(name, 0) for name in self.features()) / UNIT


def adjusted_odds(
    odds: float, setting: Setting, corrects: bool = False, is_listed: bool = False
) -> float:
    """Returns a clause's final log odds, given those of its words.

    `corrects` says that it names a rival of a tool that the agent just ran, and `is_listed` that
    the prompt is a list of rules.
    """
    odds += setting.log_odds() + (CORRECTING if corrects else 0)
    # A word like "here" doesn't undo "from now on", in a clause that reads well alone.
    doubts = setting.doubts - {"points back"} if setting.is_explicit else setting.doubts
    if odds >= _least_for_force(setting, corrects) and not doubts:
        return max(odds, PLAIN)
    return min(max(odds, PLAUSIBLE_FROM) if is_listed else odds, UNSURE)


def _least_for_force(setting: Setting, corrects: bool) -> float:
    """Returns the log odds from which a clause in this setting goes into force."""
    if setting.is_explicit:
        return -math.inf
    if setting.signs & OF_THE_TASK or not (setting.wording or corrects):
        return math.inf
    if setting.wording and setting.wording.is_loose:
        return LOOSE_FROM if setting.length <= SHORT_TALK else math.inf
    return PLAIN_FROM
