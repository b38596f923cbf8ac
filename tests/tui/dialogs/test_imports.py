import io
import json
from pathlib import Path

import pytest

from driving import app_on, running
from memtui.core.curate.remember import remember
from memtui.core.exporters.json_export import export_json
from memtui.core.model import Authority
from memtui.core.paths import Home
from memtui.core.store.open import open_store
from memtui.core.store.view import View
from memtui.tui.cli import main
from other_stores import write
from support import SHOP, facts, memtui, statuses

RULES = "- We use PostgreSQL\n- Never commit `[b]uild` output\n\nThe sea is near the office.\n"
SMALL = (80, 24)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def rules(home, store, shop):
    remember(store, "We use MySQL", shop)
    return write(home / "CLAUDE.md", RULES)


@pytest.fixture
def run(capsys):
    def command(*arguments, code=0):
        assert main([*map(str, arguments), "--project", SHOP]) == code
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return command


async def test_preview_import_and_undo(store, shop, rules):
    rules.rename("jk.md")  # letters that scroll the preview
    async with running(store, View(shop), SMALL) as app:
        await app.press("I", *"jk.m", "enter")
        assert "There is no file or folder" in app.screen
        await app.press("d", "enter")
        assert "3 new facts, 1 conflict" in app.screen and "[b]uild" in app.screen
        await app.press("escape")
        assert len(statuses(store)) == 1
        await app.press("enter")
        await app.press("enter")
        assert app.toast.startswith("Imported: 3 new facts") and len(statuses(store)) == 4
        await app.press("u")
        assert app.toast == "Undone: imported “jk.md”"
        assert statuses(store) == {"We use MySQL": "current"}
        await app.press("4")
        assert "jk.md" in app.screen


@pytest.fixture
def export(home):
    """Of another store, with a global rule."""
    with open_store(Home.at(home / "there")) as there:
        remember(there, "Always answer in Dutch", None, everywhere=True)
        export_json(there, home / "m.json")
    return home / "m.json"


def is_yours(store):
    (fact,) = facts(store)
    return {
        ("global", "current", Authority.CURATED): True,
        ("project", "proposed", Authority.AGENT): False,
    }[fact.scope, fact.status, fact.authority]


@pytest.mark.parametrize("presses", [0, 1, 2])
async def test_the_app_asks_whose_an_export_is(store, shop, export, presses):
    async with running(store, View(shop), SMALL) as app:
        await app.press("escape")  # the welcome
        await app.press("I", *"m.json", "enter")
        assert "If it is your own, press m" in app.screen
        for _ in range(presses):
            await app.press("m")
        assert ("count as your words" in app.screen) == (presses == 1)
        await app.press("enter")
    assert is_yours(store) == (presses == 1)


@pytest.mark.parametrize(
    ("flags", "answers", "yours"),
    [
        ([], ["", ""], False),
        ([], ["y", ""], True),
        (["--yes"], [], False),
        (["--mine"], [""], True),
    ],
)
def test_the_command_asks_whose_an_export_is(
    store, export, run, monkeypatch, flags, answers, yours
):
    monkeypatch.setattr("sys.stdin", Terminal("".join(f"{answer}\n" for answer in answers)))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    printed = run("import", export, *flags)
    assert is_yours(store) == yours and ("--mine" in printed) != yours
    assert ("Is this your own" in printed) == (not flags)


def test_the_preview(snap_compare, store, shop, rules):
    async def preview(pilot):
        await pilot.press("I", "enter")
        while pilot.app.screen.previewed is None:
            await pilot.pause(0.01)

    assert snap_compare(app_on(store, View(shop)), terminal_size=SMALL, run_before=preview)


def test_the_commands(store, rules, run):
    assert "We use MySQL  ≠  We use PostgreSQL" in run("import", rules, "--dry-run")
    done = run("import", rules, "--json")
    assert (done["applied"], done["facts"], done["conflicts"]) == (True, 3, 1)
    assert "Nothing new" in run("import", rules)
    fact = next(fact for fact in run("facts", "--json") if "commit" in fact["text"])
    (receipt,) = run("explain", fact["id"], "--json")["receipts"]
    assert (receipt["file"], receipt["line"]) == (str(rules), 2)
    assert "CLAUDE.md:2" in run("explain", fact["id"])
    assert run("export", "--format", "json", "out.json", "--json")["facts"] == 4
    assert json.loads(Path("out.json").read_bytes())["version"] == 1
    assert not run("import", "out.json", "--mine", "--json")["applied"]
    assert "not a file" in run("export", ".", code=1)
    assert "store itself" in run("export", store.home.store, code=1)


def test_export_replaces_only_an_export(store, shop, said, tmp_path):
    said("Hello there")
    theirs = write(tmp_path / "mem0.json", '{"results": []}')
    assert "no memtui export" in memtui("export", theirs, code=1).stderr
    assert theirs.read_text() == '{"results": []}'
    for _ in range(2):
        assert "1 session, 2 events" in memtui("export", tmp_path / "ours.json").stdout


def test_export_takes_its_format_from_the_path_and_the_flags(store, tmp_path):
    memtui("export", page := tmp_path / "memory.html")
    assert page.read_text("utf-8").lower().startswith("<!doctype html")
    memtui("export", tmp_path / "vault", "--raw-logs")
    assert (tmp_path / "vault" / "Index.md").exists()
    memtui("export", "--format", "json", tmp_path / "other", "--keep-current", code=2)
    memtui("export", "--format", "html", "-", code=2)
