"""What a vault holds, and how it follows memory."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import yaml

from memtui.core import clock
from memtui.core.capture.ingest import ingest
from memtui.core.config.edit import keep_vault
from memtui.core.config.load import load_config
from memtui.core.curate.conflicts import dispute, keep
from memtui.core.curate.facts import edit, pin, reject
from memtui.core.curate.remember import remember
from memtui.core.demo import demo_home
from memtui.core.errors import ConfigError, RefusedError
from memtui.core.exporters.vault import session_pages as raw_logs
from memtui.core.exporters.vault.sync import refresh_vault, write_vault
from memtui.core.lint import lint
from memtui.core.maintenance.archive import archive, plan_archive
from memtui.core.maintenance.backup import back_up, inspect_backup, restore_backup
from memtui.core.maintenance.forget import project_target
from memtui.core.model import Kind
from memtui.core.paths import Home
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.facts import get_fact
from memtui.core.store.open import open_store
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import EVERYTHING
from memtui.hooks.install.uninstall import carry_out_uninstall, plan_full_uninstall
from memtui.tui.cli import main
from support import SHOP, Transcript, repository
from vaults import Vault


@pytest.fixture
def vault(store, tmp_path):
    return Vault(store, tmp_path / "vault")


def configure(vault, **settings):
    vault.write(**settings)
    keep_vault(vault.store.home, vault.settings)
    vault.store.config = load_config(vault.store.home)


def test_the_demo_has_every_kind_of_page_and_each_can_be_reached(tmp_path):
    with demo_home() as home, open_store(home) as store:
        vault = Vault(store, tmp_path / "vault")
        vault.write(raw_logs=True)
        kinds = {vault.properties(page)["type"] for page in vault.pages()}
        assert kinds == {
            *("fact", "decision", "contradiction", "session", "topic"),
            *("synthesis", "profile", "index", "log"),
        }
        assert not vault.broken_links()
        everything = "".join(map(vault.text, vault.pages()))
        assert all(f"[[{page.removesuffix('.md')}|" in everything for page in vault.pages())
        known = {name for page in vault.pages() for name in vault.properties(page)}
        for view in ("Timeline", "Decisions", "Contradictions", "Unconfirmed"):
            columns = yaml.safe_load(vault.text(f"Views/{view}.base"))["views"][0]["order"][1:]
            assert {name.removeprefix("note.") for name in columns} <= {*known, "superseded_by"}
        vault.write(per_project=True)
        assert vault.pages("shop-api/Sessions/*") and not (vault.root / "Sessions").exists()
        assert not vault.broken_links() and not lint(store)


def test_a_decision_tells_why_and_a_conflict_shows_until_it_is_settled(store, shop, vault):
    remember(
        store,
        "Queue in Redis",
        shop,
        kind=Kind.DECISION,
        rationale="it is there",
        alternatives=["SQS"],
    )
    red, blue = (remember(store, text, shop) for text in ("Paint it red", "Blue suits the logo"))
    dispute(store, red, blue, "the colour")
    vault.write()
    decision = vault.properties("Decisions/Queue in Redis.md")
    assert (decision["reason"], decision["instead_of"]) == ("it is there", ["SQS"])
    assert "[!warning] Disputed" in vault.text("Facts/Paint it red.md")
    assert f"--keep {blue.id}" in vault.text("Contradictions/The colour.md")
    keep(store, *list_conflicts(store, EVERYTHING), blue.id)
    vault.write()
    assert vault.properties("Facts/Paint it red.md")["status"] == "superseded"
    assert not vault.pages("Contradictions/*") and not vault.broken_links()


def test_only_what_changed_is_rewritten(store, shop, vault, said, monkeypatch):
    said("hello")
    fact = remember(store, "Paint it red", shop)
    configure(vault, raw_logs=True)
    before = vault.stamps()
    tomorrow = clock.now() + clock.DAY
    monkeypatch.setattr(clock, "now", lambda: tomorrow)
    assert refresh_vault(store) == [] and not vault.write().updated
    assert vault.stamps() == before
    pin(store, [fact], True)
    refresh_vault(store)
    changed = {path.name for path, stamp in vault.stamps().items() if stamp != before[path]}
    assert changed == {"Paint it red.md", "pages.db"}


def test_a_page_follows_its_fact(store, shop, vault):
    fact = remember(store, "Paint it red", shop)
    vault.write()
    edit(store, fact, "Paint it green")
    vault.write()
    assert vault.pages("Facts/*") == ["Facts/Paint it green.md"]
    reject(store, [get_fact(store, fact.id)])
    vault.write()
    assert not vault.pages("Facts/*") and not vault.broken_links()


def test_links_are_spelt_from_the_top_of_the_persons_vault(store, shop, tmp_path):
    (tmp_path / "notes" / ".obsidian").mkdir(parents=True)
    remember(store, "Paint it red", shop)
    vault = Vault(store, tmp_path / "notes" / "AI memory")
    vault.write(subfolders={SHOP: "Work/Shop"})
    assert "[[AI memory/Work/Shop/Facts/Paint it red|" in vault.text("Work/Shop/shop.md")
    assert not vault.broken_links(tmp_path / "notes") and not lint(store)


def test_logs_split_between_exchanges_and_outlive_archiving(store, vault, logs, monkeypatch):
    monkeypatch.setattr(raw_logs, "PART_BYTES", 6000)
    transcript = Transcript(logs, days_ago=3)
    transcript.at = clock.parse_date("3d") + 3600
    for number in range(8):
        transcript.prompt(f"question {number}?").reply(f"answer {number} " + "and so on " * 150)
    transcript.at += clock.DAY
    ingest(store, [transcript.prompt("the day after?").path])
    configure(vault, raw_logs=True)
    *parts, next_day = pages = vault.pages("Logs/*")
    assert len(parts) == 4 and "the day after" in vault.text(next_day)
    for text in map(vault.text, parts):
        assert (
            len(text.encode()) <= 6000 and text.count("> question") == text.count("> answer") == 2
        )
    archive(store, plan_archive(store, EVERYTHING, clock.now(), None))
    assert not vault.write().updated and not vault.broken_links()
    shutil.rmtree(store.home.archives)
    assert "archive" in vault.write().problems[0]
    assert vault.pages("Logs/*") == pages and "the day after" in vault.text(next_day)
    vault.write(raw_logs=False)
    assert not vault.pages("Logs/*") and not vault.broken_links()


def test_the_worker_keeps_it_current_and_uninstall_leaves_it(store, hooks, logs, vault):
    configure(vault, raw_logs=True)
    hooks.fire("stop", Transcript(logs).prompt("Why is checkout slow?").reply("An index."))
    hooks.wait_for_worker()
    assert vault.pages("Sessions/*") and vault.holds("An index.")
    before = vault.stamps()
    store.close()
    carry_out_uninstall(replace(plan_full_uninstall(store.home), delete_data=True))
    assert not store.home.store.exists() and vault.stamps() == before


def test_the_command_adds_projects_and_turns_keeping_on_and_off(store, shop, vault):
    def memtui(*arguments):
        assert main([*map(str, arguments)]) == 0

    remember(store, "Paint it red", shop)
    remember(store, "Write in French", ensure_project(store, "/home/dev/blog").id)
    export = ("export", "--format", "obsidian", vault.root)
    memtui(*export, "--project", SHOP, "--per-project")
    assert vault.pages("*/Facts/*") == ["shop/Facts/Paint it red.md"]
    memtui(*export, "--project", "blog", "--keep-current", "--json")
    memtui("remember", "Sign every commit", "--project", "blog")
    assert len(vault.pages("*/Facts/*")) == 3
    memtui(*export, "--no-keep-current")
    assert not load_config(store.home).vault.path and len(vault.pages("*/Facts/*")) == 3


def test_another_store_does_not_empty_it(store, shop, vault, tmp_path):
    remember(store, "Paint it red", shop)
    vault.write()
    with open_store(Home.at(tmp_path / "other")) as other:
        with pytest.raises(RefusedError, match="Another memtui store"):
            write_vault(other, vault.settings)
        assert vault.holds("Paint it red")
        copy = shutil.copytree(vault.root, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
        with pytest.raises(RefusedError, match="Another memtui store"):
            Vault(other, copy).write()
        write_vault(other, vault.settings, take_over=True)
    with pytest.raises(RefusedError):
        vault.write()


def test_it_is_still_ours_after_a_move_and_after_going_back_to_a_backup(store, shop, vault):
    remember(store, "Paint it red", shop)
    backup = back_up(store, None)
    vault.write()
    store.close()
    restore_backup(store.home, inspect_backup(backup))
    with open_store(store.home) as restored:
        moved = Vault(restored, vault.root.rename(vault.root.with_name("moved")))
        assert not moved.write().added


def test_a_vault_that_is_not_there_or_is_damaged_is_named(store, vault):
    configure(vault)
    (vault.root / ".memtui" / "pages.db").write_text("not a database at all")
    assert "pages.db is damaged" in refresh_vault(store)[0]
    shutil.rmtree(vault.root)
    assert "isn't there now" in refresh_vault(store)[0] and not vault.root.exists()
    vault.root.touch()
    with pytest.raises(RefusedError, match="is a file"):
        vault.write()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('vault = "~/notes"', "under .vault."),
        ('[vault]\npath = "notes"', "full path"),
        ("[vault]\nraw = true", "unknown setting"),
        ('[vault.subfolders]\n"~/shop" = "../up"', "inside the vault"),
        ('[vault.subfolders]\n"~/shop" = "/up"', "inside the vault"),
    ],
)
def test_a_bad_setting_is_named(store, text, cause):
    store.home.config_file.write_text(text)
    with pytest.raises(ConfigError, match=cause):
        load_config(store.home)


def test_a_repository_cannot_name_a_vault(store, home):
    (home / ".memtui.toml").write_text(f"[vault]\npath = '{home / 'vault'}'")
    assert not load_config(store.home).vault.path


def test_a_project_that_was_moved_stays_in_it(store, vault, tmp_path):
    app = repository(tmp_path / "app", remote="https://example.com/app.git")
    remember(store, "Paint it red", ensure_project(store, str(app)).id)
    vault.write(projects=(str(app),))
    ensure_project(store, str(app.rename(tmp_path / "moved")))
    vault.write()
    assert vault.pages("Facts/*") == ["Facts/Paint it red.md"]


def test_a_forgotten_project_leaves_no_page(store, vault):
    project = ensure_project(store, "/work/zanzibar")
    remember(store, "Lint on save", project.id)
    vault.write(per_project=True)
    assert vault.holds("zanzibar")
    vault.forget(project_target(store, project))
    assert not vault.holds("zanzibar") and not vault.broken_links()


def test_keeping_a_vault_current_loads_neither_forgetting_nor_capture():
    code = "import sys, memtui.core.exporters.vault.sync; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"memtui.core.maintenance", "memtui.core.capture"} & {*loaded}
