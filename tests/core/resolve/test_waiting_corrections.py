"""A correction disputes the old rule even while it waits in the inbox."""

from dataclasses import replace
from itertools import permutations

import pytest

from memtui.core import clock
from memtui.core.capture import learn
from memtui.core.capture.ingest import ingest
from memtui.core.curate import conflicts
from memtui.core.curate import facts as curate
from memtui.core.curate.guesses import drop_guess
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.distill.claims import parse_fact
from memtui.core.maintenance.sweep import sweep
from memtui.core.model import Doubt
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.journal import MEMTUI, Action
from memtui.core.store.view import EVERYTHING
from memtui.hooks.mcp import read_tools
from support import Transcript, fact_about, memory_on, memtui, memtui_json, repository, statuses

RULE, CORRECTION = "Never deploy on Fridays", "Friday deploys are ok now"
DISPUTED = {RULE: "disputed", CORRECTION: "proposed"}


@pytest.fixture(autouse=True)
def doubts(monkeypatch):
    """The distiller is sure of the rule alone, and has these doubts."""
    doubted = {}

    def distill(text, *_):
        found = parse_fact(text)
        claim = replace(found.claim, confidence=0.9 if text == RULE else 0.6)
        return [replace(found, claim=claim, doubt=doubted.get(text))] * (" " in text)

    monkeypatch.setattr(learn, "distill", distill)
    return doubted


@pytest.fixture
def conflict(store, said):
    said(RULE, days_ago=9)
    said(CORRECTION, days_ago=2)
    (found,) = list_conflicts(store, EVERYTHING)
    return found


@pytest.mark.parametrize("order", permutations([(RULE, 9), (CORRECTION, 2)]))
def test_it_disputes_the_rule_whichever_is_read_first(store, said, order):
    for text, days_ago in order:
        said(text, days_ago=days_ago)
    assert statuses(store) == DISPUTED
    (listed,) = memtui_json("conflicts", "--all")
    assert listed["waiting"] == fact_about(store, "ok now").id
    assert listed["suggestion"]["keep"] is None


@pytest.mark.parametrize("order", permutations([(RULE, 2), (CORRECTION, 9)]))
def test_an_earlier_remark_corrects_nothing(store, said, order):
    for text, days_ago in order:
        said(text, days_ago=days_ago)
    assert statuses(store)[RULE] == "current"


@pytest.mark.parametrize("whose", [Doubt.PASTED, Doubt.UNSURE, "a script's", "an agent's"])
def test_only_the_persons_own_words_dispute(store, said, shop, doubts, whose):
    said(RULE, days_ago=9)
    if whose == "an agent's":
        remember(store, CORRECTION, shop, actor="claude")
    elif whose == "a script's":
        said(CORRECTION, entrypoint="sdk-cli")
    else:
        doubts[CORRECTION] = whose
        said(CORRECTION)
    assert statuses(store) == {RULE: "current", CORRECTION: "proposed"}


def test_a_projects_remark_leaves_a_global_rule_alone(store, said):
    remember(store, RULE, None)
    said(CORRECTION, days_ago=-0.01)
    assert statuses(store) == {RULE: "current", CORRECTION: "proposed"}


@pytest.mark.parametrize(
    ("how", "rule", "correction"),
    [
        (lambda s, c: conflicts.keep(s, c, c.newer.id), "superseded", "current"),
        (lambda s, c: conflicts.keep(s, c, c.older.id), "current", "rejected"),
        (conflicts.keep_both, "current", "current"),
        (conflicts.dismiss, "current", "proposed"),
        (conflicts.keep_neither, "rejected", "rejected"),
        (lambda s, c: curate.reject(s, [c.newer]), "current", "rejected"),
        (lambda s, c: curate.reject(s, [c.older]), "rejected", "proposed"),
    ],
)
def test_one_step_settles_it_and_undo_opens_it_again(store, conflict, how, rule, correction):
    how(store, conflict)
    assert statuses(store) == {RULE: rule, CORRECTION: correction}
    assert list_conflicts(store, EVERYTHING) == []
    undo(store)
    assert statuses(store) == DISPUTED


def test_accepting_it_after_it_was_called_no_conflict_leaves_the_rule_alone(store, conflict):
    conflicts.dismiss(store, conflict)
    curate.accept(store, [conflict.newer])
    assert statuses(store) == {RULE: "current", CORRECTION: "current"}


def test_a_kept_correction_meets_the_other_facts(store, said, shop):
    remember(store, RULE, None)
    remember(store, "Do not deploy on Fridays or at night", shop)
    said(CORRECTION, days_ago=-0.01)
    (conflict,) = list_conflicts(store, EVERYTHING)
    conflicts.keep(store, conflict, conflict.waiting.id)
    assert store.column("SELECT state FROM conflicts ORDER BY id")[-1] == "override"
    assert memtui_json("explain", conflict.waiting.id)["overrides"] == [1]


def test_dropping_it_ends_the_dispute(store, conflict):
    with store.writing():
        drop_guess(Action(store, MEMTUI), conflict.newer, "An errand.")
    assert statuses(store) == {RULE: "current"}


def test_its_expiry_ends_the_dispute(store, conflict, monkeypatch):
    later = clock.now() + 91 * clock.DAY
    monkeypatch.setattr(clock, "now", lambda: later)
    sweep(store, 10)
    assert statuses(store) == {RULE: "current", CORRECTION: "superseded"}


def test_rewinding_it_ends_the_dispute(store, said, logs):
    said(RULE, days_ago=9)
    log = Transcript(logs).prompt("Hello").reply("Hi.")
    fork = log.records[-1]["uuid"]
    ingest(store, [log.prompt(CORRECTION).reply("OK.").path])
    assert statuses(store) == DISPUTED
    ingest(store, [log.prompt("Thanks", parentUuid=fork).reply("OK.").path])
    assert statuses(store) == {RULE: "current"}


def test_agents_are_warned_and_never_given_the_unaccepted_words(store, said, home):
    root = repository(home / "app")
    said(RULE, days_ago=9, cwd=root)
    memtui("publish", "--mode", "shared", "--to", root / "AGENTS.md", cwd=root)
    said("Look at the release script", CORRECTION, cwd=root)  # the brief gives its opening
    memory = memory_on(store)
    told = [
        memtui("brief", cwd=root).stdout,
        read_tools.recall(memory, "deploy on Friday"),
        read_tools.conflicts(memory),
        read_tools.explain(memory, "1"),
    ]
    memtui("publish", "--mode", "shared", "--to", root / "AGENTS.md", cwd=root)
    told.append((root / "AGENTS.md").read_text())
    for text in told:
        assert f"{RULE} (disputed" in text and "ok now" not in text


def test_it_survives_an_export(store, conflict, home):
    memtui("export", "--all", "--format", "json", home / "out.json")
    other = {"MEMTUI_HOME": str(home / "other")}
    memtui("import", home / "out.json", "--mine", "--yes", env=other)
    assert [one["waiting"] for one in memtui_json("conflicts", "--all", env=other)] == [2]


def test_an_errand_stays_in_the_inbox_however_often_it_is_said(store, said):
    for days_ago in (9, 6, 3, 1):
        said("Let's continue the testing", days_ago=days_ago)
    assert [*statuses(store).values()] == ["proposed"]
    assert fact_about(store, "testing").times_said == 4
