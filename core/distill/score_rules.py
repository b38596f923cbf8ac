"""Decides where a clause goes, from the trained scorer's odds, its wording and its prompt."""

import math
from dataclasses import dataclass

from ..text.patterns import pattern
from .alone import reads_alone
from .clause_parts import take_apart, tidy
from .leads import is_neutral_lead
from .prose import Clause, masked
from .scorer import PLAUSIBLE_FROM, SURE_FROM, UNIT, log_odds, text_features, weights
from .transient import is_about_this_task, transient_signs
from .wordings import ALWAYS, Fit, Wording, plain_wording, says_it_lasts, signs_in

# In log odds, as the scorer gives them.
CORRECTING = 1.5  # gained by naming a rival of what the agent just used
PLAIN = SURE_FROM + 0.5  # the least that is given to what goes into force
UNSURE = SURE_FROM - 0.5  # the most that is given to anything else

# Log odds of the scorer of statements, from which each wording goes into force.
FORCE_FROM = {Fit.PLAIN: 0.0, Fit.LOOSE: 1.5, Fit.BARE: 3.0}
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
        doubts, signs = frozenset(transient_signs(clause, core)), frozenset(signs_in(parts))
        if "rivals" in signs:  # "Caddy, not nginx" is whole, though it asserts one word
            doubts -= {"fragment"}
        if doubts & FATAL or not reads_alone(text):
            return None
        wording = plain_wording(parts)
        # "From now on" reaches over a lead-in, but not over another thought.
        lead = clause.before if is_neutral_lead(tidy(clause.before)) else ""
        lasts = is_asked or says_it_lasts(lead + masked(clause.text))
        if _A_FAULT.search(core + clause.after):
            doubts |= {"complaint"}
        is_plain = lasts or (wording and wording.fit is Fit.PLAIN)
        if not is_plain and is_about_this_task(core):
            return None
        return cls(doubts, signs, wording, lasts, length)

    @property
    def is_explicit(self) -> bool:
        """Whether the person says that it lasts, so that the scorer's view doesn't matter."""
        says_always = self.wording and self.wording.name == ALWAYS and "product" not in self.signs
        return self.is_said_to_last or bool(says_always)

    def features(self) -> list[str]:
        """Returns the names under which the setting's weights are stored."""
        found = [*self.doubts, *self.signs]
        if self.wording:
            found += [f"worded {self.wording.name}", self.wording.fit]
        found += ["said to last"] if self.is_said_to_last else []
        return [*found, f"length {min(max(self.length.bit_length(), 6), 11)}"]

    def log_odds(self, model: str) -> float:
        known = weights(f"{model}-setting")
        return sum(known.get(name, 0) for name in self.features()) / UNIT


def adjusted_odds(
    text: str, odds: float, setting: Setting, corrects: bool = False, is_listed: bool = False
) -> float:
    """Returns a clause's final log odds, given those of its words.

    `corrects` says that it names a rival of a tool that the agent just ran, and `is_listed` that
    the prompt is a list of rules.
    """
    gain = CORRECTING if corrects else 0
    odds += setting.log_odds("fact") + gain
    # A word like "here" doesn't undo "from now on", in a clause that reads well alone.
    doubts = setting.doubts - {"points back"} if setting.is_explicit else setting.doubts
    if not doubts and (least := _least_for_force(setting, corrects)) < math.inf:
        stated = log_odds("statement", text_features(text)) + setting.log_odds("statement") + gain
        if setting.is_explicit or (stated >= least and odds >= PLAUSIBLE_FROM):
            return max(odds, PLAIN)
    return min(max(odds, PLAUSIBLE_FROM) if is_listed else odds, UNSURE)


def _least_for_force(setting: Setting, corrects: bool) -> float:
    """Returns the statement scorer's log odds from which a clause goes into force."""
    if setting.is_explicit:
        return -math.inf
    if setting.signs & OF_THE_TASK or not (setting.wording or corrects):
        return math.inf
    fit = setting.wording.fit if setting.wording and not corrects else Fit.PLAIN
    return FORCE_FROM[fit] if fit is Fit.PLAIN or setting.length <= SHORT_TALK else math.inf
