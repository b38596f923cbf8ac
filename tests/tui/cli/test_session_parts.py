"""A session that worked in two projects is still one session to the commands."""

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.store.sessions import find_session, list_sessions, named_sessions, short_id
from memtui.core.store.view import EVERYTHING
from support import Transcript, memtui, memtui_json, repository


@pytest.fixture
def parts(store, logs, tmp_path):
    app, blog = (repository(tmp_path / name) for name in ("app", "blog"))
    log = Transcript(logs, cwd=app).prompt("Fix the cart").prompt("Fix the feed", cwd=str(blog))
    ingest(store, [log.path])
    return list_sessions(store, EVERYTHING)[::-1]


def test_each_part_has_a_short_id(store, parts):
    names = [short_id(store, part.native_id) for part in parts]
    assert [len(name) for name in names] == [8, 16]
    assert [find_session(store, name) for name in names] == parts
    assert [named_sessions(store, name) for name in names] == [parts, parts[1:]]


def test_each_part_names_the_other(store, parts):
    for part, other in (parts, parts[::-1]):
        shown = " ".join(memtui("show", part.native_id).stdout.split())
        assert f"`memtui show {short_id(store, other.native_id)}`" in shown


def test_a_part_resumes_where_the_session_began(parts):
    way = memtui_json("resume", parts[1].native_id)
    assert (way["folder"], way["command"][-1]) == (parts[0].project_path, parts[0].native_id)


def test_a_name_that_is_no_path_is_no_move(store, logs):
    ingest(store, [Transcript(logs).prompt("Fix it").prompt("Again", cwd="[removed]").path])
    assert len(store.tuples("SELECT 1 FROM sessions")) == 1


def test_the_agents_id_archives_and_restores_every_part(store, parts):
    def archived():
        return [part.archived for part in list_sessions(store, EVERYTHING)[::-1]]

    memtui("archive", "--session", parts[0].native_id[:8])
    assert archived() == [True, True]
    memtui("restore", parts[0].native_id[:8])
    assert archived() == [False, False]
    memtui("archive", "--session", parts[1].native_id)
    assert archived() == [False, True]
    memtui("restore", parts[0].native_id)
    assert archived() == [False, False]
