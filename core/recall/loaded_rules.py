"""Finds the imported rules that an agent loads by itself, so that the brief needn't repeat them.

It reads the files as they are now: a rule that has left its file is told again.
"""

import os
import sqlite3

from ..agents import Agent, agent_row

LARGEST_FILE = 1 << 18
MOST_FILES = 200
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
    loaded = _phrases("\n".join(_texts(agent_row(host), folder))) if rules else ""
    return sorted({fact_id for fact_id, quote in rules if loaded and _holds(loaded, quote)})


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


def _texts(agent: Agent, folder: str) -> list[str]:
    """The text of each rules file that the agent loads in this folder."""
    folders = _upwards(folder)
    in_project = [os.path.join(above, name) for above in folders for name in agent.project_rules]
    project = "".join(c if c.isascii() and c.isalnum() else "-" for c in folders[-1])
    at_home = (name.format(project=project) for name in agent.home_rules)
    paths = [*in_project, *(os.path.join(agent.folder(), name) for name in at_home)]
    if agent.fallback_rules and not any(map(os.path.isfile, in_project)):
        paths += [os.path.join(above, name) for above in folders for name in agent.fallback_rules]
    files = [file for path in paths for file in _files(path)]
    texts: list[str] = []
    for file in files:  # it grows with what they import
        if len(texts) < MOST_FILES and (text := _always_loaded(file)):
            texts.append(text)
            names = [w[1:] for w in text.split() if w[0] == "@"] if agent.follows_imports else []
            more = {os.path.join(os.path.dirname(file), os.path.expanduser(n)) for n in names}
            files += sorted(more.difference(files))
    return texts


def _upwards(folder: str) -> list[str]:
    """The folder and those above it, up to the repository's root if there is one."""
    folders = [os.path.realpath(folder)]
    while not os.path.exists(os.path.join(folders[-1], ".git")):
        if (parent := os.path.dirname(folders[-1])) == folders[-1]:
            return folders[:1]
        folders.append(parent)
    return folders


def _files(path: str) -> list[str]:
    if not path.endswith("/"):
        return [path]
    found = (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
    return [file for file in found if file.endswith((".md", ".mdc"))]


def _always_loaded(path: str) -> str:
    """The file's text, or "" if it waits until the agent touches certain files."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            text = file.read(LARGEST_FILE).decode(errors="replace").lstrip("\ufeff")
    except (OSError, ValueError):
        return ""
    head = text.split("---")[1].replace(" ", "") if text.startswith("---") else ""
    waits = "\npaths:" in head or (path.endswith(".mdc") and "alwaysApply:true" not in head)
    return "" if waits else text
