"""Tells an agent which lines of the files that it loads no longer hold, and what holds instead."""

import os
import sqlite3

from ..config.recall import Limits
from .facts import block, in_force_in, known_facts, safe_line, size
from .loaded_rules import held_in
from .overruled import Overruled, overruled_lines

NO_LONGER = "These lines of your own files no longer hold, so don't follow them:"
LONGEST_QUOTE = 110
LONGEST_INSTEAD, AT_A_PROMPT = 300, 800  # bytes


class Notice:
    def __init__(self, fact_id: int, line: str, instead_id: int | None) -> None:
        self.fact_id, self.line, self.instead_id = fact_id, line, instead_id


def notices_for(
    db: sqlite3.Connection,
    host: str,
    folder: str,
    project_id: int | None,
    now: float,
    limits: Limits,
) -> list[Notice]:
    """Returns one for each overruled fact that the agent reads in this folder, by file and line."""
    lines = loaded_by(overruled_lines(db, project_id), host, folder) if host else []
    return _worded(db, lines, project_id, now, limits)


def news_for(
    db: sqlite3.Connection,
    lines: list[Overruled],
    host: str,
    folder: str,
    project_id: int,
    now: float,
    limits: Limits,
) -> tuple[str, list[int], set[int]]:
    """Returns the text for a running session and the ids of its facts, and those that must wait."""
    notices = _worded(db, loaded_by(lines, host, folder), project_id, now, limits)
    room = min(AT_A_PROMPT, limits.max_tokens * 4 - size(block([])))
    told, instead = notice_lines(notices, room, limits.max_tokens * 2)
    waiting = {notice.fact_id for notice in notices if notice.line not in told}
    return block(told) if told else "", instead, waiting


def notice_lines(notices: list[Notice], room: int, most: int) -> tuple[list[str], list[int]]:
    """Returns the section that fits in `room` bytes, and the ids of the facts that it tells.

    The first notice may take up to `most`.
    """
    lines, ids, spent = [NO_LONGER], [], size(NO_LONGER)
    for notice in notices:
        spent += size(notice.line)
        if spent > (room if len(lines) > 1 else max(room, most)):
            break  # so more room only adds to those that less room took
        lines.append(notice.line)
        ids += [notice.instead_id] if notice.instead_id else []
    return lines if len(lines) > 1 else [], ids


def loaded_by(lines: list[Overruled], host: str, folder: str) -> list[Overruled]:
    """Keeps the lines that the agent loads, at the start or later, as the files are now."""
    if not lines:
        return []
    from ..loading.files import NEVER, RULES, AgentFile
    from ..loading.folders import is_inside, main_checkout, upwards
    from ..loading.loader import loaded_files, loads_later

    files = {file.real: file for file in loaded_files(host, folder)}
    here = os.path.realpath(folder)
    root, main = upwards(here)[0], main_checkout(here)
    by_path: dict[str, list[Overruled]] = {}
    for line in lines:
        by_path.setdefault(line.path, []).append(line)
    kept = []
    for path, own in by_path.items():
        copy = real = os.path.realpath(path)
        if real not in files and root != main and is_inside(real, main):  # a worktree has its own
            copy = os.path.realpath(os.path.join(root, os.path.relpath(real, main)))
        if copy not in files and is_inside(copy, root) and loads_later(host, copy):
            files[copy] = AgentFile(copy, RULES)
        if (file := files.get(copy)) is None or file.when == NEVER:
            continue
        there = {line.quote for line in own}
        if copy != real or _has_changed(real, own[0].read_at):
            there = held_in(file.text, [*there])
        kept += [n for n in own if n.is_mended or (n.quote in there and n.line not in file.cut)]
    return kept


def _has_changed(path: str, since: float | None) -> bool:
    try:
        held = os.stat(path)
    except OSError:
        return True
    return max(held.st_mtime, held.st_ctime) >= (since or 0)


def _worded(
    db: sqlite3.Connection,
    lines: list[Overruled],
    project_id: int | None,
    now: float,
    limits: Limits,
) -> list[Notice]:
    if not lines:
        return []
    ids = ",".join(str(line.instead_id) for line in lines if line.instead_id)
    condition = f"f.id IN ({ids}) AND {in_force_in(project_id)}"
    holding = {fact.id: fact for fact in known_facts(db, condition, now, limits)}
    notices: dict[int, Notice] = {}
    for line in lines:
        # A long wording may open with headings, and leave no room for the line itself.
        said = safe_line(line.wording if 0 < len(line.wording) <= LONGEST_QUOTE else line.quote)
        if len(said) > LONGEST_QUOTE:
            said = said[: LONGEST_QUOTE - 1].rstrip() + "…"
        text, told = f"- “{said}” ({safe_line(os.path.basename(line.path))})", None
        if instead := holding.get(line.instead_id):
            is_short = size(instead.line()) <= LONGEST_INSTEAD
            text += f". Instead: {instead.line() if is_short else f'[m{instead.id}]'}"
            # A long one is told in its usual place, and one that is disputed with its rival too.
            told = instead.id if is_short and not instead.disputed else None
        notices.setdefault(line.fact_id, Notice(line.fact_id, text, told))
    return [*notices.values()]
