"""Uninstalling takes what is memtui's, and nothing else."""

import os
import subprocess
from dataclasses import replace

import pytest
from installing import installed_hosts

from memtui.core.config.recall import Limits
from memtui.core.errors import RefusedError
from memtui.core.exporters.rules_file import publish
from memtui.core.maintenance.archive import archive, plan_archive
from memtui.core.maintenance.backup import back_up, inspect_backup
from memtui.core.paths import Home
from memtui.core.store.backups import copy_automatically
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import EVERYTHING
from memtui.core.verify.project import analyze_if_changed
from memtui.hooks import spool
from memtui.hooks.agents.hosts import HOSTS
from memtui.hooks.install import uninstall
from memtui.hooks.install.plan import apply, plan_install
from memtui.hooks.spool import take_lock
from support import MEMTUI, memtui, memtui_json, repository


@pytest.fixture
def installed(store, said, home):
    said("We use PostgreSQL for the orders database.")
    (home / ".claude").mkdir()
    (home / ".claude" / "settings.json").write_text("{}")
    apply(plan_install(store.home, list(HOSTS)))
    return store.home


def delete(home, **more):
    departure = uninstall.plan_full_uninstall(home, everywhere=True)
    return uninstall.carry_out_uninstall(replace(departure, delete_data=True, **more))


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def test_published_text_goes_and_the_rest_of_each_file_stays(installed, store, tmp_path):
    folder = repository(tmp_path / "app")
    notes = folder / "AGENTS.md"
    notes.write_text("Ours.\n")
    exclude = folder / ".git" / "info" / "exclude"
    before = exclude.read_bytes()
    publish(store, "shared", str(folder), Limits(), notes)
    local = publish(store, "local", str(folder), Limits())
    assert memtui_json("uninstall", "codex")["published"] == []
    report = memtui_json("uninstall")
    assert {c["path"] for c in report["published"]} == {str(notes), str(local), str(exclude)}
    assert notes.read_text() == "Ours.\n" and exclude.read_bytes() == before
    assert not local.exists() and not installed_hosts(installed)
    assert installed.store.exists()


def test_deleting_leaves_nothing_of_a_used_data_folder(installed, store, hooks, tmp_path):
    checkout = repository(tmp_path / "app")
    assert analyze_if_changed(store, ensure_project(store, str(checkout)).id, checkout)
    archive(store, plan_archive(store, EVERYTHING))
    back_up(store)
    copy_automatically(installed, "version-1")
    store.close()
    for event in ("start", "prompt", "stop"):
        payload = '{"session_id": "s", "cwd": "/home/dev/shop", "prompt": "orders database"}'
        memtui("hook", "claude", event, input=payload)
    spool.add(str(installed.data), "claude", "stop", b"broken")
    delete(installed)
    assert not installed.data.exists(), files_in(installed.data)


def test_deleting_spares_what_is_not_ours(installed, store, tmp_path):
    data, outside = installed.data, back_up(store, tmp_path / "safe")
    (data / "backups").mkdir()
    (data / "backups" / outside.name).symlink_to(outside)
    names = ("notes.md", "vault/fact.md", "backups/tax.db", "archives/a.jsonl.gz", "install/go.sh")
    for name in names:
        (data / name).parent.mkdir(exist_ok=True)
        (data / name).write_text("mine")
    installed.config_file.write_text("")
    store.close()
    assert outside in delete(installed).backups_elsewhere
    assert files_in(data) == {data / name for name in names}
    assert inspect_backup(outside).counts.sessions == 1


def test_a_busy_worker_or_a_bad_backup_stops_it_before_any_change(installed, monkeypatch, home):
    (home / "file").touch()
    for folder in (home / "file", installed.backups):
        with pytest.raises(RefusedError):
            delete(installed, backup_into=folder)
    monkeypatch.setattr(uninstall, "WORKER_WAIT_SECONDS", 0)
    lock = take_lock(str(installed.data))
    with pytest.raises(RefusedError, match="still at work"):
        delete(installed)
    os.close(lock)
    assert installed_hosts(installed) == list(HOSTS) and installed.store.exists()


def test_the_command_deletes_only_with_a_yes(installed, store, home):
    store.close()
    assert "--yes" in memtui("uninstall", "--delete-data", code=1).stderr
    assert "name no agent" in memtui("uninstall", "codex", "--delete-data", "-y", code=1).stderr
    memtui("uninstall", "--delete-data", "--dry-run", "-y")
    assert installed_hosts(installed) == list(HOSTS)
    said = memtui("uninstall", "--delete-data", "--backup", "safe", "--yes").stdout
    assert said.rstrip().endswith("uninstall memtui") and not installed.data.exists()
    assert inspect_backup(home / "safe").counts.sessions == 1


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX terminal")
@pytest.mark.parametrize(("typed", "kept"), [(b"y\n", True), (b"delete\n", False)])
def test_on_a_terminal_the_word_must_be_typed(store, typed, kept):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    command = [*MEMTUI, "uninstall", "--delete-data"]
    subprocess.run(command, stdin=terminal, stdout=terminal, check=True)
    os.close(keyboard), os.close(terminal)
    assert store.home.store.exists() == kept


def test_a_broken_or_missing_store_keeps_no_one_from_leaving():
    home = Home.default()
    uninstall.carry_out_uninstall(uninstall.plan_full_uninstall(home))
    assert not home.data.exists()
    apply(plan_install(home, ["codex"]))
    home.store.write_text("not a database" * 100)
    delete(home)
    assert not home.data.exists() and not installed_hosts(home)


@pytest.mark.parametrize(
    ("python", "command"),
    [
        ("/opt/share/pipx/venvs/memtui/bin/python", "pipx uninstall"),
        ("/opt/share/uv/tools/memtui/bin/python", "uv tool uninstall"),
        ("/opt/venv/bin/python", "/opt/venv/bin/python -m pip uninstall"),
    ],
)
def test_it_names_the_installer_that_brought_it(python, command):
    assert uninstall.package_removal(python) == f"{command} memtui"
