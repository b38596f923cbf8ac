"""Finds the imported rules that an agent loads by itself, so that the brief needn't repeat them.

It reads the files as they are now: a rule that has left its file is told again.
"""

import sqlite3

ENDS_A_PHRASE = str.maketrans(dict.fromkeys(".!?:|)]。！？", "\n"))


def already_loaded(
    db: sqlite3.Connection, host: str, folder: str, project_id: int | None
) -> list[int]:
    """Returns the ids of the facts that the agent's rules files hold.

    One that is disputed, or that the person has reworded, is news to the agent.
    """
    rules = db.execute(
        """SELECT fact_id, quote FROM receipts INDEXED BY receipts_from_files
        CROSS JOIN facts f ON f.id = fact_id
        WHERE line IS NOT NULL AND f.status = 'current' AND (scope = 'global' OR project_id = ?)
            AND NOT EXISTS (SELECT 1 FROM open_conflicts WHERE fact_a = f.id)
            AND NOT EXISTS (SELECT 1 FROM open_conflicts WHERE fact_b = f.id)
            AND NOT EXISTS (SELECT 1 FROM ledger WHERE fact_id = f.id AND action = 'edited')""",
        (project_id,),
    ).fetchall()
    if not rules:
        return []
    from ..loading.loader import loaded_files

    loaded = _phrases("\n".join(file.loaded_text for file in loaded_files(host, folder)))
    return sorted({fact_id for fact_id, quote in rules if _holds(loaded, quote)})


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
