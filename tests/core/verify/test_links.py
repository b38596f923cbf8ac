"""Facts are tied to what they name, follow it, and are flagged once it is gone."""

import json
import shutil
import sys

import pytest
from checkouts import Checkout, source

from memtui.core import clock
from memtui.core.config.recall import Limits
from memtui.core.curate import facts as curate
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.maintenance.forget import fact_target, forget, text_target
from memtui.core.recall.brief import brief
from memtui.core.review import answers
from memtui.core.review.scan import Scan
from memtui.core.review.suggestions import suggestions
from memtui.core.store.facts import get_fact
from memtui.core.verify.about import about, from_root
from memtui.core.verify.locate import depends_on, relink
from memtui.core.verify.project import verify
from support import memtui, memtui_json

PACKAGES = {"moment": "2", "date-fns": "3", "request": "2", "zod": "3"}
MANIFEST = json.dumps({"dependencies": PACKAGES, "scripts": {"lint": "eslint"}})
FILES = {
    "src/db.py": source("db"),
    "src/api/routes.py": source("routes"),
    "src/api/auth.py": source("auth"),
    "src/api/__init__.py": "",
    "app/[id]/page.tsx": source("page"),
    "docs/größe.md": "Sizes",
    "package.json": MANIFEST,
    "Makefile": "check:\n\ttrue\nrelease:\n\ttrue\n",
    ".gitignore": "dist/\n",
    "dist/out.js": "",
}
QUERIES = "Queries live in src/db.py"


@pytest.fixture
def repo(store, tmp_path):
    return Checkout(store, tmp_path / "shop", FILES)


def told(repo):
    return brief(repo.store.db, repo.project.id, clock.now(), Limits(2000, 0, 90))[0]


def to_review(repo):
    return suggestions(repo.store, repo.view, Scan())


@pytest.mark.parametrize("git", [True, False])
def test_what_a_fact_names_is_linked_and_everyday_words_are_not(store, tmp_path, git):
    repo = Checkout(store, tmp_path / "shop", FILES, git)
    expected = {
        "Queries live in src/db.py.": [("file", "src/db.py")],
        "Login is handled by `auth.py`": [("file", "src/api/auth.py")],
        r"Endpoints are listed in src\api\routes.py": [("file", "src/api/routes.py")],
        "The product view is app/[id]/page.tsx": [("file", "app/[id]/page.tsx")],
        "Units are explained in docs/größe.md": [("file", "docs/größe.md")],
        "Handlers in src/api/**/*.py return dicts": [("folder", "src/api/")],
        "配置在src/db.py里": [("file", "src/db.py")],
        "Keep the docs folder short": [("folder", "docs/")],
        "Validate input with zod": [("package", "package.json")],
        "date-fns formats every date": [("package", "package.json")],
        "Run `npm run lint` before a commit": [("script", "package.json")],
        "Run make check before pushing": [("script", "Makefile")],
        "Each request is logged the moment it comes": [],
        "Always make release notes short": [],
        "The bundle is dist/out.js": [],
        "See https://example.com/src/db.py and /etc/src/db.py and ../shop/src/db.py": [],
        "Reports will go in src/reports.py": [],
    }
    facts = {text: remember(store, text, repo.project.id) for text in expected}
    assert relink(store, repo.project.id, repo.root)
    assert {text: repo.links(fact) for text, fact in facts.items()} == expected
    assert not relink(store, repo.project.id, repo.root)


@pytest.mark.parametrize(
    ("text", "name", "needed"),
    [
        ("Never use moment", "moment", False),
        ("Don't use moment, dayjs or luxon", "luxon", False),
        ("Use date-fns instead of moment", "moment", False),
        ("Use date-fns instead of moment", "date-fns", True),
        ("Use date-fns, not moment", "moment", False),
        ("Never use moment; use `date-fns`", "date-fns", True),
        ("Don't use moment, use date-fns", "date-fns", True),
        ("We moved from moment to date-fns", "moment", False),
        ("We removed src/old.py", "src/old.py", False),
        ("src/old.py is deprecated", "src/old.py", False),
        ("Format dates without moment", "moment", False),
        ("Never edit src/gen/ by hand", "src/gen/", False),
        ("Never push without running `make check`", "check", True),
        ("No SQL outside src/db.py", "src/db.py", True),
    ],
)
def test_a_fact_needs_only_what_it_does_not_turn_down(text, name, needed):
    assert depends_on(text, name) is needed


def test_what_is_gone_is_flagged_and_marked_until_it_is_back(repo):
    fact = remember(repo.store, QUERIES, repo.project.id)
    assert repo.check(fact).confirmed_at == fact.confirmed_at
    before = told(repo)
    repo.remove("src/db.py")
    assert (repo.check(fact).missing, repo.check(fact).status) == (("src/db.py",), "current")
    marked = told(repo)
    assert f"{QUERIES} (may be stale: the repository no longer has src/db.py)" in marked
    assert [s.why for s in to_review(repo)] == [
        "The repository no longer has src/db.py. Does it still hold?"
    ]
    repo.commit()
    repo.check(fact)
    assert told(repo) == marked
    repo.write(FILES)
    assert not repo.check(fact).missing
    assert (told(repo), to_review(repo)) == (before, [])


def test_confirming_editing_and_dismissing_answer_a_flag_and_can_be_undone(repo, store):
    fact = repo.learn(f"{QUERIES} and src/api/auth.py")
    repo.remove("src/db.py")
    fact = repo.check(fact)
    curate.edit(store, fact, "Queries live in src/api/auth.py")
    assert repo.links(fact) == [("file", "src/api/auth.py")]
    undo(store)
    answers.accept(store, *to_review(repo))
    assert not repo.check(fact).missing
    undo(store)
    answers.dismiss(store, *to_review(repo))
    assert (repo.check(fact).missing, to_review(repo)) == (("src/db.py",), [])
    repo.remove("src/api/auth.py")
    fact = repo.check(fact)
    assert len(to_review(repo)) == 1
    repo.check(curate.edit(store, fact, "Queries are generated"))
    assert not store.tuples("SELECT * FROM code_links WHERE fact_id = ?", (fact.id,))


def test_packages_and_scripts_go_but_a_prohibition_stays_sound(repo):
    texts = ("Validate input with zod", "Run `npm run lint` first", "Never use moment")
    facts = [repo.learn(text) for text in texts]
    assert all(map(repo.links, facts))
    repo.write({"package.json": '{"dependencies": {'})
    assert [repo.check(fact).missing for fact in facts] == [(), (), ()]
    repo.write({"package.json": "{}", "Makefile": "lint:\n\ttrue\n"})
    assert [repo.check(fact).missing for fact in facts] == [("zod",), ("lint",), ()]


def test_a_link_follows_a_file_through_moves_committed_or_not(repo):
    fact = repo.learn(QUERIES)
    for old, new in (("src/db.py", "src/a.py"), ("src/a.py", "lib/b.py")):
        repo.move(old, new)
        repo.write({new: source("db") + "more = 1\n"})
        assert repo.check(fact).moves == (f"src/db.py is now {new}",)
    repo.commit()
    repo.git("mv", "lib/b.py", "lib/c.py")
    assert repo.check(fact).moves == ("src/db.py is now lib/c.py",)
    repo.commit()
    repo.git("mv", "lib/c.py", "lib/d.py")
    repo.commit()
    repo.write({"lib/d.py": source("rewritten")})
    repo.commit()
    assert not repo.check(fact).missing
    assert f"{QUERIES} (src/db.py is now lib/d.py)" in told(repo)
    assert [r.fact.id for r in about(repo.store, repo.view, "d.py").facts] == [fact.id]


def test_a_folder_is_followed_and_a_namesake_is_not(repo):
    folder, file = repo.learn("Handlers live in src/api/"), repo.learn(QUERIES)
    repo.move("src/api", "server/http")
    repo.remove("src/db.py")
    repo.write({"old/src/db.py": source("other")})
    assert repo.check(folder).moves == ("src/api/ is now server/http/",)
    assert repo.check(file).missing == ("src/db.py",)


def test_another_branch_or_a_sparse_checkout_flags_nothing(repo):
    repo.git("switch", "-c", "feature")
    repo.write({"src/new.py": source("new")})
    repo.commit()
    fact = repo.learn("Coupons are in src/new.py")
    repo.git("switch", "main")
    assert repo.links(fact) and not repo.check(fact).missing
    repo.git("merge", "feature")
    repo.git("sparse-checkout", "set", "docs")
    assert not (repo.root / "src").exists() and not repo.check(fact).missing
    repo.git("sparse-checkout", "disable")
    repo.remove("src/new.py")
    assert repo.check(fact).missing


def test_a_missing_empty_or_replaced_checkout_is_not_checked(repo, store):
    fact = repo.learn(QUERIES)
    shutil.move(repo.root, repo.root.with_name("away"))
    for prepare in (
        lambda: None,
        repo.root.mkdir,
        lambda: repo.write({"notes.txt": ""}),
        lambda: (repo.git("init"), repo.commit()),
    ):
        prepare()
        assert not verify(store, repo.project).has_checkout
        assert not get_fact(store, fact.id).missing


def test_files_are_checked_where_git_is_not_installed(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    fact = repo.learn(QUERIES)
    repo.remove("src/db.py")
    assert repo.check(fact).missing == ("src/db.py",)


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are for sh")
def test_no_command_that_the_repository_configures_is_run(repo, tmp_path):
    facts = [repo.learn(f"Read {path} first") for path in FILES if path.endswith(("h.py", "s.py"))]
    facts.append(repo.learn(QUERIES))
    repo.git("mv", "src/db.py", "src/committed.py")
    repo.commit()
    repo.git("mv", "src/api/auth.py", "src/staged.py")
    repo.move("src/api/routes.py", "src/unstaged.py")
    repo.write({".gitattributes": "* filter=x diff=x\n"})
    ran = tmp_path / "ran"
    settings = "core.fsmonitor core.pager diff.external diff.x.command diff.x.textconv"
    for setting in f"{settings} filter.x.clean filter.x.smudge".split():
        repo.git("config", setting, f"touch '{ran}'; true")
    assert all(repo.check(fact).moves for fact in facts)
    assert not ran.exists()
    repo.git("status")
    assert ran.exists()


def test_about_gives_the_nearest_facts_first(repo, store):
    texts = [
        "Login is handled by src/api/auth.py",
        "Handlers live in src/api/",
        "Name things in English in *.py",
        "Components in src/**/*.tsx are functions",
        QUERIES,
    ]
    for text in texts:
        repo.learn(text)
    everywhere = remember(store, "Always review auth.py twice", None).text

    def asked(name):
        return [related.fact.text for related in about(store, repo.view, name).facts]

    assert asked("auth.py") == [texts[0], texts[2], texts[1], everywhere]
    assert asked(f"{repo.project.path}/src/api/auth.py:12") == [texts[0], texts[2], texts[1]]
    assert asked("src/api") == [texts[1], texts[0]]
    assert asked("[%*_") == asked("nothing") == []
    assert from_root("auth.py", str(repo.root / "src/api")) == "src/api/auth.py"


def test_a_symbol_is_gone_only_once_a_sound_map_lacks_it(repo, store):
    pytest.importorskip("tree_sitter_python")
    from memtui.core.codemap.index import update

    cart = "class Cart:\n    def total(self):\n        return 1\n"
    repo.write({"src/cart.py": cart})
    fact = repo.learn("Cart.total() is in cents")
    assert repo.links(fact) == []
    update(store, repo.project.id, repo.root)
    repo.move("src/cart.py", "src/basket.py")
    assert repo.links(repo.check(fact)) == [("symbol", "src/basket.py")]
    for name in ("total", "Cart", "basket.py"):
        assert [related.fact.id for related in about(store, repo.view, name).facts] == [fact.id]
    repo.write({"src/basket.py": cart.replace("def total(self):", "(((df total")})
    assert not repo.check(fact).missing
    repo.write({"src/basket.py": cart.replace("total", "sum")})
    assert repo.check(fact).missing == ("Cart.total",)


def test_forgetting_reaches_links_and_they_do_not_return(repo, store):
    repo.write({"clients/initech/rates.py": source("rates")})
    queries, rates = repo.learn(QUERIES), repo.learn("Prices come from rates.py")
    assert repo.links(rates) == [("file", "clients/initech/rates.py")]
    forget(store, fact_target(queries))
    forget(store, text_target("initech"))
    assert not store.tuples("SELECT * FROM code_links")
    assert repo.links(repo.check(rates)) == []


def test_the_commands(repo):
    fact = repo.learn(QUERIES)
    repo.remove("src/db.py")
    (checked,) = memtui_json("verify", cwd=repo.root)
    assert [(f["id"], f["missing"]) for f in checked["stale"]] == [(fact.id, ["src/db.py"])]
    for command in (("about", "db.py"), ("explain", fact.id)):
        assert "Gone: file src/db.py" in memtui(*command, cwd=repo.root).stdout
    shutil.move(repo.root, repo.root.with_name("away"))
    assert "no checkout" in memtui("verify", "--project", repo.root, code=1).stderr


def test_work_that_was_committed_on_a_branch_after_the_last_look_is_not_gone(store, tmp_path):
    repo = Checkout(store, tmp_path / "shop", {"package.json": "{}", "old.py": source("old")})
    repo.git("switch", "-c", "flags")
    repo.write({"src/flags.ts": "on", "package.json": '{"dependencies": {"zod": "3"}}'})
    fact = repo.learn("Flags in src/flags.ts and old.py are checked with zod")
    assert len(repo.links(fact)) == 3
    repo.commit()
    repo.git("switch", "main")
    repo.remove("old.py")
    assert [*repo.check(fact).missing] == ["old.py"]
