"""The code map: which files it reads, keeping up, bad input, forgetting, and its front ends."""

import os
import subprocess
import sys

import pytest
from mcp import Client

from codebases import mapped, write
from hooking import Hooks
from memtui.core.codemap import lookup, outline, queries
from memtui.core.codemap import queries as operations
from memtui.core.codemap.database import all_maps
from memtui.core.codemap.index import LARGEST
from memtui.core.errors import RefusedError
from memtui.core.maintenance.forget import forget, project_target, text_target
from memtui.core.repo.source_files import find_sources
from memtui.core.store.projects import ensure_project, find_project
from memtui.hooks.install.uninstall import own_files
from memtui.hooks.mcp.calls import Setup
from memtui.hooks.mcp.server import build_server
from support import API_KEY, Transcript, git, memtui, memtui_json, repository, stored_bytes

SHOP = {
    "cart.py": 'def cart_total(items):\n    """Adds up the wombat\'s basket."""\n',
    "pay.py": "from cart import cart_total\ndef pay():\n    return cart_total([])\n",
}
posix = pytest.mark.skipif(os.name != "posix", reason="links, pipes and modes")


@pytest.fixture
def root(store, tmp_path):
    operations.index(store, str(folder := write(tmp_path / "repo", SHOP)))
    return folder


def places(store, root, name):
    found = lookup.definitions_named(store, find_project(store, str(root)).id, name)
    return found and [(d.path, d.line) for d in found]


def test_it_ignores_what_git_ignores(tmp_path):
    sources = """a.py gen.py keep/gen.py build/a.py src/build/a.py out/a.py out/keep.py logs/a.py
        logs/b.py only/a.js only/deep/a.js only/deep/a.py local.py sub/build/a.py sub/top.py
        sub/in/top.py"""
    root = write(repository(tmp_path / "repo"), dict.fromkeys(sources.split(), ""))
    rules = {
        ".gitignore": "gen.py\n!keep/gen.py\nbuild/\nout/**\n!out/keep.py\nlogs\n!logs/b.py\nx\\\n",
        "only/.gitignore": "*\n!*/\n!*.py\n",
        "sub/.gitignore": "!build/\r\n/top.py\r\n",
        ".git/info/exclude": "local.py\n",
    }
    write(root, rules)
    listed = git(root, "ls-files", "--others", "--exclude-standard", "*.py", "*.js").split()
    assert sorted(find_sources(root).files) == sorted(listed) and len(listed) == 6


def test_installed_packages_and_second_checkouts_are_not_the_projects_code(tmp_path):
    root = repository(tmp_path / "repo")
    git(root, "worktree", "add", "copy")
    others = ("node_modules/x/a.js", "env/pyvenv.cfg", "env/a.py", "copy/a.py")
    assert [*find_sources(write(root, dict.fromkeys(("a.py", *others), ""))).files] == ["a.py"]


def test_only_changed_files_are_parsed_and_links_follow_them(store, root):
    def index():
        done = operations.index(store, str(root))
        return done.parsed, done.removed

    os.utime(root / "pay.py", (1, 1))
    assert index() == (0, 0)
    write(root, {"pay.py": SHOP["pay.py"].replace("pay", "buy")})
    assert index() == (1, 0) and places(store, root, "pay") == []
    (root / "cart.py").rename(root / "basket.py")
    lookup.refresh(store, find_project(store, str(root)).id, root)
    assert places(store, root, "cart_total") == [("basket.py", 1)]
    with operations.current_map(store, str(root)) as db:
        assert queries.callers(db, "cart_total").sites == []  # its import is broken now


def test_an_index_needs_no_lock_on_the_store_and_survives_damage(store, root):
    all_maps(store.home)[0].write_bytes(b"rubbish" * 1000)
    assert places(store, root, "pay") is None
    with store.writing():
        assert memtui_json("code", "index", cwd=root)["parsed"] == 2
    assert places(store, root, "pay") == [("pay.py", 2)]


def test_the_worker_follows_an_agents_edits(store, root, logs):
    write(root, {"refund.py": "def refund(): pass\n"})
    hooks = Hooks(store.home)
    hooks.fire("stop", Transcript(logs, cwd=str(root)).prompt("Add refunds").reply("Done."))
    hooks.wait_for_worker()
    assert places(store, root, "refund") == [("refund.py", 1)]


def test_refreshing_makes_no_map(store, tmp_path):
    project = ensure_project(store, str(write(tmp_path / "repo", SHOP)))
    lookup.refresh(store, project.id, project.path)
    assert lookup.definitions_named(store, project.id, "pay") is None


@posix
def test_bad_files_are_counted_and_nothing_is_run(store, tmp_path):
    root = tmp_path / "repo"
    files = {
        "broken.py": "def good(): pass\ndef bad(:\n",
        "latin.py": b"def caf(): 'caf\xe9 \x1b[2J'\n",
        "deep.js": "f(\n" * 5000 + ")\n" * 5000,
        "huge.py": "#\n" * LARGEST,
        "packed.js": "function a(){};" * 1000,
        "binary.go": b"\0\1\2",
        "package.json": "[",
        "setup.py": f"open({str(tmp_path / 'ran')!r}, 'w')",
        ".gitignore": "*a" * 40 + "b\n",
        "a" * 100 + ".py": "",
    }
    write(root, files)
    (root / "loop").symlink_to(root)
    (root / "outside.py").symlink_to(write(tmp_path / "other", SHOP) / "cart.py")
    os.mkfifo(root / "pipe.py")
    with mapped(store, root, {}) as db:
        state = queries.state(db)
        assert (state.files, state.partial) == (5, 1)
        assert state.skipped == {"binary": 1, "huge": 1, "link": 2, "minified": 1, "unreadable": 1}
        assert queries.find(db, "good") and queries.find(db, "caf")[0].doc == "caf\ufffd \ufffd[2J"
    assert not (tmp_path / "ran").exists()
    assert all_maps(store.home)[0].stat().st_mode & 0o777 == 0o600


def test_a_parse_that_runs_out_of_time_is_cut_short(monkeypatch):
    monkeypatch.setattr(outline, "STEP_SECONDS", -1)
    assert outline.outline_of(b"def f(): pass\n", "python").is_partial


def test_find_takes_parts_of_names_in_any_style(store, tmp_path):
    source = """
        class CartView { total() {} clear() {} }
        function subtotal() {} function getCartTotal() {} function total() {} function größe() {}
    """
    with mapped(store, tmp_path / "repo", {"a.js": source}) as db:

        def names(text):
            return [found.full_name for found in queries.find(db, text)]

        assert names("total") == ["CartView.total", "total", "getCartTotal", "subtotal"]
        assert names("total cart") == ["getCartTotal", "CartView.total"]
        assert names("get_cart_total") == ["getCartTotal"]
        assert (names("cartview"), names("GRÖ")) == (["CartView"], ["größe"])
        with pytest.raises(RefusedError, match="part of a name"):
            names("%")


def test_secrets_are_not_stored(store, root):
    source = f'KEY = "hunter2"\ndef f(password="swordfish99"):\n    "{"x " * 295}{API_KEY}"\n'
    with mapped(store, root, {"keys.py": source}) as db:
        assert queries.named(db, "f")[0].signature == 'def f(password="[redacted]")'
    assert not [
        s for s in ("hunter2", "swordfish", API_KEY[:8]) if s.encode() in stored_bytes(store)
    ]


def test_forgotten_text_goes_and_stays_out(store, root):
    more = {"wombats.py": "", "zoo.py": "import wombat\ndef feed_wombat(): wombat.wombat_eats()\n"}
    operations.index(store, str(write(root, more)))
    forget(store, text_target("Wombat"))
    assert b"wombat" not in stored_bytes(store) and places(store, root, "cart_total")
    write(root, {"cart.py": SHOP["cart.py"] + "\n"})
    assert operations.index(store, str(root)).parsed == 1
    assert b"wombat" not in stored_bytes(store)


def test_forgetting_the_project_or_deleting_the_data_takes_the_map(store, root):
    assert all_maps(store.home)[0] in own_files(store.home)
    forget(store, project_target(store, find_project(store, str(root))))
    assert all_maps(store.home) == []


def test_the_command_answers_from_the_files_as_they_are_now(root):
    write(root, {"pay.py": "\n" + SHOP["pay.py"] + "cart_total(1)\n"})
    (found,) = memtui_json("code", "find", "total", cwd=root)
    assert (found["name"], found["path"], found["line"]) == ("cart_total", "cart.py", 1)
    calls = memtui_json("code", "callers", "cart_total", "--project", root)
    assert [(call["name"], call["line"]) for call in calls] == [("pay", 3), ("(top level)", 4)]
    assert "Deleted" in memtui("code", "drop", cwd=root).stdout
    assert "`memtui code index` makes one" in memtui("code", cwd=root, code=1).stderr


def test_without_the_extra_it_says_how_to_install_it(root):
    program = "import sys; sys.modules['tree_sitter'] = None; from memtui.tui.cli import main"
    command = [sys.executable, "-c", f"{program}; sys.exit(main())", "code", "index"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode == 1 and "memtui[code]" in done.stderr


async def test_the_mcp_tool(store, root):
    async with Client(build_server(Setup(store.home, str(root), False, False))) as client:
        found = await client.call_tool("memory_code", {"name": "total"})
        calls = await client.call_tool("memory_code", {"name": "cart_total", "callers": True})
    assert "cart.py:1-2 cart_total | def cart_total(items) | Adds" in found.content[0].text
    assert calls.content[0].text == "pay.py:3 pay"


def test_forgotten_text_leaves_a_tsconfigs_aliases_and_stays_out(store, root):
    write(root, {"tsconfig.json": '{"compilerOptions": {"paths": {"@a": ["zorblax"]}}}'})
    operations.index(store, str(root))
    (path,) = all_maps(store.home)
    assert b"zorblax" in path.read_bytes()
    forget(store, text_target("zorblax"))
    assert b"zorblax" not in path.read_bytes()
    operations.index(store, str(root))
    assert b"zorblax" not in path.read_bytes()


def test_a_call_that_only_its_name_ties_to_a_method_is_marked_as_a_guess(store, tmp_path):
    source = "class Cart:\n  def ship(self): ...\ndef b(x):\n  x.ship()"
    source += "\ndef c(cart: Cart):\n  cart.ship()"
    with mapped(store, tmp_path / "shop", {"cart.py": source}) as db:
        found = queries.callers(db, "Cart.ship")
    meanings = {site.name: found.meaning(site, "") for site in found.sites}
    assert "a guess" in meanings["b"] and meanings["c"] == ""


@pytest.mark.parametrize("name", [".config/git/ignore", "my ignores"])
def test_global_git_excludes_are_heeded(home, tmp_path, name):
    root = write(repository(tmp_path / "app"), {"a.py": "", "local_keys.py": ""})
    write(home, {name: "local_*"})
    if " " in name:
        write(home, {".gitconfig": f'[core]\n\texcludesFile = "~/{name}"'})
    assert [*find_sources(root).files] == ["a.py"]
