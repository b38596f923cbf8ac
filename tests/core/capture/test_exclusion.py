"""A privacy setting works as it was written, or stops capture and says why."""

import json
import os

import pytest

from codebases import write
from memtui.core.capture.ingest import ingest
from memtui.core.codemap import queries
from memtui.core.config.load import load_config
from memtui.core.errors import ConfigError, RefusedError
from memtui.core.llm.queue import waiting
from memtui.core.repo.folder_patterns import covers
from support import Transcript, events, git, memtui, repository, stored_bytes

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and paths")


@pytest.fixture
def configure(store):
    def save(text):
        store.home.config_file.write_text(text, "utf-8")
        store.config = load_config(store.home)
        return store.config

    return save


def captured(store, logs, *folders):
    """The folders whose sessions are stored."""
    for folder in folders:
        Transcript(logs, cwd=str(folder)).prompt(f"in {folder}")
    ingest(store, [logs])
    return [folder for folder in folders if ("prompt", f"in {folder}") in events(store)]


SPELLINGS = [
    *("~/clients/*", "~/clients/*/", "~/clients/**", "~/clients/**/*", "~/*/acme", "~/**/acme"),
    *("**/acme", "**/clients/**", "~/clients/ac?e", "~/clients/[a-c]*", "~/clients/{bolt,acme}"),
    *("~/clients/", "~//clients/./", "~/work/../clients", " ~/clients ", "~/Clients/ACME"),
    *("$HOME/clients", "${HOME}/clients/*", "%USERPROFILE%\\clients", "~\\clients\\*"),
]


@pytest.mark.parametrize("name", SPELLINGS)
@pytest.mark.parametrize("form", ["exclude = [{}]", "exclude = {}", "[projects.{}]\nsync = false"])
def test_every_way_to_name_a_folder_works(store, configure, logs, home, name, form):
    configure(form.format(json.dumps(name)))
    inside = home / "clients/acme", home / "clients/acme/src/.deep"
    outside = [home / "clients-old/acmes", home / "work/shop"]
    assert captured(store, logs, *inside, *outside) == outside


@pytest.mark.parametrize("between", [os.pathsep, ",", ", ", "; ", " ", "\n"])
def test_several_folders_in_one_string(configure, home, monkeypatch, between):
    text, both = f"~/a b{between}~/c{between}", (str(home / "a b"), str(home / "c"))
    assert configure(f"exclude = {json.dumps(text)}").general.exclude == both
    assert configure(f"exclude = [{json.dumps(text)}]").general.exclude == both
    monkeypatch.setenv("MEMTUI_EXCLUDE", text)
    assert configure("").general.exclude == both


@pytest.mark.parametrize(
    ("pattern", "folder", "is_covered"),
    [
        (r"C:\Users\Me\clients\*", "c:/users/me/Clients/acme", True),
        (r"C:\Users\Me\clients", r"\\?\C:\Users\Me\clients\acme", True),
        (r"C:\Users\Me\clients", "/mnt/c/Users/Me/clients/acme", True),
        (r"C:\Users\Me\clients", r"D:\Users\Me\clients", False),
        ("/w/caf\u00e9", "/w/cafe\u0301/src", True),
        ("/w/[id]", "/w/[id]/src", True),
        ("/w/*/secret", "/w/a/b/secret", False),
        ("/w/*", "/w", False),
    ],
)
def test_names_as_each_system_writes_them(pattern, folder, is_covered):
    assert covers([pattern], folder) == is_covered


@posix
@pytest.mark.parametrize("name", ["~/clients", "~/clients/*", "~/clients/**", "~/clients/acme"])
def test_a_linked_folder_is_excluded_by_both_its_names(store, configure, logs, home, name):
    real, other = home / "disk/a", home / "disk/b"
    for folder in (real, other, home / "clients"):
        folder.mkdir(parents=True)
    (home / "clients/acme").symlink_to(real)
    (home / "clients/up").symlink_to(home)
    configure(f'exclude = ["{name}"]')
    assert captured(store, logs, home / "clients/acme", real / "src", other) == [other]


def test_a_worktree_elsewhere_is_excluded_with_its_repository(store, configure, logs, home):
    (home / "clients").mkdir()
    git(repository(home / "clients/acme"), "worktree", "add", home / "fix")
    configure('exclude = ["~/clients/*"]')
    assert captured(store, logs, home / "fix") == []


def test_the_variable_adds_to_the_list(store, configure, logs, home, monkeypatch):
    monkeypatch.setenv("MEMTUI_EXCLUDE", "~/b*")
    configure('exclude = ["~/a"]')
    assert captured(store, logs, home / "a", home / "bb", home / "c") == [home / "c"]


def test_the_nearest_section_wins_and_none_is_dropped(configure, home):
    config = configure(
        '[projects."~/w/a"]\nsync = true\n[projects."~/w/**"]\nsync = false\n'
        '[projects."~/w/*"]\nsync = false\n[projects."~/w/a/"]\nmode = "full"'
    )
    a, b = (config.for_folder(str(home / name), str(home / name)) for name in ("w/a/x", "w/b"))
    assert (a.sync, a.mode, b.sync) == (True, "full", False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('exclude = ["clients"]', "full path"),
        ('exclude = ["./clients/*"]', "full path"),
        ('exclude = ["~/a", "!~/a/b"]', "full path"),
        (f'exclude = "~/a{os.pathsep}b"', "full path"),
        pytest.param('exclude = ["~clients/acme"]', "full path", marks=posix),
        ('exclude = ["$CLIENTS/acme"]', "CLIENTS isn't"),
        ('exclude = ["~/${CLIENT}"]', "CLIENT isn't"),
        (r'exclude = ["C:\temp\new"]', "single quotes"),
        ('exclude = ["~/notes.txt"]', "folders, not files"),
        ('exclude = ["**/.env"]', "folders, not files"),
        ("exclude = true", "a list of folders"),
        ('excludes = ["~/a"]', "unknown setting 'excludes'"),
        ('[project."~/a"]\nsync = false', "unknown setting 'project'"),
        ("[projects.acme]\nsync = false", "full path"),
        ('[projects."~/a"]\nexclude = ["~/a/b"]', "Move it above"),
        ('[keys]\npalette = ":"\nexclude = ["~/a"]', "Move it above"),
        ('[keys]\nsync = "false"', "Move it above"),
        ("[model]\nsync = false", "Move it above"),
    ],
)
def test_a_setting_that_could_not_work_is_refused(configure, home, text, cause):
    (home / "notes.txt").touch()
    with pytest.raises(ConfigError, match=cause):
        configure(text)


@posix
def test_a_config_whose_link_is_broken_is_not_taken_for_none(store):
    store.home.config_file.symlink_to("dotfiles/memtui.toml")
    with pytest.raises(ConfigError, match="missing"):
        load_config(store.home)


def test_nothing_is_captured_until_a_broken_config_is_mended(store, hooks, logs, home):
    store.home.config_file.write_text('exclude = ["~/clients/*"')
    secret = Transcript(logs, cwd=str(home / "clients/acme")).prompt("the merger")
    hooks.fire("stop", secret)
    hooks.wait_for_worker(empty_spool=False)
    memtui("ingest", logs, code=1)
    assert events(store) == []
    store.home.config_file.write_text('exclude = ["~/clients/*"]')
    hooks.fire("stop", Transcript(logs).prompt("open"))
    hooks.wait_for_worker()
    assert events(store) == [("prompt", "open")] and b"merger" not in stored_bytes(store)


@pytest.mark.parametrize(
    ("place", "text"),
    [
        ("w", "sync = false"),
        ("w/app/legal", '"sync": "off"'),
        ("w/app", 'exclude = [\n  "docs",  # or "src"\n  "legal/",\n]'),
        ("w/app", "exclude = '/leg*'"),
        ("w", 'exclude = ["**/legal"]'),
    ],
)
def test_a_file_in_or_above_a_folder_keeps_it_out(store, logs, home, place, text):
    (home / "w").mkdir()
    app = repository(home / "w/app")
    write(home, {f"{place}/.memtui.toml": text})
    rest = [] if text == "sync = false" else [app / "src"]
    assert captured(store, logs, app / "legal/2026", app / "src") == rest


def test_the_models_list_takes_patterns(store, configure, logs, home):
    config = configure('[model]\nvia = "claude"\nexclude = ["~/clients/*"]')
    assert len(captured(store, logs, home / "clients/acme", home / "shop")) == 2
    (session,) = waiting(store, config.model)
    folders = store.tuples("SELECT folder FROM sessions WHERE id = ?", (session.session_id,))
    assert folders == [(str(home / "shop"),)]


def test_the_code_map_leaves_excluded_folders_out(store, configure, home):
    app = repository(home / "app")
    write(app, {f"{name}/m.py": f"def {name}(): ..." for name in ("shop", "legal", "pay")})

    def names():
        with queries.current_map(store, str(app)) as db:
            return sorted(name for (name,) in db.execute("SELECT name FROM definitions"))

    queries.index(store, str(app))
    assert names() == ["legal", "pay", "shop"]
    configure('exclude = ["~/*/legal"]')
    write(app, {"pay/.memtui.toml": "sync = false"})
    assert names() == ["shop"]
    configure('exclude = ["~/a*"]')
    for use in (names, lambda: queries.index(store, str(app))):
        with pytest.raises(RefusedError, match="is excluded"):
            use()
    assert queries.drop(store, str(app))
