"""The brief's index of recent sessions. No name in it repeats what an agent must not be told."""

import sqlite3

from .facts import date, safe_line, size
from .overruled import overruled_wordings

RECENT_SESSIONS, SESSIONS_READ = 4, 12
LONGEST_NAME = 70
# How an outcome starts when the agent gave no report.
NO_REPORT = ("Last reply: ", "Last error: ", "Last test run: ", "The last ")
PLAN_OPENING = "Implement the following plan: #"
# Words that a session's name may share with a retired fact, and still not repeat it.
FILLERS = (
    " a all an and are as at be by do for from i in is it of on or our that the this to we with "
)
SPACED = dict.fromkeys(map(ord, "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~…‘’“”«»—–，。：；！？"), " ")
UNSPACED = "\u2e80"  # Chinese and Japanese start here


def session_index(
    db: sqlite3.Connection, project_id: int | None, session: str, room: int
) -> list[str]:
    """Lists the sessions that were last at work. Runs of one errand share a line."""
    rows = db.execute(
        f"""SELECT id, ended_at, host, title, goal, opening, outcome FROM sessions
        LEFT JOIN summaries ON session_id = id WHERE id IN (SELECT id FROM sessions
            WHERE {"1" if project_id is None else f"project_id = {project_id:d}"}
                AND parent_id IS NULL AND event_count AND NOT scripted AND native_id != ?
                AND coalesce(title, opening) IS NOT NULL AND imported_from IS NULL
            ORDER BY ended_at DESC, id DESC LIMIT {SESSIONS_READ})
        ORDER BY ended_at DESC, id DESC""",
        (session,),
    )
    listed: dict[str, str] = {}
    wrong = [_stems(text) for text in overruled_wordings(db, project_id)]
    for session_id, at, host, title, goal, opening, outcome in rows.fetchall():
        names = [title or _plan_heading(opening or ""), goal, opening, outcome]
        names = [name for name in names if name and not name.startswith(NO_REPORT)]
        name = _name(names, _withheld(db, session_id), wrong)
        line = f"- {date(at)} {host}"
        listed.setdefault(name or line, f"{line}: {name}" if name else line)
        if len(listed) == RECENT_SESSIONS:
            break
    lines = ["Recent sessions (memory_search looks inside):", *listed.values()]
    while lines and sum(map(size, lines)) > room:
        lines.pop()
    return lines if len(lines) > 1 else []


def _plan_heading(opening: str) -> str:
    """Names a session that carries out a plan, if it was stored without a title."""
    if not opening.startswith(PLAN_OPENING):
        return ""
    heading = opening.removeprefix(PLAN_OPENING).lstrip("# ").partition(" #")[0]
    return heading.removeprefix("Implementation Plan: ").removeprefix("Plan: ")


def _withheld(db: sqlite3.Connection, session_id: int) -> list[set[str]]:
    """Returns the words of each thing that a session said, and that an agent must not be told.

    That is a fact that was rejected or replaced, the wording before an edit, a correction that
    waits, and a proposal whose words may not be the person's.
    """
    rows = db.execute(
        """SELECT f.text FROM receipts r JOIN facts f ON f.id = fact_id
        JOIN facts kept ON kept.id = coalesce(f.superseded_by, f.id) WHERE session_id = :id
            AND r.source = '' AND (f.valid_to OR kept.valid_to OR kept.status = 'rejected'
                OR kept.status != 'current' AND (r.authority = 1 OR kept.id IN (
                    SELECT fact_a FROM open_conflicts UNION ALL SELECT fact_b FROM open_conflicts)))
        UNION SELECT substr(rationale, length('Was: '))
        FROM receipts JOIN ledger USING (fact_id)
        WHERE session_id = :id AND action = 'edited' AND actor != 'model'
            AND rationale LIKE 'Was: %'""",
        {"id": session_id},
    )
    return [_stems(text) for (text,) in rows]


def _name(names: list[str], withheld: list[set[str]], wrong: list[set[str]]) -> str:
    """Returns the first name that tells what a session was about, or else the first at all.

    A name ends before a sentence that repeats something withheld, or most of a `wrong` line of a
    file, wherever that came from.
    """
    first = ""
    for whole in names:
        sentences = safe_line(whole).removesuffix(".").split(". ")
        if withheld or wrong:
            barred = [
                _repeats(said, withheld) or any(_mostly_says(said, line) for line in wrong)
                for said in map(_stems, sentences)
            ]
            sentences = sentences[: [*barred, True].index(True)]
        if _tells(name := _shortened(". ".join(sentences))):
            return name
        first = first or name
    return first


def _repeats(said: set[str], withheld: list[set[str]]) -> bool:
    return any(3 * len(said & fact) >= max(min(len(said), len(fact)), 1) for fact in withheld)


def _mostly_says(said: set[str], line: set[str]) -> bool:
    return 3 * len(said & line) >= 2 * max(len(line), 1)


def _tells(name: str) -> bool:
    """Whether it says more than "yes", "go on", "1. a) 2" or a slash command."""
    letters = "".join(filter(str.isalpha, name))
    is_wordy = (name.count(" ") > 1 and len(letters) > 6) or size(letters) > 11
    return is_wordy and not name.startswith(("/", "!", "["))


def _shortened(name: str) -> str:
    """Cuts links down to their ends, and then the name at a word."""
    name = " ".join(
        "…/" + "/".join(word.split("/")[-2:]) if "://" in word and word.count("/") > 4 else word
        for word in name.split(" ")
    )
    if len(name) <= LONGEST_NAME:
        return name
    start = name[: LONGEST_NAME - 1]
    if (end := start.rfind(". ")) > LONGEST_NAME // 2:
        return start[:end]
    end = start.rfind(" ")
    return (start[:end] if end > LONGEST_NAME // 2 else start).rstrip(",.:;-") + "…"


def _stems(text: str) -> set[str]:
    """Returns the starts of the telling words, or character pairs in a script with no spaces."""
    words = text.lower().translate(SPACED).split()
    stems = {word.rstrip("s")[:5] for word in words if f" {word} " not in FILLERS} - {"", "t"}
    if max(text, default="") >= UNSPACED:
        stems |= {text[n : n + 2] for n in range(len(text) - 1) if min(text[n : n + 2]) >= UNSPACED}
    return stems
