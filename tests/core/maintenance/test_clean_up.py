"""After an upgrade, the earlier distiller's guesses are judged again."""

import os
from dataclasses import replace

import pytest

from driving import running
from memtui.core.capture import learn
from memtui.core.curate import conflicts
from memtui.core.curate import facts as curate
from memtui.core.curate.guesses import drop_guess
from memtui.core.curate.remember import remember
from memtui.core.distill.claims import parse_fact
from memtui.core.locking import try_lock
from memtui.core.maintenance import clean_up as job
from memtui.core.maintenance.clean_up import clean_up
from memtui.core.store import pace
from memtui.core.store.archive_file import archive_files
from memtui.core.store.clean_up import Cleaned
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.journal import MEMTUI, Action
from memtui.core.store.model_calls import note_progress
from memtui.core.store.view import EVERYTHING
from support import ROOT, fact_about, memtui, memtui_json, repository, statuses, stored_bytes

SURE, UNSURE = 0.9, 0.5
RULE, HEDGE, ERRAND = "Never commit secrets", "We use Tailwind", "Fix the footer"
YARN, PNPM, BUN = "We use yarn", "We switched from yarn to pnpm", "We switched from pnpm to bun"
BEFORE = dict.fromkeys((RULE, HEDGE, ERRAND), "current")
AFTER = {RULE: "current", HEDGE: "proposed"}


class Distiller:
    """It takes any sentence for a fact, until the upgrade. Then it knows only some."""

    def __init__(self, store):
        self.store, self.confidence, self.otherwise = store, {}, SURE

    def __call__(self, text, *_):
        found, confidence = parse_fact(text), self.confidence.get(text, self.otherwise)
        return [replace(found, claim=replace(found.claim, confidence=confidence))] * (
            confidence > 0
        )

    def upgrade(self, sure=(), unsure=()):
        self.confidence = dict.fromkeys(sure, SURE) | dict.fromkeys(unsure, UNSURE)
        self.otherwise = 0
        script = next((ROOT / "core" / "store").glob("0003_*.sql")).read_text()
        self.store.execute(script[script.index("INSERT INTO clean_up") :].partition(";")[0])


@pytest.fixture
def distiller(store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(learn, "distill", standing_in := Distiller(store))
        yield standing_in


@pytest.fixture
def upgraded(distiller, said):
    """One session for each of the three outcomes."""
    logs = {text: said(text, days_ago=9) for text in BEFORE}
    distiller.upgrade([RULE], [HEDGE])
    return logs


def memory(store):
    tables = ("facts", "receipts", "conflicts")
    return [store.tuples(f"SELECT * FROM {table} ORDER BY id") for table in tables]


def test_each_guess_goes_where_todays_distiller_would_put_it(store, distiller, said):
    waiting = ["We use Redis", "We use Celery", "Look at the header"]
    distiller.confidence = dict.fromkeys(waiting, UNSURE)
    said(*BEFORE, *waiting)
    distiller.upgrade([RULE, "We use Redis"], [HEDGE, "We use Celery"])
    assert clean_up(store) == Cleaned(dropped=1, doubted=1, cleared=1, revised=0)
    assert statuses(store) == AFTER | dict.fromkeys(waiting[:2], "proposed")
    dropped = [
        entry["text"] for entry in memtui_json("ledger", "--all") if entry["action"] == "dropped"
    ]
    assert {*dropped} == {ERRAND, "Look at the header"}


def test_a_rule_in_so_many_words_is_asked_about_instead(store, distiller, said):
    said(RULE)
    distiller.upgrade()
    assert clean_up(store) == Cleaned(0, 1, 0, 0) and statuses(store) == {RULE: "proposed"}


def test_one_undo_brings_it_all_back_for_good(store, upgraded):
    before = memory(store)
    clean_up(store)
    assert "the clean-up after the upgrade" in memtui("undo").stdout
    assert memory(store) == before
    assert clean_up(store) is None and statuses(store) == BEFORE
    assert "no clean-up to undo" in memtui("undo", "--clean-up", code=1).stderr


def test_it_doesnt_take_an_undo_meant_for_the_persons_own_change(store, upgraded, shop):
    remember(store, "We use Go", shop)
    clean_up(store)
    memtui("undo")
    assert statuses(store) == AFTER
    remember(store, "We use Rust", shop)
    memtui("undo", "--clean-up")
    assert statuses(store) == BEFORE | {"We use Rust": "current"}


def test_nor_does_it_after_an_erasure_has_shortened_the_journal(store, distiller, said, shop):
    said(*BEFORE)
    erased = said(YARN, "We use Redis", "We use Celery", "We use Sentry")
    distiller.upgrade([RULE], [HEDGE])
    memtui("forget", "--session", erased.id, "--yes")
    remember(store, "We use Go", shop)
    clean_up(store)
    memtui("undo")
    assert statuses(store) == AFTER


def test_a_dropped_guess_is_forgotten_with_its_session_after_an_export(
    store, distiller, said, home, monkeypatch
):
    said("Look at the header", days_ago=2)
    erased = said(ERRAND, days_ago=3)
    distiller.upgrade()
    clean_up(store)
    memtui("export", str(home / "memory.json"), "--all")
    monkeypatch.setenv("MEMTUI_HOME", str(home / "second"))
    memtui("import", str(home / "memory.json"), "--mine", "--yes")
    memtui("forget", "--session", erased.id, "--yes")
    left = {entry["text"] for entry in memtui_json("ledger", "--all")}
    assert ERRAND not in left and "Look at the header" in left


def test_a_new_store_has_none(store, said):
    said("Never commit secrets")
    assert not store.exists("SELECT 1 FROM clean_up") and clean_up(store) is None


def test_one_that_changes_nothing_is_no_step_of_undo(store, distiller, said):
    said(RULE)
    distiller.upgrade([RULE])
    assert clean_up(store) is None
    assert "nothing to undo" in memtui("undo", code=1).stderr


def confirm_by_model(store, fact):
    with store.writing():
        Action(store, "model").log("repeated", fact)


@pytest.mark.parametrize(
    "vouch",
    [
        lambda store, fact: curate.accept(store, [fact]),
        lambda store, fact: curate.pin(store, [fact], True),
        lambda store, fact: curate.annotate(store, fact, reason="It overlaps"),
        lambda store, fact: remember(store, ERRAND, fact.project_id),
        lambda store, fact: conflicts.dispute(store, fact, fact_about(store, "secrets")),
        lambda store, fact: note_progress(store, 3, store.value("SELECT max(id) FROM events")),
        lambda store, fact: store.insert(
            "confirmations", {"fact_id": fact.id, "path": "a", "saying": "", "at": 0}
        ),
        confirm_by_model,
    ],
)
def test_what_anyone_vouched_for_stays(store, upgraded, vouch):
    vouch(store, fact_about(store, "footer"))
    assert clean_up(store) == Cleaned(0, 1, 0, 0)
    assert fact_about(store, "footer").in_force


def test_what_was_dictated_or_imported_stays(store, distiller, said, home):
    said("Remember that the footer is blue")
    (home / "AGENTS.md").write_text("- Fix the header first\n")
    memtui("import", home / "AGENTS.md", "--yes")
    before = memory(store)
    distiller.upgrade()
    assert clean_up(store) is None and memory(store) == before and len(before[0]) == 2


def test_what_junk_replaced_comes_back_unless_it_is_junk_too(store, distiller, said):
    for days_ago, text in ((9, YARN), (6, PNPM), (3, BUN)):
        said(text, days_ago=days_ago)
        if text == YARN:
            curate.pin(store, [fact_about(store, "yarn")], True)
    assert [*statuses(store).values()].count("superseded") == 2
    before = memory(store)
    distiller.upgrade([YARN])
    clean_up(store)
    assert statuses(store) == {YARN: "current"} and fact_about(store, "yarn").pinned
    memtui("undo")
    assert memory(store) == before


def test_a_change_that_is_now_doubted_disputes_what_it_replaced(store, distiller, said):
    said(YARN, days_ago=9)
    said(PNPM, days_ago=3)
    distiller.upgrade([YARN], [PNPM])
    clean_up(store)
    assert statuses(store) == {YARN: "disputed", PNPM: "proposed"}


@pytest.fixture
def junk_dispute(store, distiller, said):
    said("Indent with tabs", days_ago=9)
    said("Indent with spaces", days_ago=3)
    assert len(list_conflicts(store, EVERYTHING)) == 1
    distiller.upgrade(["Indent with tabs"])
    clean_up(store)


def test_a_conflict_ends_with_its_junk_side_and_undo_opens_it(store, junk_dispute):
    assert statuses(store) == {"Indent with tabs": "current"}
    memtui("undo")
    assert len(list_conflicts(store, EVERYTHING)) == 1


def test_undo_does_without_a_rival_that_has_gone_since(store, junk_dispute):
    with store.writing():
        drop_guess(Action(store, MEMTUI), fact_about(store, "tabs"), "")
    memtui("undo")
    assert statuses(store) == {"Indent with spaces": "current"}


def test_archived_sessions_are_judged_and_stay_archived(store, upgraded):
    memtui("archive", "--all", "--before", "today", "--yes")
    clean_up(store)
    assert statuses(store) == AFTER
    assert not store.exists("SELECT 1 FROM events WHERE kind = 'prompt'")


@pytest.mark.parametrize("harm", [os.remove, lambda path: path.write_bytes(b"torn")])
def test_a_guess_whose_archive_cant_be_read_stays(store, upgraded, harm):
    memtui("archive", "--session", upgraded[ERRAND].id, "--yes")
    harm(*archive_files(store.home))
    clean_up(store)
    assert statuses(store) == AFTER | {ERRAND: "current"}


def test_a_guess_with_erased_words_stays(store, upgraded):
    store.execute("UPDATE events SET text = 'Fix the [forgotten]' WHERE text = ?", (ERRAND,))
    clean_up(store)
    assert statuses(store)[ERRAND] == "current"


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("how", ["--session", "--matching"])
def test_undo_brings_back_nothing_forgotten(store, upgraded, when, how):
    if when == "after":
        clean_up(store)
    memtui("forget", how, upgraded[ERRAND].id if how == "--session" else "footer", "--yes")
    clean_up(store)
    memtui("undo", "--clean-up")
    assert statuses(store) == {RULE: "current", HEDGE: "current"}
    assert b"footer" not in stored_bytes(store)


class Killed(BaseException):
    pass


@pytest.fixture
def killed(store, upgraded, monkeypatch):
    """It has dropped the errand, and dies in the midst of its next transaction."""

    def die(action, *arguments):
        revise(action, *arguments)
        raise Killed

    revise = job.revise
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(pace.Pace, "is_due", lambda _: True)
        patch.setattr(job, "revise", die)
        clean_up(store)
    assert statuses(store) == {RULE: "current", HEDGE: "current"}


def test_after_a_kill_it_carries_on_as_the_same_step(store, killed):
    assert clean_up(store) == Cleaned(1, 1, 0, 0)
    memtui("undo")
    assert statuses(store) == BEFORE


def test_undone_half_way_it_doesnt_go_on(store, killed):
    memtui("undo")
    assert clean_up(store) is None and statuses(store) == BEFORE


def test_others_write_between_its_batches(store, upgraded, distiller, said, monkeypatch):
    def progress(done, total):
        assert not store.db.in_transaction
        if done == 1:
            distiller.confidence["We use Tailwind!"] = SURE
            said("We use Tailwind!", days_ago=1)

    monkeypatch.setattr(job, "FACTS_AT_ONCE", 1)
    clean_up(store, progress)
    assert statuses(store) == {RULE: "current", HEDGE: "current"}
    memtui("undo")
    assert statuses(store) == BEFORE and fact_about(store, "Tailwind").times_said == 2


def test_only_one_process_does_it(store, upgraded):
    lock = try_lock(str(store.home.data / "clean-up.lock"))
    assert clean_up(store) is None and statuses(store) == BEFORE
    os.close(lock)
    assert clean_up(store) and statuses(store) == AFTER


@pytest.mark.parametrize("mode", ["local", "shared"])
def test_ingest_does_it_and_published_files_follow(distiller, said, home, logs, mode):
    root = repository(home / "app")
    said(RULE, "We use Redis", HEDGE, cwd=root)
    memtui("publish", "--mode", mode, "--to", rules := root / "AGENTS.md", cwd=root)
    assert "Redis" in (before := rules.read_text())
    distiller.upgrade([RULE], [HEDGE])
    first = memtui("ingest", logs).stderr
    assert "dropped 1 fact, moved 1 fact to the inbox" in first and "undo --clean-up" in first
    assert [word in rules.read_text() for word in ("secrets", "Redis", "Tailwind")] == [1, 0, 0]
    assert memtui("ingest", logs).stderr == ""
    memtui("undo", "--clean-up")
    assert rules.read_text() == before


@pytest.fixture
def junk(store, distiller, said):
    """For other processes, whose distiller is the real one. None takes this for a fact."""
    said("What time is it?")
    distiller.upgrade()
    assert len(statuses(store)) == 1


def test_the_worker_does_it(store, junk, hooks):
    hooks.fire("start", source="startup")
    hooks.wait_for_worker()
    assert statuses(store) == {}
    memtui("undo")
    hooks.fire("start", source="startup")
    hooks.wait_for_worker()
    assert len(statuses(store)) == 1


async def test_the_app_does_it_and_says_so_once(store, junk):
    async with running(store) as app:
        assert statuses(store) == {}
        assert "dropped 1 fact." in app.toast and "u puts it all back" in app.toast
    async with running(store) as app:
        assert app.toasts == []
        await app.press("u")
    assert len(statuses(store)) == 1


async def test_the_app_names_the_command_once_u_would_undo_something_else(store, upgraded, shop):
    clean_up(store)
    remember(store, "We use Go", shop)
    async with running(store) as app:
        assert "`memtui undo --clean-up`" in app.toast
