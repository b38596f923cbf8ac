"""Finds the failures and the instructions that recur across sessions, as candidate rules."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, takewhile

from .. import clock
from ..capture.select import explores
from ..distill.passages import own_clauses
from ..model import EventKind, Kind
from ..store.database import Store
from ..store.review import (
    attended_sessions,
    lessons_from,
    prompts_or_errors,
    step_before,
    steps_after,
)
from ..store.view import View
from ..text.display import one_line
from ..text.stems import stem
from ..text.terms import STOP_WORDS, words

MOST_SESSIONS = 300  # of the view, and as many of the whole store
MOST_EVENTS = 40  # of one kind, from each session
LONGEST_READ = 2_000
SESSIONS_NEEDED = 3
SPREAD_NEEDED = clock.DAY / 2  # a burst of sessions is one task, or a test rig
LONGEST_LINE = 120
LONGEST_COMMAND = 80
EVENTS_AFTER = 8  # within which a command that works counts as the remedy
MOST_EXAMINED = 20  # sightings of one error
NAMES_A_CAUSE = re.compile(
    r"command not found|: not found$|is not recognized as|no module named|cannot find module"
    r"|missing script|no rule to make target|no such file|permission denied|connection refused"
    r"|econnrefused|eaddrinuse|already in use|cannot connect|could not (?:connect|find|resolve)"
    r"|externally.managed|is not (?:set|installed|running)"
    r"|^(?:[\w.]*(?:error|exception)|fatal|panic)(?:\[\w+\])?: \S+ \S+ \S",
    re.IGNORECASE,
)
# The agent's own troubles, and slips in code that is still being written.
TEACHES_NOTHING = re.compile(
    r"approval|requested permission|was blocked|api error|rate.limit|timed? ?out|interrupted"
    r"|assert|syntaxerror|indentationerror|exit (?:code|status)|could not compile|aborting due"
    r"|\[(?:forgotten|redacted)",
    re.IGNORECASE,
)
SHELL_PREFIX = re.compile(r"^(?:\S*sh|\(eval\)):(?: line)? ?(?:\d+:)? ?")
CHANGE_OF_FOLDER = re.compile(r"^cd \S+ && ")
LEARNT = re.compile(r"`([^`]+)` fails \(")  # as the distiller words one
VARIES = re.compile(r"0x[0-9a-f]+|\b[0-9a-f]{7,}\b|/tmp/\S+|(?<=[:(,])\d+\b|\bline \d+")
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


@dataclass(frozen=True)
class Sighting:
    quote: str
    event_id: int
    session_id: int
    project_id: int
    agent: str
    at: float


@dataclass(frozen=True)
class Recurrence:
    """A candidate rule, with one sighting from each session, the earliest first."""

    text: str
    kind: Kind
    source: EventKind
    project_id: int | None  # None: it recurs in several projects
    sightings: tuple[Sighting, ...]
    command: str = ""  # the one that fails
    said_by: tuple[int, ...] = ()  # facts that say it already, for as long as they last


def recurring_failures(store: Store, view: View) -> list[Recurrence]:
    seen: dict[str, list[Sighting]] = defaultdict(list)
    for errors in _recent_events(store, view, EventKind.ERROR):
        for error in errors:
            if line := _cause(error.quote):
                seen[failure_key(line)].append(replace(error, quote=line))
    return [
        Recurrence(lesson[0], Kind.LESSON, EventKind.ERROR, project_id, group, lesson[1])
        for sightings in seen.values()
        for project_id, group in _by_project(sightings).items()
        if (lesson := _lesson(store, group[-MOST_EXAMINED:]))
    ]


def recurring_instructions(store: Store, view: View) -> list[Recurrence]:
    given: dict[Key, list[Sighting]] = defaultdict(list)
    templates = set()
    for prompts in _recent_events(store, view, EventKind.PROMPT):
        for place, prompt in enumerate(prompts):
            if prompt.quote.lstrip().startswith(("/", "!", "<", "$")) or prompt.quote in templates:
                continue
            if DICTATES.search(prompt.quote):
                continue
            if place == 0 or len(prompt.quote) > TEMPLATE:
                templates.add(prompt.quote)
            for clause in own_clauses(prompt.quote):
                if _instructs(_bare(clause.text), follows_work=place > 0):
                    given[instruction_key(clause.text)].append(replace(prompt, quote=clause.text))
    _join_fuller_wordings(given)
    found = []
    for sightings in given.values():
        everywhere = _recurring(sightings)
        widespread = len({seen.project_id for seen in everywhere}) >= PROJECTS_FOR_GLOBAL
        groups = {None: everywhere} if widespread else _by_project(sightings)
        for project_id, group in groups.items():
            found.append(Recurrence(_rule(group), Kind.RULE, EventKind.PROMPT, project_id, group))
    return found


def failure_key(line: str) -> str:
    """Returns what all sightings of one error have in common."""
    return " ".join(words(VARIES.sub("", line.lower())))


def instruction_key(clause: str) -> Key:
    """Returns what all wordings of one instruction have in common."""
    bare = _bare(clause).lower()
    return bool(FORBIDS.match(bare)), _stems(bare) - SILENT


def is_learnt(store: Store, recurrence: Recurrence) -> bool:
    """Whether capture has drawn a lesson about that command from one of the same sessions."""
    lessons = lessons_from(store, [seen.session_id for seen in recurrence.sightings])
    failing = recurrence.command.split()
    named = (found[1].split() for text in lessons if (found := LEARNT.match(text)))
    # Either may leave out the arguments.
    return any(command[: len(failing)] == failing[: len(command)] for command in named)


def _recent_events(store: Store, view: View, kind: EventKind) -> Iterator[list[Sighting]]:
    """Yields the first events of a kind in each latest session that a person sat through."""
    for session_id, project_id, host in attended_sessions(store, view, MOST_SESSIONS):
        rows = prompts_or_errors(store, session_id, kind, MOST_EVENTS, LONGEST_READ)
        yield [Sighting(text, id_, session_id, project_id, host, at) for text, id_, at in rows]


def _recurring(sightings: Sequence[Sighting]) -> tuple[Sighting, ...]:
    """Returns the first of each session, or none if they are too few or too close together."""
    in_order = sorted(sightings, key=lambda seen: (seen.at, seen.event_id))
    firsts = {seen.session_id: seen for seen in reversed(in_order)}
    kept = tuple(seen for seen in in_order if firsts[seen.session_id] is seen)
    enough = len(kept) >= SESSIONS_NEEDED and kept[-1].at - kept[0].at >= SPREAD_NEEDED
    return kept if enough else ()


def _by_project(sightings: Sequence[Sighting]) -> dict[int | None, tuple[Sighting, ...]]:
    projects = sorted({seen.project_id for seen in sightings})
    groups = {n: _recurring([s for s in sightings if s.project_id == n]) for n in projects}
    return {project_id: group for project_id, group in groups.items() if group}


def _cause(output: str) -> str:
    for line in output.splitlines():
        line = SHELL_PREFIX.sub("", line.strip())
        if len(line) <= LONGEST_LINE and NAMES_A_CAUSE.search(line):
            return "" if TEACHES_NOTHING.search(line) else line
    return ""


def _lesson(store: Store, sightings: tuple[Sighting, ...]) -> tuple[str, str] | None:
    """Returns a lesson and its command, if one program failed so in most of the sightings."""
    commands = {seen: command for seen in sightings if (command := _command_before(store, seen))}
    programs = Counter(command.split()[0] for command in commands.values()).most_common(1)
    if not programs or programs[0][1] * 2 <= len(sightings):
        return None
    commands = {seen: c for seen, c in commands.items() if c.split()[0] == programs[0][0]}
    failing, cause = _common_start([*commands.values()]), sightings[-1].quote
    remedies = [remedy for seen in commands if (remedy := _remedy(store, seen, failing))]
    if len(remedies) > 1 and (remedy := _common_start(remedies)) and _varies(remedy, failing):
        return f"Run `{remedy}` instead of `{failing}`, which fails with “{cause}”", failing
    return f"`{failing}` often fails with “{cause}”", failing


def _command_before(store: Store, error: Sighting) -> str:
    kind, text = step_before(store, error.session_id, error.at, error.event_id)
    return _plain(text) if kind == EventKind.COMMAND and not explores(text) else ""


def _remedy(store: Store, error: Sighting, failing: str) -> str:
    """Returns the next form of the same command, if no error follows it."""
    steps = steps_after(store, error.session_id, error.at, error.event_id, EVENTS_AFTER)
    for (kind, text), (next_kind, _) in pairwise(steps):
        worked = kind == EventKind.COMMAND and next_kind != EventKind.ERROR and not explores(text)
        if worked and _varies(_plain(text), failing) and " install " not in text:
            return _plain(text)
    return ""


def _varies(command: str, failing: str) -> bool:
    """Whether it is another form of it, as `uv run pytest` is of `pytest`."""
    return failing.split()[0] in command and not f"{failing} ".startswith(f"{command} ")


def _plain(command: str) -> str:
    return one_line(CHANGE_OF_FOLDER.sub("", command).replace("`", "'"), LONGEST_COMMAND)


def _common_start(commands: list[str]) -> str:
    columns = zip(*(command.split() for command in commands), strict=False)
    return " ".join(same[0] for same in takewhile(lambda column: len({*column}) == 1, columns))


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
