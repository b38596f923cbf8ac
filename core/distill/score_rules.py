"""Decides where a clause goes, from the trained scorer's odds, its wording and its prompt."""

import math
from dataclasses import dataclass

from .alone import reads_alone
from .clause_parts import take_apart
from .prose import Clause, masked
from .scorer import PLAUSIBLE_FROM, SURE_FROM, UNIT, weights
from .transient import is_about_this_task, transient_signs
from .wordings import ALWAYS, Wording, plain_wording, says_it_lasts, signs_in

# In log odds, as the scorer gives them.
CORRECTING = 1.5  # gained by naming a rival of what the agent just used
PLAIN_FROM = PLAUSIBLE_FROM + 0.3  # from here, a plain wording goes into force
LOOSE_FROM = PLAUSIBLE_FROM + 1.5  # and from here, a loose one
PLAIN = SURE_FROM + 0.5  # the least that is given to what goes into force
UNSURE = SURE_FROM - 0.5  # the most that is given to anything else

# The signs in `transient` that rule a clause out. Any other keeps it out of force.
FATAL = frozenset({"withheld", "fragment", "question", "checking", "supposed", "expires"})
FATAL |= {"introduction", "errand", "names nothing", "breaks off"}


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
        lasts = is_asked or says_it_lasts(clause.before + masked(clause.text))
        if not (lasts or wording) and is_about_this_task(core):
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
    least = math.inf
    if setting.is_explicit:
        least = -math.inf
    elif (setting.wording or corrects) and "product" not in setting.signs:
        least = LOOSE_FROM if setting.wording and setting.wording.is_loose else PLAIN_FROM
    # A word like "here" doesn't undo "from now on", in a clause that reads well alone.
    doubts = setting.doubts - {"points back"} if setting.is_explicit else setting.doubts
    if odds >= least and not doubts:
        return max(odds, PLAIN)
    return min(max(odds, PLAUSIBLE_FROM) if is_listed else odds, UNSURE)
