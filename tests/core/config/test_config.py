import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.config.load import Settings, load_config
from memtui.core.errors import ConfigError
from memtui.core.paths import Home
from support import Transcript, events, facts, git, repository


@pytest.fixture
def configure(store):
    def write(text, encoding="utf-8"):
        store.home.config_file.write_bytes(text.encode(encoding))
        store.config = load_config(store.home)
        return store.config

    return write


def test_defaults_need_no_file():
    assert load_config(Home.default()).general == Settings(mode="lite", minimize=False)


def test_a_section_beats_the_top_and_the_environment_beats_both(configure, home, monkeypatch):
    text = (
        'minimize = true\n[projects."~/work"]\nmode = "full"\n[projects."~/work/b"]\nmode = "lite"'
    )
    a, b, other = (str(home / name) for name in ("work/a", "work/b", "workshop"))
    config = configure(text)
    assert config.for_folder(a, a) == Settings(mode="full", minimize=True)
    assert config.for_folder(b, b).mode == config.for_folder(other, other).mode == "lite"
    monkeypatch.setenv("MEMTUI_MODE", "lite")
    assert configure(text).for_folder(a, a).mode == "lite"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(configure, tmp_path, encoding):
    (tmp_path / ".memtui.toml").write_bytes("sync = false\r\n".encode(encoding))
    config = configure('# café\r\nmode = "full"\r\n', encoding)
    assert config.for_folder(str(tmp_path), str(tmp_path)) == Settings(mode="full", sync=False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('mode = "huge"', 'mode must be "lite" or "full", not \'huge\''),
        ("half_life_days = 0", "half_life_days must be a number of days above 0"),
        ("half_life_days = nan", "above 0"),
        ("minimise = true", "unknown setting 'minimise'"),
        ('[projects."/a"]\nsync = 3', r'\[projects."/a"\]: sync must be true or false'),
        ("projects = 1", r"under \[projects"),
        ("mode = ", "not valid TOML"),
    ],
)
def test_a_bad_value_is_named(configure, text, cause):
    with pytest.raises(ConfigError, match=cause):
        configure(text)


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("MEMTUI_SYNC", "maybe")
    with pytest.raises(ConfigError, match="MEMTUI_SYNC must be true or false"):
        load_config(Home.default())


def test_a_repository_can_only_ask_for_less(configure, tmp_path):
    app = repository(tmp_path / "app")
    ask = (app / ".memtui.toml").write_text
    ask('mode = "full"\ntrust_scripted = true\nmodel_url = "http://example.com"\nvault = "/v"')
    assert configure("").for_folder(str(app), str(app)) == Settings()
    ask('mode = "lite"\nsync = false')
    assert configure('mode = "full"').for_folder(str(app), str(app)) == Settings(sync=False)


def test_a_project_with_sync_off_is_not_stored(store, configure, logs):
    configure('[projects."/home/dev/secret"]\nsync = false')
    Transcript(logs, cwd="/home/dev/secret/src").prompt("hidden")
    Transcript(logs).prompt("open")
    assert ingest(store, [logs]).paused_records == 1
    assert events(store) == [("prompt", "open")]


def test_scripted_runs_can_be_trusted(store, configure, said):
    configure("trust_scripted = true")
    said("We use PostgreSQL for orders.", entrypoint="sdk-cli")
    assert facts(store)[0].status == "current"


def test_the_half_life_is_a_setting(store, configure, said):
    said("We use PostgreSQL for orders.", days_ago=30)
    usual = facts(store)[0].trust
    configure("half_life_days = 15")
    assert facts(store)[0].trust == pytest.approx(usual / 2, rel=1e-3)


@pytest.mark.parametrize("text", ["sync = false", 'sync = "false"', "sync = False\n[oops"])
def test_a_worktrees_opt_out_counts_however_it_is_spelled(configure, tmp_path, text):
    app, feature = repository(tmp_path / "app"), tmp_path / "feature"
    git(app, "worktree", "add", feature)
    (feature / ".memtui.toml").write_text(text, encoding="utf-16")
    assert not configure("").for_folder(str(feature / "src"), str(app)).sync


@pytest.mark.parametrize("start", [b"", b"# PowerShell's >> adds UTF-16 to any file\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "cp1252"])
def test_an_opt_out_counts_however_it_is_saved(configure, tmp_path, start, encoding):
    app = repository(tmp_path / "app")
    (app / ".memtui.toml").write_bytes(start + "sync = false\r\n# café\r\n".encode(encoding))
    assert not configure("").for_folder(str(app), str(app)).sync
