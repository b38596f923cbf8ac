"""The declarations match the schema, and a new table needs nothing but one of them."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

import other_stores
from memtui.core import clock
from memtui.core.curate.projects import merge_projects
from memtui.core.curate.undo import undo
from memtui.core.errors import UnreadableError
from memtui.core.exporters.json_export import export_json
from memtui.core.exporters.json_format import fields_of
from memtui.core.history.snapshot import PastStore
from memtui.core.maintenance import forget
from memtui.core.maintenance.backup import back_up, inspect_backup, restore_backup
from memtui.core.maintenance.erasure import Target, What
from memtui.core.paths import Home
from memtui.core.store.journal import Action
from memtui.core.store.migrations import MIGRATIONS
from memtui.core.store.open import open_store
from memtui.core.store.projects import find_project
from memtui.core.store.tables import (
    CREATED,
    FACT,
    ID,
    LATER,
    NAME,
    PROJECT,
    SESSION,
    TABLES,
    TEXT,
    TEXT_LIST,
    Export,
    Forget,
    History,
    Restore,
    Table,
)
from memtui.core.store.view import EVERYTHING, View
from support import API_KEY, ROOT, SHOP, fact_about, stored_bytes

BLOG = "/home/dev/blog"
SQLITES_OWN = ("event_index_", "fact_index_", "listed_index_", "sqlite_")
SCHEMA = """CREATE TABLE notes (
    id INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE, project_id INTEGER REFERENCES projects,
    session_id INTEGER, fact_id INTEGER, text TEXT NOT NULL, tags TEXT NOT NULL DEFAULT '[]',
    at REAL NOT NULL, read_at REAL)"""
NOTES = Table(
    "notes",
    {
        "id": ID,
        "uid": NAME,
        "project_id": PROJECT.optional(),
        "session_id": SESSION.optional(),
        "fact_id": FACT.optional(),
        "text": TEXT,
        "tags": TEXT_LIST,
        "at": CREATED,
        "read_at": LATER,
    },
    forget=Forget.BLANK,
    export=Export.ROWS,
    restore=Restore.ADD,
    history=History.DATED,
)


def undeclared(store):
    """What the schema has and the declarations don't, and the other way round."""
    names = store.column("SELECT name FROM sqlite_master WHERE type = 'table'")
    actual = {
        f"{table}.{column}"
        for table in names
        if not table.startswith(SQLITES_OWN)
        for column in store.column("SELECT name FROM pragma_table_info(?)", (table,))
    }
    return actual ^ {f"{table.name}.{name}" for table in TABLES for name in table.stored}


def test_every_table_and_column_is_declared(store):
    assert not undeclared(store)


@pytest.mark.parametrize(
    ("change", "missed"),
    [
        ("CREATE TABLE notes (text TEXT)", {"notes.text"}),
        ("DROP TABLE claims", {"claims.uid", "claims.session_id"}),
        ("ALTER TABLE facts ADD COLUMN owner_id INTEGER", {"facts.owner_id"}),
        ("ALTER TABLE summaries RENAME goal TO aim", {"summaries.goal", "summaries.aim"}),
    ],
)
def test_a_change_to_the_schema_is_noticed(store, change, missed):
    store.db.execute(change)
    assert undeclared(store) == missed


def test_references_are_declared_and_lead_upwards(store):
    kinds, seen = {"projects": PROJECT, "sessions": SESSION, "facts": FACT}, set()
    for table in TABLES:
        seen.add(table.name)
        query = """SELECT "from", "table" FROM pragma_foreign_key_list(?)"""
        for name, target in store.tuples(query, (table.name,)):
            assert target in seen, table.name
            assert target not in kinds or name in table.names_of(kinds[target]), table.name


def test_a_merge_can_tell_the_rows_that_it_moved(store):
    for table in TABLES:
        if table.name != "project_marks" and table.names_of(PROJECT):
            assert table.names_of(PROJECT) == ["project_id"], table.name
            assert len(store.primary_key(table.name)) == 1, table.name


def test_rows_that_go_to_another_store_have_a_unique_key(store):
    """Or a second import or restore would add them again."""
    for table in TABLES:
        if table.export is Export.ROWS or table.restore in (Restore.ADD, Restore.REPLACE):
            query = 'SELECT 1 FROM pragma_index_list(?) WHERE "unique"'
            assert store.exists(query, (table.name,)), table.name


def test_no_text_is_out_of_forgets_reach():
    assert not [table.name for table in TABLES if table.forget is Forget.KEEP and table.text]


@pytest.mark.parametrize(
    ("operation", "own", "files"),
    [
        ("forget", Forget.OWN, "maintenance/erase_*.py"),
        ("export", Export.NESTED, "exporters/json_export.py"),
        ("history", History.REPLAYED, "history/replay.py"),
        ("history", History.OWN, "history/snapshot.py"),
    ],
)
def test_code_of_its_own_exists_where_it_is_declared(operation, own, files):
    code = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "core").glob(files))
    declared = [table.name for table in TABLES if getattr(table, operation) is own]
    assert declared and not [name for name in declared if name not in code]


def test_every_exported_field_is_in_the_manual():
    page = (ROOT / "docs" / "reference" / "formats.md").read_text(encoding="utf-8")
    exported = (table for table in TABLES if table.export is not Export.NEVER)
    names = {name for table in exported for name in fields_of(table)}
    assert names and not [name for name in names if f"`{name}`" not in page]


class TestANewTable:
    @pytest.fixture
    def store(self, home, request):
        """With a migration and one declaration more. A test may change the declaration."""
        MIGRATIONS.append(lambda db: db.execute(SCHEMA))
        TABLES.append(replace(NOTES, **getattr(request, "param", {})))
        try:
            with open_store(Home.default()) as opened:
                yield opened
        finally:
            MIGRATIONS.pop()
            TABLES.pop()

    @pytest.fixture
    def other(self, store, tmp_path):
        with open_store(Home.at(tmp_path / "other")) as opened:
            yield opened

    @pytest.fixture(autouse=True)
    def noted(self, store, said):
        """A note for a project, a session and a fact of the shop and of the blog, and one more."""
        for name, folder, rule in (("shop", SHOP, "We use Redis"), ("blog", BLOG, "We use Hugo")):
            session = said(rule, cwd=folder, days_ago=9, session=f"{name}-talk").id
            query = "SELECT id FROM sessions WHERE native_id = ?"
            note(store, f"{name} project", project_id=find_project(store, folder).id)
            note(store, f"{name} session", session_id=store.value(query, (session,)))
            note(store, f"{name} fact", fact_id=fact_about(store, rule).id)
        note(store, "loose", text="Ask Zorblax first", tags='["zorblax", "people"]')

    def test_matches_the_schema(self, store):
        assert not undeclared(store)

    def test_forgetting_text_blanks_it(self, store):
        back_up(store)
        forget.forget(store, forget.text_target("zorblax"))
        assert store.tuples("SELECT text, tags FROM notes WHERE uid = 'loose'") == [
            ("Ask [forgotten] first", '["[forgotten]", "people"]')
        ]
        assert b"zorblax" not in stored_bytes(store).lower()

    def test_forgetting_secrets_redacts_it(self, store):
        note(store, "key", text=f"Use {API_KEY}")
        forget.forget(store, Target(What.SECRETS))
        assert "key" in notes(store) and API_KEY.encode() not in stored_bytes(store)

    @pytest.mark.parametrize("store", [{"forget": Forget.DELETE}], indirect=True)
    def test_forgetting_text_can_delete_the_row(self, store):
        assert forgotten(store, forget.text_target("zorblax")) == {"loose"}

    def test_forgetting_a_fact(self, store):
        assert forgotten(store, forget.fact_target(fact_about(store, "Redis"))) == {"shop fact"}

    def test_forgetting_a_session(self, store):
        gone = forgotten(store, Target(What.SESSION, "shop-talk"))
        assert gone == {"shop session", "shop fact"}

    def test_forgetting_a_project(self, store):
        gone = forgotten(store, forget.project_target(store, find_project(store, BLOG)))
        assert gone == {"blog project", "blog session", "blog fact"}

    def test_forgetting_reaches_its_undo_data(self, store):
        row = {"text": "A quokka", "at": clock.now(), "fact_id": fact_about(store, "Hugo").id}
        with store.writing():
            action = Action(store)
            action.remove("notes", action.add("notes", row))
            action.change("notes", store.value("SELECT id FROM notes WHERE uid = 'loose'"), text="")
        forget.forget(store, forget.fact_target(fact_about(store, "Hugo")))
        forget.forget(store, forget.text_target("zorblax"))
        assert not [w for w in (b"quokka", b"zorblax") if w in stored_bytes(store).lower()]

    def test_export_then_import(self, store, other, tmp_path):
        other.insert("projects", {"uid": "0", "path": "/so/ids/differ", "is_repository": False})
        for _ in range(2):
            transfer(store, other, tmp_path)
            assert len(notes(other)) == 7 and notes(other) == notes(store)

    def test_an_export_of_one_project(self, store, other, tmp_path):
        transfer(store, other, tmp_path, View(find_project(store, BLOG).id))
        assert {*notes(other)} == {"blog project", "blog session", "blog fact", "loose"}

    def test_an_import_brings_nothing_forgotten_back(self, store, tmp_path):
        export_json(store, path := tmp_path / "memory.json")
        store.db.execute("DELETE FROM notes")
        forget.forget(store, forget.text_target("zorblax"))
        forget.forget(store, forget.project_target(store, find_project(store, BLOG)))
        other_stores.bring(store, path, is_mine=True)
        assert {*notes(store)} == {"shop project", "shop session", "shop fact", "loose"}
        assert b"zorblax" not in stored_bytes(store).lower()

    def test_a_damaged_export_is_refused(self, store, other, tmp_path):
        export_json(store, path := tmp_path / "memory.json")
        document = json.loads(path.read_bytes())
        document["notes"][0]["fact"] = "nobody"
        path.write_text(json.dumps(document))
        with pytest.raises(UnreadableError, match="refers to a fact nobody"):
            other_stores.bring(other, path, is_mine=True)

    @pytest.mark.parametrize(
        ("store", "added", "text"),
        [
            ({"restore": Restore.ROLL_BACK}, set(), "Ask Zorblax first"),
            ({"restore": Restore.ADD}, {"later"}, "Ask Zorblax first"),
            ({"restore": Restore.REPLACE}, {"later"}, "Ask nobody"),
        ],
        indirect=["store"],
    )
    def test_restoring_a_backup(self, store, said, added, text):
        backup, before = back_up(store), notes(store)
        said("We use Zig")
        note(store, "later", fact_id=fact_about(store, "Hugo").id)
        note(store, "of a fact that the backup lacks", fact_id=fact_about(store, "Zig").id)
        store.db.execute("UPDATE notes SET text = 'Ask nobody' WHERE uid = 'loose'")
        restore_backup(store.home, inspect_backup(backup))
        assert notes(store).keys() == before.keys() | added
        assert notes(store)["loose"][0] == text

    def test_merging_projects_and_undoing_it(self, store):
        before = notes(store)
        merge_projects(store, find_project(store, BLOG), find_project(store, SHOP))
        assert SHOP in notes(store)["blog project"]
        undo(store)
        assert notes(store) == before

    def test_history(self, store):
        now = clock.now()
        note(store, "old", at=now - 5 * clock.DAY, read_at=now - 3 * clock.DAY)
        for days_ago, shown in ((6, []), (4, [("old", False)]), (2, [("old", True)])):
            with closing(PastStore(store, now - days_ago * clock.DAY)) as past:
                assert past.tuples("SELECT uid, read_at NOTNULL FROM notes") == shown


def note(store, uid, **values):
    store.insert("notes", {"uid": uid, "text": "A note", "at": int(clock.now()) - 60, **values})


def notes(store):
    """By uid, with what they refer to in words that two stores share."""
    rows = store.tuples(
        """SELECT uid, text, tags, at, (SELECT path FROM projects WHERE id = n.project_id),
            (SELECT native_id FROM sessions WHERE id = n.session_id),
            (SELECT text FROM facts WHERE id = n.fact_id) FROM notes n"""
    )
    return {uid: values for uid, *values in rows}


def forgotten(store, target):
    before = notes(store)
    forget.forget(store, target)
    return before.keys() - notes(store).keys()


def transfer(store, other, folder, view=EVERYTHING):
    export_json(store, folder / "memory.json", view)
    other_stores.bring(other, folder / "memory.json", is_mine=True)
