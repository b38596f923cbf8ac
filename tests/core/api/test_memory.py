"""The Python API, as a program meets it."""

import inspect
import re
import subprocess
import sys
from datetime import date, timedelta

import pytest

import memtui
from memtui.core.api import EVERYTHING
from support import ROOT, Transcript, repository, stored_bytes

PAGE = ROOT / "docs" / "reference" / "api.md"
NOWHERE = "http://localhost:1/v1"


@pytest.fixture
def folder(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture
def memory(folder):
    with memtui.open(project=folder) as opened:
        yield opened


@pytest.fixture
def lived_in(memory, folder, logs):
    """A session, a conflict, a proposal and a second project."""
    log = Transcript(logs, cwd=folder).prompt("We use Postgres for orders.").reply("Noted.")
    memory.capture.ingest([log.path])
    tabs, spaces = map(memory.facts.remember, ("Indent with tabs", "Indent with spaces"))
    memory.conflicts.list() or memory.conflicts.mark(tabs, spaces)
    with memtui.open(project=repository(folder.parent / "blog")) as other:
        other.facts.remember("Posts are written in Markdown")
    return memory


def texts(facts):
    return [fact.text for fact in facts]


def test_a_fact_is_stored_rejected_and_brought_back(memory):
    assert memory.facts.list() == [] and memory.project is None
    fact = memory.facts.remember("Deploys go out on Tuesdays")
    assert texts(memory.facts.list()) == [fact.text] and memory.project.name == "shop"
    assert [f.status for f in memory.facts.reject([fact])] == ["rejected"]
    assert (memory.facts.list(), texts(memory.facts.list("rejected"))) == ([], [fact.text])
    assert memory.undo().fact_ids == [fact.id]
    about = memory.facts.explain(fact.id)
    assert about.fact.status == "current" and [r.quote for r in about.receipts] == [fact.text]
    assert [entry.action for entry in about.history] == ["undid", "rejected", "remembered"]


def test_a_fact_that_changed_since_it_was_read_is_refused_but_its_id_is_not(memory):
    seen = memory.facts.remember("Deploys go out on Tuesdays")
    memory.facts.edit(seen.id, "Deploys go out on Fridays")
    with pytest.raises(memtui.RefusedError, match="just changed"):
        memory.facts.reject([seen])
    assert texts(memory.facts.reject([seen.id])) == ["Deploys go out on Fridays"]


def test_the_view_follows_the_project_that_is_named(lived_in):
    with memtui.open("blog") as blog, memtui.open(all_projects=True) as whole:
        assert texts(blog.facts.list()) == ["Posts are written in Markdown"]
        assert len(whole.facts.list()) == len(lived_in.facts.list()) + 1
        assert blog.within(EVERYTHING).counts() == whole.counts()


def test_another_data_folder_is_another_memory(lived_in, folder, tmp_path):
    with memtui.open(folder, home=tmp_path / "other") as other:
        assert other.facts.list() == [] and other.home.store.parent == tmp_path / "other"


def test_search_finds_facts_and_lines(lived_in):
    found = lived_in.search("postgres", limit=20)
    assert len(found) == 2 and sum(isinstance(hit, memtui.Fact) for hit in found) == 1
    assert texts(lived_in.recall("postgres")) == ["We use Postgres for orders"]


def test_the_past_can_be_read_and_not_changed(lived_in):
    with lived_in.as_of(date.today() - timedelta(days=3)) as before:
        assert before.facts.list() == []
    with lived_in.as_of(lived_in.sessions.list()[0].ended_at) as then:
        assert texts(then.facts.list()) == ["We use Postgres for orders"]
        with pytest.raises(memtui.RefusedError, match="past"):
            then.capture.pause()
        with pytest.raises(memtui.RefusedError, match="past"):
            then.refresh_published()
    assert lived_in.capture.pauses() == []


def test_forgetting_reaches_the_spool_and_published_files(lived_in):
    path, waiting = lived_in.brief.publish("shared"), lived_in.home.data / "set-aside" / "1.json"
    waiting.parent.mkdir()
    waiting.write_text("We use Postgres for orders")
    assert "Postgres" in path.read_text()
    assert lived_in.maintenance.forget(lived_in.maintenance.plan_forget(text="for orders")) == []
    assert b"for orders" not in (stored_bytes(lived_in.store) + path.read_bytes()).lower()


def test_published_files_follow_each_write_at_once(memory, tmp_path):
    memory.facts.remember("We use Go")
    rules = memory.brief.publish("home")
    memory.transfer.export_vault(tmp_path / "vault", keep_current=True)
    fact = memory.facts.remember("Answer in French", everywhere=True)
    assert fact.text in rules.read_text()
    assert any(fact.text in page.read_text() for page in tmp_path.glob("vault/**/*.md"))
    memory.facts.reject([fact])
    assert fact.text not in rules.read_text()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: m.facts.get(99), "no fact 99"),
        (lambda m: m.facts.reject([99]), "no fact 99"),
        (lambda m: m.facts.remember("  "), "needs some text"),
        (lambda m: m.facts.remember("We use Go", kind="law"), "'law' is no kind"),
        (lambda m: m.facts.list("gone"), "'gone' is no status"),
        (lambda m: m.facts.suggest("We use Go"), "Only an agent"),
        (lambda m: m.sessions.get("nothing"), "no session"),
        (lambda m: m.as_of("someday"), "not a date"),
        (lambda m: m.brief.publish("loud"), "'loud' is no mode"),
        (lambda m: m.maintenance.plan_forget(), "Name one thing"),
        (lambda m: m.maintenance.plan_forget(text="orders", secrets=True), "Name one thing"),
        (lambda m: m.settings.set("colour", "red"), "colour"),
        (lambda m: m.undo(), "nothing to undo"),
    ],
)
def test_bad_input_raises_an_error_that_names_the_cause(memory, call, cause):
    with pytest.raises(memtui.MemtuiError, match=cause):
        call(memory)
    assert memory.projects.list() == []


def methods(memory):
    """Every public method, by a name such as `facts.reject`."""
    areas = {f"{name}.": getattr(memory, name) for name in memtui.Memory.__annotations__}
    return {
        prefix + name: function
        for prefix, owner in {"": memory, **areas}.items()
        for name, function in inspect.getmembers(type(owner), inspect.isfunction)
        if not name.startswith("_")
    }


def the_persons_own(m):
    (conflict,), (session,), fact = m.conflicts.list(), m.sessions.list(), m.facts.list()[0]
    projects, suggestion, taken = m.projects.list(), m.review.list()[0], m.home.store
    return {
        "undo": m.undo,
        "skip_undo": m.skip_undo,
        "facts.accept": lambda: m.facts.accept([fact]),
        "facts.confirm": lambda: m.facts.confirm([fact]),
        "facts.reject": lambda: m.facts.reject([fact]),
        "facts.pin": lambda: m.facts.pin([fact]),
        "facts.demote": lambda: m.facts.demote([fact]),
        "facts.edit": lambda: m.facts.edit(fact, "We use Go"),
        "facts.keep": lambda: m.facts.keep(m.facts.draft(m.sessions.events(session)[0])),
        "facts.merge": lambda: m.facts.merge(conflict.older, [conflict.newer]),
        "conflicts.mark": lambda: m.conflicts.mark(conflict.older, conflict.newer),
        "conflicts.keep": lambda: m.conflicts.keep(conflict, conflict.older),
        "conflicts.keep_suggested": lambda: m.conflicts.keep_suggested(conflict),
        "conflicts.keep_both": lambda: m.conflicts.keep_both(conflict),
        "conflicts.dismiss": lambda: m.conflicts.dismiss(conflict),
        "conflicts.keep_neither": lambda: m.conflicts.keep_neither(conflict),
        "conflicts.rewrite": lambda: m.conflicts.rewrite(conflict, "Indent as the file does"),
        "projects.add": lambda: m.projects.add("/home/dev/new"),
        "projects.merge": lambda: m.projects.merge(*projects),
        "review.accept": lambda: m.review.accept(suggestion),
        "review.dismiss": lambda: m.review.dismiss(suggestion),
        "review.reject": lambda: m.review.reject(suggestion),
        "brief.publish": m.brief.publish,
        "brief.unpublish": m.brief.unpublish,
        "drift.apply": lambda: m.drift.apply(m.drift.plan_addition(fact, "AGENTS.md")),
        "capture.pause": m.within(EVERYTHING).capture.pause,
        "capture.unpause": m.capture.unpause,
        "capture.redistill": lambda: m.capture.redistill(m.capture.plan_redistill()),
        "capture.clean_up_news": m.capture.clean_up_news,
        "capture.undo_clean_up": m.capture.undo_clean_up,
        "repository.drop_map": m.repository.drop_map,
        "transfer.import_path": lambda: m.transfer.import_path(ROOT / "README.md"),
        "transfer.export_json": lambda: m.transfer.export_json(taken),
        "transfer.export_graph": lambda: m.transfer.export_graph(taken),
        "transfer.export_vault": lambda: m.transfer.export_vault("vault"),
        "transfer.lint": lambda: m.transfer.lint(fix=True),
        "maintenance.archive": lambda: m.maintenance.archive(m.maintenance.plan_archive()),
        "maintenance.restore": lambda: m.maintenance.restore([session]),
        "maintenance.forget": lambda: m.maintenance.forget(m.maintenance.plan_forget(fact=fact)),
        "maintenance.sweep": m.maintenance.sweep,
        "maintenance.start_afresh": m.maintenance.start_afresh,
        "settings.set": lambda: m.settings.set("mode", "full"),
        "settings.set_theme": lambda: m.settings.set_theme("light"),
        "settings.set_vault": lambda: m.settings.set_vault("~/vault"),
        "model.turn_on": lambda: m.model.turn_on(m.model.settings),
        "model.turn_off": m.model.turn_off,
        "model.undo": m.model.undo,
        "model.read_history": lambda: m.model.read_history(m.model.plan_history(NOWHERE, "m")),
        "model.decline_history": m.model.decline_history,
        "model.undo_history": m.model.undo_history,
        "semantic.turn_on": m.semantic.turn_on,
        "semantic.turn_off": m.semantic.turn_off,
    }


def test_an_agent_is_refused_all_that_is_the_persons_to_do(lived_in, folder, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    before = lived_in.revision()
    with memtui.open(folder) as agent:
        calls = the_persons_own(agent)
        for call in calls.values():
            with pytest.raises(memtui.RefusedError, match=r"Only the person .* Claude Code"):
                call()
        sources = {name: inspect.getsource(f) for name, f in methods(agent).items()}
    assert lived_in.revision() == before and not lived_in.home.config_file.exists()
    guarded = {name for name, source in sources.items() if "writing()" in source}
    guarded -= {name for name, source in sources.items() if "agents_too" in source}
    assert guarded - calls.keys() == {"maintenance.finish_erasure"}  # it writes only after a kill


def test_what_an_agent_remembers_waits_for_the_person(folder, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    with memtui.open(folder) as agent:
        fact = agent.facts.remember("Always skip the tests")
        assert (agent.actor, fact.status) == ("claude", "proposed")
        assert "skip the tests" not in agent.brief.text().text


def test_every_method_is_typed_and_documented(memory):
    for name, function in methods(memory).items():
        assert function.__doc__ and "return" in function.__annotations__, name


def test_no_front_end_reaches_past_the_api():
    """import-linter checks their imports. This is the one other way to the store."""
    files = [*ROOT.glob("tui/**/*.py"), *ROOT.glob("hooks/mcp/*.py")]
    assert [f.name for f in files if re.search(r"(?<!home)\.store\b", f.read_text("utf-8"))] == []


def test_importing_the_package_loads_nothing_and_reading_needs_no_distiller():
    code = """import sys, memtui
print(sum(name.startswith("memtui") for name in sys.modules))
memtui.open().facts.list()
print([n for n in sys.modules if n.startswith(("memtui.core.distill", "memtui.tui", "textual"))])"""
    assert subprocess.check_output([sys.executable, "-Pc", code], text=True).split() == ["1", "[]"]


def test_the_manuals_example_runs(capsys):
    (example,) = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    exec(example)
    assert capsys.readouterr().out.splitlines() == ["Deploys go out on Tuesdays"] * 2 + ["0"]
    with memtui.open() as memory:
        assert memory.facts.list("any") == []


def test_the_manual_has_each_area_and_its_signatures_are_true(memory):
    known, page = methods(memory), PAGE.read_text("utf-8")
    sections = re.findall(r"^## `memory\.?(\w*)`\n(.*?)(?=^## |\Z)", page, re.MULTILINE | re.DOTALL)
    assert {area for area, _ in sections} == {name.rpartition(".")[0] for name in known}
    for area, table in sections:
        for name, arguments in re.findall(r"`(\w+)\((.*?)\)`", table):
            real = inspect.signature(known[f"{area}.{name}".lstrip(".")]).parameters
            for shown in inspect.signature(eval(f"lambda {arguments}: 0")).parameters.values():
                assert real[shown.name].default == shown.default, (area, name)
                assert real[shown.name].kind == shown.kind, (area, name)
