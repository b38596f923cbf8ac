"""The rules files and agents' notes that are followed, and the lines that each holds now."""

from collections.abc import Iterable
from dataclasses import dataclass

from .database import IN_LIST, Store
from .view import EVERYTHING, View

RULES, NOTES = "rules", "notes"
LEADS_OUT = "It is a link that leads out of its project, so it isn't read."  # a problem
# Of a row `l` of `file_lines`: its fact, or the one that this was merged into.
LINES_FACT = """coalesce((SELECT superseded_by FROM facts
    WHERE id = l.fact_id AND status = 'superseded' AND valid_to IS NULL), l.fact_id)"""


@dataclass(frozen=True)
class FollowedFile:
    id: int
    path: str
    project_id: int | None  # None: it is for every project, or for several
    kind: str
    agent: str  # whose notes, or whose own folder it lies in
    heeded: bool  # the person imported it
    problem: str
    lines: int


@dataclass(frozen=True)
class FileLine:
    file_id: int
    path: str
    kind: str
    agent: str
    fact_id: int  # if the line's own fact was merged, the one that stands for it
    line: int
    last_line: int
    quote: str


def followed_files(store: Store, view: View = EVERYTHING) -> list[FollowedFile]:
    """Returns the view's files and those of no one project, but for the ones that are gone."""
    rows = store.execute(
        f"""SELECT id, path, project_id, kind, agent, heeded, problem,
            (SELECT count(*) FROM file_lines WHERE file_id = f.id) AS lines
        FROM followed_files f WHERE signature != 'gone' AND (read_at OR signature != 'private')
            AND (project_id IS NULL OR {view.sessions("f")}) ORDER BY path"""
    )
    return [FollowedFile(**{**row, "heeded": bool(row["heeded"])}) for row in rows]


def file_problems(store: Store, view: View) -> dict[str, str]:
    """Returns, by path, why a file's lines may be out of date."""
    query = f"""SELECT path, problem FROM followed_files f WHERE problem != ''
        AND (project_id IS NULL OR {view.sessions("f")}) ORDER BY path"""
    return dict(store.tuples(query))


def lines_in(store: Store, file_id: int) -> list[FileLine]:
    return _lines(store, "l.file_id = ?", file_id)


def lines_of(store: Store, fact_ids: Iterable[int]) -> list[FileLine]:
    """Returns the lines that say these facts, or a wording that was merged into one."""
    condition = f"""l.fact_id IN (SELECT id FROM facts WHERE id {IN_LIST}
        UNION SELECT id FROM facts WHERE superseded_by {IN_LIST} AND valid_to IS NULL)"""
    ids = [*fact_ids]
    return _lines(store, condition, ids, ids)


def _lines(store: Store, condition: str, *values: object) -> list[FileLine]:
    rows = store.execute(
        f"""SELECT file_id, path, kind, agent, {LINES_FACT} AS fact_id, line, last_line, quote
        FROM file_lines l JOIN followed_files f ON f.id = file_id
        WHERE {condition} ORDER BY path, line""",
        values,
    )
    return [FileLine(**row) for row in rows]
