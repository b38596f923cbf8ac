"""Instructions that the person keeps having to give.

Most of what recurs is no rule: "continue", "commit and push", "fix the tests". A clause counts only
if it says how to work, or asks for a chore that the agent left undone.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import lru_cache

from ..distill.passages import own_clauses
from ..model import EventKind, Kind
from ..store.database import Store
from ..store.view import View
from ..text.stems import stem
from ..text.terms import STOP_WORDS, words
from .recurrences import Recurrence, Sighting, by_project, recent_events, recurring

LONGEST_RULE = 160
TEMPLATE = 200  # a longer prompt, or an opening one, that comes back word for word was pasted
PROJECTS_FOR_GLOBAL = 3
Key = tuple[bool, frozenset[str]]  # whether it forbids, and its words


def _any(options: str) -> str:
    return "(?:" + "|".join(option.replace("_", " ") for option in options.split()) + r")\b"


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(text) if word not in STOP_WORDS)


LEAD_IN = re.compile(
    r"^(?:"
    + _any("""and also but so ok okay oh now then again please pls just hey great good nice thanks
        yes yeah can_you could_you would_you you_forgot_to you_need_to you_have_to you_should
        remember_to don't_forget_to dont_forget_to i_told_you_to i_said as_i_said""")
    + r"[\s,:!.-]*|no[,!.] *)+",
    re.IGNORECASE,
)
TAIL = re.compile(r"(?:[\s,]+(?:please|pls|thanks|again|too|as well))*[\s.!?,;]*$", re.IGNORECASE)
FORBIDS = re.compile(
    _any("don't dont do_not never avoid")
    + r"|stop \w+ing\b|no (?:more )?"  # "no errors" is a report, so "no" forbids only these
    + _any(
        r"emojis? comments mocks mocking semicolons fallbacks placeholders em.dashes co.author\w*"
    )
)
DIRECTS = re.compile(
    _any("""always use we_use only_use prefer keep make_sure ensure stick_to follow
    be_concise be_brief be_terse answer_in reply_in respond_in""")
)
CHORE = re.compile(
    _any("""run rerun update add write bump format lint rebase squash regenerate rebuild
        remove delete sort document activate sign""")
)
ACTS = re.compile(
    _any("ask check test commit push put answer reply respond explain show read wait")
)
MANNER = re.compile(
    r"\b" + _any("before after whenever instead without every each rather_than in_english")
)
# It points at the matter in hand, so it means something else each time.
POINTS = re.compile(
    r"\b"
    + _any("""this that these those here there above below yet now today again same previous next
        following rest remaining anything option approach other one both""")
    + r"|\b(?:it|them)$|^\w+ (?:it|them)\b|\bline \d|\[(?:forgotten|redacted|image|pasted)|[:?]$"
)
SMALL_TALK = re.compile(
    r"(?:don't|dont|do not|never) (?:worr|know|care|mind|think|see|get|understand|have|need)"
    r"|keep (?:going|working|trying)|use your\b"
)
# Its constraints are those of one answer: the prompt tries the agent out.
DICTATES = re.compile(
    r"\b(?:reply|respond|answer|say) (?:with )?(?:exactly|just|only)\b", re.IGNORECASE
)
# Words that ask for the work itself, and say nothing of how this person wants it done.
ROUTINE = _stems("""run rerun test tests build app server code change changes file files thing work
    works working everything pass passes fix error errors bug issue plan step task commit push
    add write update remove delete make sure ensure use keep don dont no not never stop always only
    avoid new one ok good continue first script command branch pr""")
SILENT = _stems("always use only make sure ensure don dont no not never stop avoid any please")


def recurring_instructions(store: Store, view: View) -> list[Recurrence]:
    given: dict[Key, list[Sighting]] = defaultdict(list)
    templates = set()
    for prompts in recent_events(store, view, EventKind.PROMPT):
        for place, prompt in enumerate(prompts):
            if prompt.quote.lstrip().startswith(("/", "!", "<", "$")) or prompt.quote in templates:
                continue
            if DICTATES.search(prompt.quote):
                continue
            if place == 0 or len(prompt.quote) > TEMPLATE:
                templates.add(prompt.quote)
            for clause in own_clauses(prompt.quote):
                if _instructs(_bare(clause.text), follows_work=place > 0):
                    given[key_of(clause.text)].append(replace(prompt, quote=clause.text))
    _join_fuller_wordings(given)
    found = []
    for sightings in given.values():
        everywhere = recurring(sightings)
        widespread = len({seen.project_id for seen in everywhere}) >= PROJECTS_FOR_GLOBAL
        for project_id, group in (
            {None: everywhere} if widespread else by_project(sightings)
        ).items():
            found.append(Recurrence(_rule(group), Kind.RULE, EventKind.PROMPT, project_id, group))
    return found


def key_of(clause: str) -> Key:
    """Returns what all wordings of one instruction have in common."""
    bare = _bare(clause).lower()
    return bool(FORBIDS.match(bare)), _stems(bare) - SILENT


def _bare(clause: str) -> str:
    clause = " ".join(clause.replace("’", "'").split())[: 2 * LONGEST_RULE]
    return TAIL.sub("", LEAD_IN.sub("", clause))


def _instructs(clause: str, follows_work: bool) -> bool:
    clause = clause.lower()
    if len(clause) > LONGEST_RULE or POINTS.search(clause) or SMALL_TALK.match(clause):
        return False
    if MANNER.search(clause) and (CHORE.match(clause) or ACTS.match(clause)):
        return len(_stems(clause) - SILENT) > 1
    if FORBIDS.match(clause) or clause.startswith("always "):
        return bool(_stems(clause) - SILENT)
    # As a session's opening, a chore is the task. Later, it is what the agent left out.
    asks = DIRECTS.match(clause) or (follows_work and CHORE.match(clause))
    return bool(asks and _stems(clause) - ROUTINE)


def _join_fuller_wordings(given: dict[Key, list[Sighting]]) -> None:
    """Joins wordings that differ by one word more. One word changed may be the opposite."""
    for forbids, said in sorted(given, key=lambda key: -len(key[1])):
        shorter = ((forbids, said - {word}) for word in sorted(said)) if len(said) > 2 else ()
        if plainer := next((key for key in shorter if key in given), None):
            given[plainer] += given.pop((forbids, said))


def _rule(sightings: tuple[Sighting, ...]) -> str:
    """Returns the commonest wording, and of those the shortest."""
    counts = Counter(_bare(seen.quote) for seen in sightings)
    text = min(counts, key=lambda wording: (-counts[wording], len(wording)))
    return text[0].upper() + text[1:]
