"""What following knows of each file and its lines, and the queries that keep them in step."""

import json
from dataclasses import dataclass
from enum import Enum, auto

from ..model import Authority
from .database import IN_LIST, Store
from .followed import LINES_FACT
from .journal import IMPORT, Action

# In place of a signature: it was deleted, or a session that isn't captured wrote it.
GONE, PRIVATE = "gone", "private"
RULES_FILE = "rules file"  # as a speaker
# Of a receipt: a line of a rules file or of an agent's note gave it.
FROM_A_LINE = f"line IS NOT NULL AND (speaker = '{RULES_FILE}' OR speaker GLOB '*''s memory')"
_HOME = "iif(f.scope = 'project', f.project_id, NULL)"


@dataclass
class KnownFile:
    id: int
    path: str
    project_id: int | None
    kind: str
    agent: str
    heeded: int
    signature: str
    depends_on: str
    problem: str
    imports: list[str]
    credited_to: int
    read_at: float | None


class Where(Enum):
    HERE = auto()
    ELSEWHERE = auto()  # on another branch
    GONE = auto()


@dataclass(frozen=True, eq=False)
class Line:
    """An item that a file held when it was last read, or before."""

    id: int  # 0: only a receipt tells of it
    file_id: int
    fact_id: int
    home: int | None  # its fact's project; None: global
    line: int
    quote: str
    wording: str  # empty if unknown
    context: str
    branch: str  # where it was last seen, if it was committed there
    where: Where


def known_files(store: Store, condition: str = "1", *values: object) -> list[KnownFile]:
    rows = store.execute(f"SELECT * FROM followed_files WHERE {condition} ORDER BY id", values)
    return [KnownFile(**{**row, "imports": json.loads(row["imports"])}) for row in rows]


def files_of(store: Store, project_id: int | None, paths: list[str]) -> list[KnownFile]:
    """Returns a project's files, and those at these paths."""
    return known_files(store, f"project_id IS ? OR path {IN_LIST}", project_id, paths)


def update_file(store: Store, file_id: int, **values: object) -> None:
    assignments = ", ".join(f"{name} = :{name}" for name in values)
    store.execute(f"UPDATE followed_files SET {assignments} WHERE id = {file_id:d}", values)


def mark_private(store: Store, path: str, project_id: int | None, kind: str, agent: str) -> None:
    with store.writing():
        store.execute(
            """INSERT INTO followed_files (path, project_id, kind, agent, signature)
            VALUES (?, ?, ?, ?, ?) ON CONFLICT (path) DO UPDATE SET signature = ?5""",
            (path, project_id, kind, agent, PRIVATE),
        )


def drop_file(store: Store, file_id: int) -> None:
    store.execute("DELETE FROM followed_files WHERE id = ?", (file_id,))


def unknown_sources(store: Store) -> list[tuple[str, int | None]]:
    """Returns the files that only receipts tell of, each with a project of its facts."""
    return store.tuples(
        f"""SELECT source, max({_HOME}) FROM receipts INDEXED BY receipts_from_files
        CROSS JOIN facts f ON f.id = fact_id
        WHERE source NOT IN (SELECT path FROM followed_files) AND {FROM_A_LINE} GROUP BY source"""
    )


def rename_source(store: Store, old: str, new: str) -> None:
    """Points receipts to where their file lies now. Nothing that was said changes."""
    store.execute(f"UPDATE receipts SET source = ? WHERE source = ? AND {FROM_A_LINE}", (new, old))


def move_file(store: Store, file: KnownFile, path: str) -> None:
    """Gives a file its new place. If one is followed there, that takes over its receipts."""
    rename_source(store, file.path, path)
    if store.exists("SELECT 1 FROM followed_files WHERE path = ?", (path,)):
        query = "UPDATE followed_files SET heeded = ? WHERE path = ? AND NOT heeded"
        store.execute(query, (file.heeded, path))
        drop_file(store, file.id)
    else:
        update_file(store, file.id, path=path)
    store.execute("UPDATE followed_files SET signature = '' WHERE path = ?", (path,))


def import_behind(store: Store, path: str) -> int:
    """Returns the import that put a file's lines into memory before it was followed, or 0."""
    query = f"""SELECT coalesce((SELECT c.action_id FROM changes c
            JOIN changes i ON i.table_name = '{IMPORT}' AND i.row_id = c.action_id
            WHERE c.table_name = 'receipts' AND c.row_id = r.id AND c.before IS NULL), -1) AS found
        FROM receipts r JOIN facts f ON f.id = fact_id
        WHERE source = ? AND {FROM_A_LINE} AND NOT f.listed AND (f.curated_at IS NULL
            OR r.id = (SELECT min(id) FROM receipts WHERE fact_id = f.id) AND NOT EXISTS (
                SELECT 1 FROM ledger WHERE fact_id = f.id AND action = 'listed'))
            AND NOT EXISTS (SELECT 1 FROM ledger
                WHERE fact_id = f.id AND action = 'written' AND at = r.at)
        ORDER BY found < 0, found LIMIT 1"""  # -1: `forget` has taken its record
    return store.value(query, (path,)) or 0


def known_lines(store: Store, file: KnownFile) -> list[Line]:
    """Returns a file's lines in their order, with those that only its receipts tell of."""
    ours = f"l.id, fact_id, {_HOME}, line, quote, wording, l.context, branch"
    is_withdrawn = "f.valid_to AND f.status = 'superseded' AND f.superseded_by IS NULL"
    rows = store.tuples(
        f"""SELECT {ours}, 'HERE' FROM file_lines l JOIN facts f ON f.id = fact_id
        WHERE file_id = :file
        UNION ALL SELECT {ours}, iif(elsewhere, 'ELSEWHERE', 'GONE')
        FROM past_lines l JOIN facts f ON f.id = fact_id WHERE file_id = :file
        UNION ALL SELECT 0, fact_id, {_HOME}, max(line), quote, '', '', '',
            iif({is_withdrawn}, 'GONE', 'HERE')
        FROM receipts JOIN facts f ON f.id = fact_id WHERE source = :path AND {FROM_A_LINE}
            AND fact_id NOT IN (
                SELECT fact_id FROM file_lines WHERE file_id = :file
                UNION SELECT {LINES_FACT} FROM file_lines l WHERE file_id = :file
                UNION SELECT fact_id FROM past_lines WHERE file_id = :file)
        GROUP BY fact_id, quote ORDER BY 4, 2 DESC""",
        {"file": file.id, "path": file.path},
    )
    return [Line(row[0], file.id, *row[1:-1], where=Where[row[-1]]) for row in rows]  # type: ignore[misc]


def lines_at_stake(store: Store, file: KnownFile) -> list[Line]:
    """Returns a file's lines, up to the last whose fact could be retired with it."""
    lines = [line for line in known_lines(store, file) if line.where is Where.HERE]
    query = "SELECT 1 FROM facts WHERE id = ? AND status IN ('proposed', 'current')"
    while lines and not (
        store.exists(query, (lines[-1].fact_id,)) and is_the_files_own(store, lines[-1].fact_id)
    ):
        lines.pop()
    return lines


def drop_line(store: Store, line: Line) -> None:
    table = "file_lines" if line.where is Where.HERE else "past_lines"
    store.execute(f"DELETE FROM {table} WHERE id = ? AND fact_id = ?", (line.id, line.fact_id))


def keep_as_past(store: Store, line: Line, elsewhere: bool) -> None:
    names = ("file_id", "fact_id", "line", "quote", "wording", "context", "branch")
    row = {name: getattr(line, name) for name in names}
    store.insert("past_lines", {**row, "last_line": line.line, "elsewhere": elsewhere})


def repoint(store: Store, file_id: int, quote: str, fact_id: int) -> None:
    query = "UPDATE file_lines SET fact_id = ? WHERE file_id = ? AND quote = ?"
    store.execute(query, (fact_id, file_id, quote))


def drop_past_lines(store: Store, fact_id: int) -> None:
    store.execute("DELETE FROM past_lines WHERE fact_id = ? AND NOT elsewhere", (fact_id,))


def holders(store: Store, fact_id: int) -> list[tuple[Where, int, bool]]:
    """Returns each line that says a fact on any branch: where, its id, and if it is heeded."""
    its = """JOIN followed_files f ON f.id = file_id WHERE fact_id IN (SELECT ?1
        UNION SELECT id FROM facts WHERE superseded_by = ?1 AND valid_to IS NULL)"""
    rows = store.tuples(
        f"""SELECT 'HERE', l.id, heeded FROM file_lines l {its}
        UNION ALL SELECT 'ELSEWHERE', l.id, heeded FROM past_lines l {its} AND elsewhere""",
        (fact_id,),
    )
    return [(Where[where], line_id, bool(heeded)) for where, line_id, heeded in rows]


def is_the_files_own(store: Store, fact_id: int) -> bool:
    """Whether followed files gave a fact, and nobody has done more since than an agent's echo."""
    is_followed = f"{FROM_A_LINE} AND source IN (SELECT path FROM followed_files)"
    query = f"""SELECT curated_at IS NULL AND NOT pinned AND min({is_followed}
            OR source = '' AND authority <= {Authority.AGENT:d} AND EXISTS (
                SELECT 1 FROM changes c WHERE table_name = 'receipts' AND row_id = r.id
                    AND action_id > (SELECT min(action_id) FROM ledger WHERE fact_id = f.id)))
            AND max({is_followed})
        FROM facts f JOIN receipts r ON fact_id = f.id WHERE f.id = ?"""
    return bool(store.value(query, (fact_id,)))


def line_receipts(store: Store, fact_id: int) -> list[tuple[int, str, str]]:
    """Returns the id, file and quote of each of a fact's receipts that a line gave."""
    query = f"SELECT id, source, quote FROM receipts WHERE fact_id = ? AND {FROM_A_LINE}"
    return store.tuples(query, (fact_id,))


def move_receipt(store: Store, line: Line, old: str, new: str, number: int) -> None:
    """Points a line's receipt to where the line stands now."""
    store.execute(
        """UPDATE receipts SET source = :new, line = :number WHERE fact_id = :fact
            AND source = :old AND quote = :quote AND (line != :number OR source != :new)""",
        {"fact": line.fact_id, "quote": line.quote, "old": old, "new": new, "number": number},
    )


def note_line_action(action: Action, rests_on: int) -> None:
    if action.has_begun:
        action.store.insert("line_actions", {"action_id": action.id, "rests_on": rests_on})


def depends_on_branches(store: Store, file_id: int) -> bool:
    """Whether a merge could retire one of a file's lines with no edit."""
    query = "SELECT 1 FROM past_lines WHERE file_id = ? AND elsewhere"
    return store.exists(query, (file_id,))


def files_with_loose_lines(store: Store, file_ids: list[int]) -> set[int]:
    """Returns those with a line that only repeated a fact, which has since ceased to cover it."""
    query = f"""SELECT DISTINCT file_id FROM file_lines l CROSS JOIN facts f ON f.id = fact_id
        WHERE file_id {IN_LIST} AND NOT f.listed AND f.superseded_by IS NULL
            AND (f.status IN ('proposed', 'superseded') OR f.scope = 'project' AND EXISTS (
                SELECT 1 FROM followed_files WHERE id = file_id AND project_id != f.project_id))
            AND NOT EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id AND line IS NOT NULL)"""
    return {*store.column(query, (file_ids,))}


def facts_left_behind(store: Store) -> list[int]:
    """Returns the live facts that no line of their file says, such as one that undo revived."""
    return store.column(
        f"""SELECT DISTINCT f.id FROM followed_files file
        CROSS JOIN receipts r ON source = path AND {FROM_A_LINE}
        CROSS JOIN facts f ON f.id = r.fact_id
        WHERE signature NOT IN ('', '{PRIVATE}') AND problem = ''
            AND NOT EXISTS (SELECT 1 FROM file_lines WHERE fact_id = r.fact_id)
            AND f.status IN ('proposed', 'current') AND f.curated_at IS NULL AND NOT f.pinned"""
    )


def read_all_again(store: Store) -> None:
    query = "UPDATE followed_files SET signature = '' WHERE signature NOT IN (?, ?)"
    store.execute(query, (GONE, PRIVATE))


def needs_a_look(store: Store) -> bool:
    """Whether an undo may have put memory out of step with a file."""
    is_unread = store.exists("SELECT 1 FROM followed_files WHERE signature = '' AND read_at")
    return is_unread or bool(facts_left_behind(store))


def was_annotated(store: Store, fact_id: int) -> bool:
    query = "SELECT 1 FROM ledger WHERE fact_id = ? AND action = 'annotated'"
    return store.exists(query, (fact_id,))
