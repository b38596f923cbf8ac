"""Commands that keep failing in the same way, session after session."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise, takewhile

from ..capture.commands import explores
from ..model import EventKind, Kind
from ..store.database import Store
from ..store.review import lessons_from, step_before, steps_after
from ..store.view import View
from ..text.display import one_line
from ..text.terms import words
from .recurrences import Recurrence, Sighting, by_project, recent_events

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


def recurring_failures(store: Store, view: View) -> list[Recurrence]:
    seen: dict[str, list[Sighting]] = defaultdict(list)
    for errors in recent_events(store, view, EventKind.ERROR):
        for error in errors:
            if line := _cause(error.quote):
                seen[key_of(line)].append(replace(error, quote=line))
    return [
        Recurrence(lesson[0], Kind.LESSON, EventKind.ERROR, project_id, group, lesson[1])
        for sightings in seen.values()
        for project_id, group in by_project(sightings).items()
        if (lesson := _lesson(store, group[-MOST_EXAMINED:]))
    ]


def key_of(line: str) -> str:
    """Returns what all sightings of one error have in common."""
    return " ".join(words(VARIES.sub("", line.lower())))


def is_learnt(store: Store, recurrence: Recurrence) -> bool:
    """Whether capture has drawn a lesson about that command from one of the same sessions."""
    lessons = lessons_from(store, [seen.session_id for seen in recurrence.sightings])
    failing = recurrence.command.split()
    named = (found[1].split() for text in lessons if (found := LEARNT.match(text)))
    # Either may leave out the arguments.
    return any(command[: len(failing)] == failing[: len(command)] for command in named)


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
