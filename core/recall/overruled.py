"""Which lines of rules files and agents' notes memory has overruled. The hook and `drift` ask here.

A line is overruled if its fact was rejected or replaced, or if the person reworded it. One that is
disputed, merged, or overridden in a project is not.
"""

import sqlite3

REJECTED, REPLACED, REWORDED = "rejected", "replaced", "reworded"
FOLLOWS_FILES = 3  # the first format of the store that does
# Until the worker has upgraded the store, receipts tell what was imported.
IMPORTED = """(SELECT source AS path, 'rules' AS kind, '' AS agent, NULL AS project_id, fact_id,
    line, line AS last_line, quote, quote AS wording, 0 AS read_at
    FROM receipts INDEXED BY receipts_from_files WHERE line IS NOT NULL)"""
FOLLOWED = """(SELECT path, kind, agent, project_id, fact_id, line, last_line, quote, wording,
    read_at FROM followed_files file CROSS JOIN file_lines ON file_id = file.id)"""
MENDED = """(SELECT DISTINCT file.path, kind, agent, project_id, gone.fact_id, line, last_line,
    quote, wording, read_at
    FROM file_edits edit CROSS JOIN actions a ON a.id = action_id AND at > {!r}
    CROSS JOIN past_lines gone ON gone.fact_id = edit.fact_id
    CROSS JOIN followed_files file ON file.id = file_id)"""
# A line that was merged into a fact stands and falls with it.
ITS_FACT = """CROSS JOIN facts own ON own.id = l.fact_id CROSS JOIN facts f ON f.id = iif(
    own.status = 'superseded' AND own.valid_to IS NULL, own.superseded_by, own.id)"""
MOST_WORDINGS = 200
STANDING = "NOT EXISTS (SELECT 1 FROM actions WHERE undoes = l.action_id)"
SPACED = dict.fromkeys(map(ord, '*_`\\"“”(),:;!。'), " ")


class Overruled:
    """A line, why it no longer holds, and the fact that holds in its place."""

    is_mended = False

    def __init__(self, row: tuple, why: str, instead_id: int | None) -> None:  # type: ignore[type-arg]
        self.path, self.kind, self.agent, self.line, self.last_line = row[:5]
        self.quote, self.wording, self.fact_id = row[5:8]
        self.read_at, self.why, self.instead_id = row[10], why, instead_id


def overruled_lines(db: sqlite3.Connection, project_id: int | None) -> list[Overruled]:
    """Returns those of a project's files and the global ones, or with None of all files."""
    return _overruled(db, FOLLOWED if follows_files(db) else IMPORTED, project_id)


def mended_lines(db: sqlite3.Connection, project_id: int, since: float) -> list[Overruled]:
    """Returns those that were mended after a moment. An agent that read them before has them."""
    if not (follows_files(db) and db.execute("SELECT 1 FROM file_edits").fetchone()):
        return []
    lines = _overruled(db, MENDED.format(float(since)), project_id)
    for line in lines:
        line.is_mended = True
    return lines


def overruled_wordings(db: sqlite3.Connection, project_id: int | None) -> list[str]:
    """Returns what those lines say, and what the mended ones said."""
    lines = overruled_lines(db, project_id)[:MOST_WORDINGS]
    if project_id is not None:
        lines += mended_lines(db, project_id, 0)[:MOST_WORDINGS]
    return [line.wording for line in lines]


def follows_files(db: sqlite3.Connection) -> bool:
    return bool(db.execute("PRAGMA user_version").fetchone()[0] >= FOLLOWS_FILES)


def _overruled(db: sqlite3.Connection, lines: str, project_id: int | None) -> list[Overruled]:
    in_view = "1"
    if project_id is not None:
        in_view = f"""(l.project_id = {project_id:d} OR l.project_id IS NULL)
            AND (l.project_id OR f.scope = 'global' OR f.project_id = {project_id:d})"""
    rows = db.execute(
        f"""SELECT path, l.kind, agent, line, last_line, quote, wording, f.id, f.status, f.text,
            read_at
        FROM {lines} l {ITS_FACT} WHERE {in_view}
            AND (f.status = 'rejected' OR f.status = 'superseded' AND f.valid_to
                AND f.superseded_by OR f.curated_at AND f.status = 'current' AND wording != f.text)
        ORDER BY path, line, last_line"""
    )
    found = []
    for row in map(tuple, rows.fetchall()):
        wording, fact_id, status, text = row[6:10]
        if status == "current":
            if _is_an_old_wording(db, fact_id, text, wording):
                found.append(Overruled(row, REWORDED, fact_id))
            continue
        last_id, last_status, last_text = _last_in_line(db, fact_id)
        holds = last_status == "current"
        if holds and _words(last_text) in (_words(wording), _words(text)):
            continue  # memory has come back to it
        if status == "rejected" or last_status != "proposed":
            why = REJECTED if status == "rejected" else REPLACED
            found.append(Overruled(row, why, last_id if holds else None))
    return found


def _last_in_line(db: sqlite3.Connection, fact_id: int) -> tuple[int, str, str]:
    """Goes from each fact to the one that replaced it, or that the person kept instead of it."""
    query = f"""SELECT status, text, CASE status WHEN 'superseded' THEN superseded_by
        WHEN 'rejected' THEN (SELECT (SELECT fact_id FROM ledger
                WHERE action_id = l.action_id AND action = 'kept')
            FROM ledger l WHERE fact_id = f.id AND action = 'rejected' AND {STANDING}
            ORDER BY id DESC) END
        FROM facts f WHERE id = ?"""
    seen: dict[int, tuple[int, str, str]] = {}
    while fact_id not in seen and (row := db.execute(query, (fact_id,)).fetchone()):
        seen[fact_id], fact_id = (fact_id, row[0], row[1]), row[2]
    return seen.popitem()[1]


def _is_an_old_wording(db: sqlite3.Connection, fact_id: int, text: str, wording: str) -> bool:
    """Whether the line is nearer to what the fact said before the person's edit than to it now."""
    query = f"""SELECT substr(rationale, length('Was: ') + 1) FROM ledger l WHERE fact_id = ?
        AND action = 'edited' AND actor = 'person' AND rationale LIKE 'Was: %' AND {STANDING}"""
    said = _words(wording)
    now = _nearness(said, _words(text))
    return any(_nearness(said, _words(was)) > now for (was,) in db.execute(query, (fact_id,)))


def _words(text: str) -> list[str]:
    return [word.rstrip(".") for word in text.lower().translate(SPACED).split()]


def _nearness(a: list[str], b: list[str]) -> float:
    return (a == b) + len({*a} & {*b}) / (len({*a, *b}) or 1)
