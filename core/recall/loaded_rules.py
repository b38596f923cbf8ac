"""Finds the rules that an agent loads, which the brief needn't repeat, and the notes it misses.

It reads the files as they are now: a rule that has left its file is told again.
"""

import os
import sqlite3

from ..config.recall import Limits
from .facts import known_facts
from .overruled import ITS_FACT, follows_files

MOST_UNREAD = 60  # more never fit
ENDS_A_PHRASE = str.maketrans(dict.fromkeys(".!?:|)]。！？", "\n"))


def already_loaded(
    db: sqlite3.Connection, host: str, folder: str, project_id: int | None
) -> list[int]:
    """Returns the ids of the facts that the agent's rules files hold.

    One that is disputed, or that the person has reworded since, is news to the agent.
    """
    # A line that was edited in its file is an edit too, but one that the agent has read.
    is_in_its_words = """EXISTS (SELECT 1 FROM file_lines l
        WHERE l.fact_id = f.id AND wording = f.text AND l.quote = receipts.quote)"""
    rules = db.execute(
        f"""SELECT fact_id, quote FROM receipts INDEXED BY receipts_from_files
        CROSS JOIN facts f ON f.id = fact_id
        WHERE line IS NOT NULL AND f.status = 'current' AND (scope = 'global' OR project_id = ?)
            AND NOT EXISTS (SELECT 1 FROM open_conflicts WHERE fact_a = f.id)
            AND NOT EXISTS (SELECT 1 FROM open_conflicts WHERE fact_b = f.id)
            AND (NOT EXISTS (SELECT 1 FROM ledger
                WHERE fact_id = f.id AND action = 'edited' AND at >= receipts.at)
                OR {is_in_its_words if follows_files(db) else 0})""",
        (project_id,),
    ).fetchall()
    if not rules:
        return []
    from ..loading.loader import loaded_files

    loaded = _phrases("\n".join(file.loaded_text for file in loaded_files(host, folder)))
    return sorted({fact_id for fact_id, quote in rules if _holds(loaded, quote)})


def unread_notes(
    db: sqlite3.Connection,
    host: str,
    folder: str,
    project_id: int | None,
    now: float,
    limits: Limits,
) -> list[str]:
    """Returns the agent's own listed notes that lie past its limit, in the order of its files.

    A line of its index stands for the first statement of the note that it leads to.
    """
    query = """SELECT 1 FROM followed_files WHERE kind = 'notes' AND agent = ?
        AND coalesce(project_id = ?, 1)"""
    if not (follows_files(db) and db.execute(query, (host, project_id)).fetchone()):
        return []
    from ..loading.loader import loader_for

    notes = loader_for(host, folder).notes()
    if not (missed := "\n".join(note.cut_text for note in notes if note.cut)):
        return []
    loaded = "\n".join(note.loaded_text for note in notes)
    places: dict[int, tuple[bool, int]] = {}
    for note in notes:
        link = f"{os.path.basename(note.path)})"
        place = max(missed.find(f"({link}"), missed.find(f"/{link}"))
        if not note.cut and (place < 0 or f"({link}" in loaded):
            continue
        lines = _undisputed_lines(db, note.real, project_id, is_first_only=not note.cut)
        quotes = [quote for _, quote in lines]
        there = held_in(note.cut_text or note.text, quotes) - held_in(loaded, quotes)
        for fact_id in (fact_id for fact_id, quote in lines if quote in there):
            places.setdefault(fact_id, (not note.cut, 0 if note.cut else place))
    ids = sorted(places, key=lambda fact_id: places[fact_id])[:MOST_UNREAD]
    if not ids:
        return []
    from ..distill.grants import grants

    condition = f"f.id IN ({','.join(map(str, ids))})"
    facts = {fact.id: fact for fact in known_facts(db, condition, now, limits)}
    # It has no id, since the agent can't look a listed fact up.
    told = (facts[n].line(mark_agent=False).partition("] ")[2] for n in ids if n in facts)
    return [line for line in told if not grants(line)]


def _undisputed_lines(
    db: sqlite3.Connection, path: str, project_id: int | None, is_first_only: bool
) -> list[tuple[int, str]]:
    """The facts and quotes of a file's listed lines that nothing goes against."""
    rows = db.execute(
        f"""SELECT f.id, quote, f.listed AND f.status = 'proposed'
            AND (f.scope = 'global' OR f.project_id = :project) AND NOT EXISTS (
                SELECT 1 FROM unsettled_conflicts WHERE fact_a = f.id UNION ALL
                SELECT 1 FROM unsettled_conflicts WHERE fact_b = f.id UNION ALL
                SELECT 1 FROM conflicts WHERE state = 'override' AND f.id IN (fact_a, fact_b))
        FROM followed_files file CROSS JOIN file_lines l ON file_id = file.id {ITS_FACT}
        WHERE path = :path ORDER BY line, l.id LIMIT :most""",
        {"path": path, "project": project_id, "most": 1 if is_first_only else -1},
    )
    return [(fact_id, quote) for fact_id, quote, may_be_told in rows if may_be_told]


def held_in(text: str, quotes: list[str]) -> set[str]:
    """Returns the quotes that a file's text has, however they are marked up or wrapped."""
    phrases = _phrases(text)
    return {quote for quote in quotes if _holds(phrases, quote)}


def _phrases(text: str) -> str:
    """Keeps only letters and digits, with a bar wherever a rule could begin or end."""
    pieces = text.lower().translate(ENDS_A_PHRASE).splitlines()
    squeezed = ("".join(filter(str.isalnum, piece)) for piece in pieces)
    return f"|{'|'.join(filter(None, squeezed))}|"


def _holds(loaded: str, quote: str) -> bool:
    """Whether the quote stands there as whole phrases: "Use tabs" is not in "Never use tabs"."""
    wanted = _phrases(quote)
    if wanted in loaded:
        return wanted != "||"
    letters = wanted.replace("|", "")  # the file may wrap it over several lines
    start = loaded.find(f"|{letters[:8]}")
    while start >= 0:
        end = start
        while 0 <= end < len(loaded) - 1 and len(loaded[start:end].replace("|", "")) < len(letters):
            end = loaded.find("|", end + 1)
        if loaded[start:end].replace("|", "") == letters:
            return True
        start = loaded.find(f"|{letters[:8]}", start + 1)
    return False
