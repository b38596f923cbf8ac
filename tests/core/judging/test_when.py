"""When and where the local judge runs, and what it does on its arrival."""

import sys

import pytest
from judging import CHANGE, CLASH, SAME

from driving import running
from hooking import payload, wait_until
from local_models import lay_out_stand_ins
from memtui.core import clock
from memtui.core.judging import run
from memtui.core.maintenance.clean_up import clean_up
from memtui.core.model import Party
from memtui.core.resolve.meaning import SHORTLIST
from memtui.core.resolve.settle import record_clash
from memtui.core.semantic import setup
from memtui.core.semantic.files import CACHE_VARIABLE, SemanticError
from memtui.core.store.clean_up import Cleaned
from memtui.core.store.journal import MEMTUI, Action
from memtui.hooks import spool
from memtui.hooks.background import local_models
from memtui.hooks.worker import Worker
from memtui.tui.cli import main
from support import ROOT, Transcript, memtui, memtui_json, repository, statuses

OLD, NEW, THIRD = "Invoices go out on paper", "Customers get a PDF by mail", "Refunds need a note"
YES, NO = "We use pnpm", "We use yarn"  # the rules see a clash
RULE = "Never force-push to main"


@pytest.fixture
def arrive(stand_ins, tmp_path, monkeypatch):
    def lay_out():
        monkeypatch.setenv(CACHE_VARIABLE, str(lay_out_stand_ins(tmp_path / "cache", monkeypatch)))

    return lay_out


def test_nothing_is_loaded_for_a_fact_with_nobody_to_meet(models, memory):
    memory.facts.pin(memory.facts.remember(OLD))
    assert not models.loaded
    memory.facts.remember("The weather is of no account")
    assert models.loaded == ["embedder"] and not models.woken


@pytest.mark.parametrize(("facts", "is_met"), [(1, True), (40, False)])
def test_a_distant_fact_is_met_only_in_a_small_memory(models, memory, facts, is_met):
    distant = "Parcels leave at noon"
    models.embed = lambda text: b"\x7f\x30" if distant in text else b"\x00\x7f"  # a cosine of 0.35
    for n in range(facts):
        memory.facts.remember(f"The shelf{n}x holds the crate{n}x")
    memory.facts.remember(distant)
    assert any(distant in pair for pair in models.weighed) is is_met


def test_each_fact_meets_a_shortlist_and_each_pair_is_weighed_once(models, tmp_path):
    rules = repository(tmp_path / "project") / "AGENTS.md"
    names = [f"{a}{b}{c}" for a in "bdfg" for b in "aeo" for c in ("lk", "mp", "rn")]
    rules.write_text("".join(f"- The {name} {name}ers go to the {name}ery\n" for name in names))
    memtui("import", rules, "--yes", cwd=rules.parent)
    pairs = {frozenset(pair) for pair in models.weighed}
    assert len(pairs) == len(models.weighed) == sum(min(n, SHORTLIST) for n in range(len(names)))


def test_a_command_leaves_the_backlog_to_the_background(store, models, memory, app):
    for text in (OLD, THIRD):
        app.facts.remember(text)
    assert not models.loaded and len(models.woken) == 1
    memory.facts.remember(NEW)
    assert sorted(models.weighed) == [(OLD, NEW), (THIRD, NEW)]
    models.run_background(store.home)
    assert (OLD, THIRD) in models.weighed and not memory.semantic.count_unjudged()


def test_a_fact_that_comes_as_the_background_ends_is_not_missed(store, models, app, monkeypatch):
    models.say(CLASH, OLD, NEW)
    app.facts.remember(OLD)
    monkeypatch.setattr(local_models, "_is_rested", lambda _: not app.facts.remember(NEW))
    models.run_background(store.home)
    assert statuses(store)[NEW] == "disputed"


def test_the_worker_wakes_the_judge_only_for_a_new_fact(store, models, memory, logs, monkeypatch):
    def turn(prompt):
        log = Transcript(logs, days_ago=0).prompt(prompt).reply("OK.")
        spool.add(str(store.home.data), "claude", "stop", payload(log))
        Worker(store.home).run()

    monkeypatch.setattr("memtui.hooks.worker.SETTLE_SECONDS", 0)
    models.say(CLASH, OLD, RULE)
    memory.facts.remember(OLD)
    turn("What time is it?")
    assert not models.woken
    turn(RULE)
    assert not models.loaded
    models.run_background(store.home)
    assert statuses(store)[RULE] == "disputed"


def test_the_background_refreshes_published_files(store, models, app, tmp_path):
    project = repository(tmp_path / "project")
    models.say(CHANGE, OLD, NEW)
    memtui("remember", OLD, "--global", cwd=project)
    memtui("publish", "--yes", cwd=project)
    (published,) = app.brief.published()
    app.facts.remember(NEW, everywhere=True)
    assert OLD in published.read_text()
    models.run_background(store.home)
    assert OLD not in published.read_text()


@pytest.mark.parametrize("fault", [SemanticError("The judge can't be loaded: cut short"), KeyError])
def test_a_broken_judge_loses_nothing_is_told_once_and_rests(models, monkeypatch, fault):
    models.fault = fault
    memtui("remember", YES)
    assert "compared by the rules alone" in memtui("remember", NO).stderr
    assert not memtui("remember", OLD).stderr and len(memtui_json("conflicts")) == 1
    assert models.loaded.count("judge") == 1 and not models.woken
    tomorrow = clock.now() + clock.DAY + 1
    monkeypatch.setattr(clock, "now", lambda: tomorrow)
    assert not memtui("remember", NEW).stderr and models.loaded.count("judge") == 2


@pytest.mark.parametrize("name", ["model.safetensors", "model.onnx"])
def test_a_damaged_model_of_the_right_size_closes_no_conflict(store, models, stand_in_models, name):
    (path,) = stand_in_models.glob(f"*/{name}")
    path.write_bytes(path.read_bytes()[::-1])
    memtui("remember", YES)
    assert f"{name} is damaged" in memtui("remember", NO).stderr
    assert len(memtui_json("conflicts")) == 1 and not models.weighed
    assert name == "model.safetensors" or not store.exists("SELECT 1 FROM fact_vectors")


def test_a_fault_in_the_background_is_shown_and_can_be_mended(store, models, app, memory):
    models.fault = SemanticError("The judge can't be loaded: cut short")
    for text in (YES, NO):
        app.facts.remember(text)
    models.run_background(store.home)
    assert "cut short" in memory.semantic.fault() and not models.woken
    with pytest.raises(SemanticError):
        memory.semantic.judge()
    models.fault = None
    memory.semantic.judge()
    assert not (memory.conflicts.list() or memory.semantic.fault())


def test_turning_it_off_while_it_works_is_no_fault(store, models, app):
    for text in (OLD, NEW, THIRD):
        app.facts.remember(text)
    models.meanwhile = lambda: setup.turn_off(store)
    models.run_background(store.home)
    assert len(models.weighed) == 1 and not app.semantic.fault(only_news=True)


def test_its_arrival_is_one_step_that_is_told_once_and_not_made_again(
    store, stand_ins, arrive, memory, rows
):
    stand_ins.say(SAME, OLD, NEW)
    stand_ins.say(CLASH, THIRD, RULE)
    for text in (YES, NO, OLD, NEW, THIRD, RULE):
        memory.facts.remember(text)
    before = rows()
    arrive()
    memory.semantic.judge()
    news = memory.capture.clean_up_news()
    assert news == Cleaned(closed=1, raised=1, merged=1, judge=run.VERSION)
    assert memory.capture.clean_up_news() is None
    stand_ins.weighed.clear()
    assert memory.capture.undo_clean_up().summary == "the clean-up by the local judge"
    assert not stand_ins.weighed
    store.execute("DELETE FROM judged")
    memory.semantic.judge()
    assert rows() == before


def test_a_command_on_a_terminal_tells_once_what_was_done_in_the_background(
    arrive, memory, capsys, monkeypatch
):
    for text in (YES, NO):
        memory.facts.remember(text)
    arrive()
    memory.semantic.judge()
    assert not memtui("facts").stderr
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    for _ in range(2):
        main(["facts"])
    assert capsys.readouterr().err.count("closed 1 false conflict.") == 1


def test_its_arrival_takes_no_undo_of_the_persons(store, stand_ins, arrive, memory):
    stand_ins.say(SAME, OLD, NEW)
    for text in (YES, NO, OLD, NEW):
        memory.facts.remember(text)
    arrive()
    memory.semantic.judge()
    assert NEW in memory.undo().summary
    assert statuses(store) == dict.fromkeys((YES, NO, OLD), "current")


def test_undoing_it_half_way_ends_it(store, stand_ins, arrive, memory, app, monkeypatch):
    stand_ins.say(SAME, OLD, NEW)
    for text in (YES, NO, OLD, NEW):
        memory.facts.remember(text)
    arrive()
    monkeypatch.setattr(run, "ROUND_SECONDS", 0)
    run.judge_all(store, pause=lambda: app.conflicts.list() or app.capture.undo_clean_up())
    assert statuses(store) == {YES: "disputed", NO: "disputed", OLD: "current", NEW: "current"}


def upgrade(store):
    script = next((ROOT / "core" / "store").glob("0003_*.sql")).read_text()
    store.execute(script[script.index("INSERT INTO clean_up") :].partition(";")[0])


@pytest.fixture
def upgraded(store, memory):
    """Has a false conflict of the earlier rules, a true one, and two on other evidence."""
    old, new, third, rule = (memory.facts.remember(text) for text in (OLD, NEW, THIRD, RULE))
    memory.facts.remember(YES)
    memory.facts.remember(NO)
    memory.conflicts.mark(third, rule)
    with store.writing():
        record_clash(Action(store, MEMTUI), old, new, "invoices", Party.RULES)
        record_clash(Action(store, MEMTUI), old, third, "", Party.MODEL)
    upgrade(store)


@pytest.mark.usefixtures("upgraded")
def test_an_upgrade_closes_false_conflicts_with_no_model(store, memory, rows):
    before = rows()
    assert "closed 1 false conflict." in memtui("ingest").stderr
    assert sorted(c.raised_by for c in memory.conflicts.list()) == ["model", "person", "rules"]
    memtui("undo", "--clean-up")
    assert rows() == before


@pytest.mark.usefixtures("upgraded")
def test_the_judge_may_raise_what_only_the_rules_closed(store, stand_ins, arrive, memory):
    stand_ins.say(CLASH, OLD, NEW)
    clean_up(store)
    arrive()
    memory.semantic.judge()
    assert sorted(c.raised_by for c in memory.conflicts.list()) == ["judge", "model", "person"]


@pytest.mark.usefixtures("upgraded")
def test_both_clean_ups_are_told_each_with_what_undoes_it(store, stand_ins, arrive, rows):
    before = rows()
    clean_up(store)
    arrive()
    *_, first, second = memtui("semantic", "index").stdout.splitlines()
    assert first.startswith("This version") and "run 2 times" in first
    assert second.startswith("The local judge") and "times" not in second
    for _ in range(2):
        memtui("undo", "--clean-up")
    assert rows() == before


def test_an_override_is_not_told_as_a_conflict(stand_ins, arrive, memory):
    stand_ins.say(CLASH, OLD, NEW)
    stand_ins.say(CLASH, OLD, THIRD)
    memory.facts.remember(OLD, everywhere=True)
    memory.facts.remember(NEW)
    arrive()
    assert ": let a project override 1 global fact." in memtui("semantic", "index").stdout
    memory.facts.remember(THIRD)
    assert memory.judged.outcomes and not memory.judged.conflicts


@pytest.mark.usefixtures("upgraded")
def test_the_rules_leave_what_the_judge_confirmed(store, stand_ins, arrive, memory):
    stand_ins.say(CLASH, OLD, NEW)
    arrive()
    memory.semantic.judge()
    assert clean_up(store) is None


async def test_the_app_wakes_the_judge_and_tells_what_it_did(store, stand_ins, arrive, memory):
    for text in (YES, NO):
        memory.facts.remember(text)
    arrive()
    async with running(store) as app:
        assert not stand_ins.loaded
        stand_ins.run_background(store.home)
        await app.see("closed 1 false conflict")


@pytest.mark.usefixtures("real_models")
def test_the_real_judge_through_a_hook_and_the_background(store, hooks, logs):
    log = Transcript(logs, days_ago=0).prompt("Always write commit messages in English.")
    hooks.fire("stop", log.reply("OK.").prompt("Always write commit messages in German."))
    wait_until(lambda: store.value("SELECT count(*) FROM judged") == 2)
    assert {*statuses(store).values()} == {"disputed"}


@pytest.mark.parametrize(("is_imported", "left"), [(False, 1), (True, 0)])
def test_a_faint_sign_keeps_an_old_conflict_but_between_imported_lines(
    store, memory, tmp_path, is_imported, left
):
    texts = ("The retry limit is 3", "Failed jobs get 5 retries")
    rules = repository(tmp_path / "project") / "AGENTS.md"
    rules.write_text("".join(f"- {text}\n" for text in texts))
    for command in (
        [("import", rules, "--yes")] if is_imported else [("remember", t) for t in texts]
    ):
        memtui(*command, cwd=rules.parent)
    assert {*statuses(store).values()} == {"current"}
    with store.writing():
        record_clash(Action(store, MEMTUI), *memory.facts.get_many([1, 2]), "", Party.RULES)
    upgrade(store)
    clean_up(store)
    assert store.value("SELECT count(*) FROM open_conflicts") == left
