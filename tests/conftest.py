# ruff: noqa: E402
import gc
import os
import shutil
import sys

sys.dont_write_bytecode = False  # or each process compiles all that it imports again

import pytest
from hypothesis import HealthCheck, settings

from hooking import Hooks
from local_models import (
    REAL_CACHE,
    Hub,
    lay_out_stand_ins,
    pin_stand_ins,
    pin_stand_ins_in_children,
)
from memtui.core.capture.ingest import ingest
from memtui.core.paths import Home
from memtui.core.semantic import files as model_files
from memtui.core.store.migrations import MIGRATIONS
from memtui.core.store.open import open_store
from memtui.core.store.projects import ensure_project
from support import SHOP, Transcript

KEPT_VARIABLES = {"PATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR"}


def pytest_addoption(parser):
    parser.addoption(
        "--long", action="store_true", help="run the fault and property tests at length"
    )
    parser.addoption("--seed", type=int, default=1, help="for the fault tests' random choices")
    parser.addoption("--require-models", action="store_true", help="fail without the real models")


def pytest_configure(config):
    is_long = config.getoption("--long")
    settings.register_profile(
        "memtui",
        max_examples=300 if is_long else 25,
        derandomize=not is_long,  # a commit passes or fails on its own; `--long` explores
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("memtui")
    config.addinivalue_line("markers", "real_models: it uses the fixture of that name")


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if "real_models" in getattr(item, "fixturenames", ()):
            item.add_marker("real_models")


def pytest_collection():
    gc.set_threshold(100_000)  # the default, 700, spends a tenth of the run on looking for garbage


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than the cores, since the hooks' tests mostly wait for the worker."""
    return min((os.cpu_count() or 1) + 2, 8)


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.stats.get("passed", [])
    counts = [text for report in reports for key, text in report.user_properties if key == "faults"]
    if counts:
        terminalreporter.section("faults survived")
        terminalreporter.line("\n".join(sorted(counts)))


@pytest.fixture
def long(request):
    return request.config.getoption("--long")


@pytest.fixture
def seed(request):
    return request.config.getoption("--seed")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A throwaway home and a cleared environment, so no test can reach real history."""
    for name in list(os.environ):
        if name not in KEPT_VARIABLES and not name.startswith(("PYTEST", "TEXTUAL_SNAPSHOT")):
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("MEMTUI_HOME", str(tmp_path / "memtui"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("HF_ENDPOINT", "no-address")  # or random keys could start a real download
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def real_models(home, monkeypatch, request):
    """Gives the test's stores the real models, or skips it. Returns the judge's folder."""
    if REAL_CACHE:
        monkeypatch.setenv(model_files.CACHE_VARIABLE, REAL_CACHE)
    if folder := model_files.judge_folder(Home.default()):
        return folder
    end = pytest.fail if request.config.getoption("--require-models") else pytest.skip
    return end("it needs the semantic extra, and the models in MEMTUI_MODEL_CACHE")


@pytest.fixture
def stand_in_models(home, tmp_path, monkeypatch):
    """Makes both models seem to be in a cache, for a test that mocks what loads them."""
    cache = lay_out_stand_ins(tmp_path / "model-cache", monkeypatch)
    monkeypatch.setenv(model_files.CACHE_VARIABLE, str(cache))
    return cache


@pytest.fixture
def hub(home, tmp_path, monkeypatch):
    """A model hub on this machine, with stand-ins that this process and its children expect."""
    pin_stand_ins(monkeypatch)
    pin_stand_ins_in_children(tmp_path, monkeypatch)
    with Hub() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.address)
        yield server


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """A data folder with a new store, which is quicker to copy than to make."""
    made = Home.at(tmp_path_factory.mktemp("empty") / "memtui")
    with open_store(made):
        return made.data


@pytest.fixture
def store(home, empty_store):
    if not Home.default().store.exists():
        shutil.copytree(empty_store, Home.default().data, dirs_exist_ok=True)
    with open_store(Home.default()) as opened:
        yield opened


@pytest.fixture
def logs(tmp_path):
    folder = tmp_path / "logs"
    folder.mkdir()
    return folder


@pytest.fixture
def shop(store):
    """The id of the project that transcripts belong to by default."""
    return ensure_project(store, SHOP).id


@pytest.fixture
def said(store, logs):
    """Captures prompts as one new session."""

    def capture(*prompts, **options):
        transcript = Transcript(logs, **options)
        for prompt in prompts:
            transcript.prompt(prompt).reply("OK.")
        ingest(store, [transcript.path])
        return transcript

    return capture


@pytest.fixture
def hooks(home):
    fired = Hooks(Home.default())
    yield fired
    if fired.home.data.is_dir():
        fired.wait_for_worker(empty_spool=False)


@pytest.fixture
def newer_version():
    """Adds a migration. Run twice, it fails; run by half, it leaves events unmarked."""

    def mark_events(db):
        db.execute("ALTER TABLE events ADD COLUMN marked INTEGER NOT NULL DEFAULT 0")
        for (event_id,) in db.execute("SELECT id FROM events").fetchall():
            db.execute("UPDATE events SET marked = marked + 1 WHERE id = ?", (event_id,))

    MIGRATIONS.append(mark_events)
    yield
    MIGRATIONS.remove(mark_events)
