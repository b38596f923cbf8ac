"""What is done with each verdict of the local judge, and what undoes it."""

import sqlite3
from dataclasses import replace

import pytest
from judging import ALIKE, CHANGE, CLASH, SAME

from memtui import open as open_memory
from memtui.core.api import EVERYTHING, View
from memtui.core.capture.ingest import ingest
from memtui.core.capture.rewind import take_back_facts
from memtui.core.curate.remember import typed_statement
from memtui.core.judging import run
from memtui.core.model import Authority, Kind, Party, Receipt
from memtui.core.resolve import meaning
from memtui.core.resolve.resolver import learn
from memtui.core.resolve.settle import record_clash
from memtui.core.store.journal import MEMTUI, Action
from memtui.core.store.projects import ensure_project
from support import Transcript, fact_about, memtui, memtui_json, repository, statuses

OLD, NEW, THIRD = "Invoices go out on paper", "Customers get a PDF by mail", "Refunds need a note"
YES, NO = "We use pnpm", "We use yarn"  # the rules see a clash
pytestmark = pytest.mark.usefixtures("models")


def stored(store, project, text, authority, speaker="claude", **claim):
    """A fact in force from someone other than the person, which the judge has yet to see."""
    said = typed_statement(text)
    receipt = Receipt(quote=text, speaker=speaker, authority=authority, at=store.now())
    with store.writing():
        statement = replace(said, claim=replace(said.claim, **claim))
        return learn(Action(store, MEMTUI), statement, receipt, project)


def test_a_command_prints_what_the_judge_made_of_its_fact(models):
    models.say(SAME, OLD, NEW)
    models.say(CLASH, OLD, THIRD)
    first, second = (memtui_json("remember", text) for text in (OLD, NEW))
    assert second["id"] == first["id"] and second["aliases"] == [NEW]
    assert "Conflict 1 with fact 1" in memtui("remember", THIRD).stdout
    assert len(memtui_json("conflicts")) == 1 and not models.woken


def test_the_judges_chances_reach_the_store(models, memory, monkeypatch):
    monkeypatch.setattr(run, "weigh", meaning.weigh)
    models.say(CLASH, YES, NO)
    memory.facts.remember(YES)
    assert memory.facts.remember(NO).status == "disputed"
    assert models.loaded == ["embedder", "judge"]


@pytest.mark.parametrize(
    ("verdict", "entry", "left"),
    [
        (SAME, "merged", {OLD: "current", NEW: "superseded"}),
        (CLASH, "disputed", {OLD: "disputed", NEW: "disputed"}),
        (CHANGE, "superseded", {OLD: "superseded", NEW: "current"}),
    ],
)
@pytest.mark.parametrize("route", ["remember", "edit", "background"])
def test_undo_takes_a_verdict_back_with_its_cause(
    store, models, memory, app, rows, route, verdict, entry, left
):
    models.say(verdict, OLD, NEW)
    memory.facts.pin(memory.facts.remember(OLD))
    third = memory.facts.remember(THIRD)
    before = rows()
    if route == "edit":
        memory.facts.edit(third, NEW)
    elif route == "remember":
        memory.facts.remember(NEW)
    else:
        app.facts.remember(NEW)
        assert statuses(store)[NEW] == "current"
        models.run_background(store.home)
    assert left.items() <= statuses(store).items()
    assert memory.ledger.list()[0].action == entry
    assert NEW in memory.undo().summary
    assert rows() == before


def test_a_verdict_neither_takes_an_undo_nor_blocks_one(store, models, memory, said):
    rule = "Never force-push to main"
    models.say(CLASH, OLD, rule)
    memory.facts.remember(OLD)
    said(rule, days_ago=0)
    memory.semantic.judge()
    assert statuses(store) == {OLD: "disputed", rule: "disputed"}
    memory.undo()
    assert statuses(store) == {rule: "current"}


def test_a_merged_fact_that_the_person_brings_back_stays(store, models, memory):
    models.say(SAME, OLD, NEW)
    memory.facts.remember(OLD)
    memory.facts.remember(NEW)
    memory.facts.accept(fact_about(store, "PDF"))
    assert statuses(store) == {OLD: "current", NEW: "current"}


def test_a_rewound_turn_takes_its_verdict_along(store, models, memory, logs, rows):
    rule = "Never force-push to main"
    models.say(SAME, OLD, rule)
    memory.facts.remember(OLD)
    before = rows()
    ingest(store, [Transcript(logs).prompt(rule).reply("OK.").path])
    memory.semantic.judge()
    assert fact_about(store, "paper").aliases == (rule,)
    with store.writing():
        take_back_facts(store, store.value("SELECT id FROM sessions"), 0, store.now())
    assert rows() == before


def test_a_false_alarm_of_the_rules_is_closed_and_stays_so(store, models, memory):
    memory.facts.remember(YES)
    assert memory.facts.remember(NO).status == "current"
    assert memory.ledger.list()[0].rationale == f"The local judge finds no conflict with: {YES}"
    assert memory.facts.remember(NO).status == "current"
    assert len(models.weighed) == 1


@pytest.mark.parametrize("party", [Party.PERSON, Party.REPOSITORY, Party.MODEL, Party.IMPORT])
def test_a_conflict_on_other_evidence_is_not_the_judges(store, models, memory, shop, party):
    models.say(SAME, YES, NO)
    sides = [stored(store, shop, text, Authority.PERSON) for text in (YES, NO)]
    with store.writing():
        record_clash(Action(store, MEMTUI), *sides, "", party)
    memory.semantic.judge()
    assert [conflict.raised_by for conflict in memory.conflicts.list()] == [party]
    assert not models.loaded.count("judge")


def test_what_the_person_kept_is_not_raised_again(store, models, memory, monkeypatch):
    models.say(CLASH, OLD, NEW)
    memory.facts.remember(OLD)
    memory.facts.remember(NEW)
    memory.conflicts.keep_both(memory.conflicts.list()[0])
    monkeypatch.setattr(run, "VERSION", run.VERSION + 1)
    run.judge_all(store)
    assert not memory.conflicts.list() and len(models.weighed) == 1


def test_the_judges_conflict_outlives_an_edit_that_it_still_holds_for(models, memory):
    models.say(CLASH, OLD, NEW)
    models.say(CLASH, OLD + " only", NEW)
    old = memory.facts.remember(OLD)
    memory.facts.remember(NEW)
    assert memory.facts.edit(old.id, OLD + " only").status == "disputed"
    assert memory.facts.edit(old.id, THIRD).status == "current"


def test_only_the_persons_words_retire_a_fact(store, models, memory, shop):
    models.say(CHANGE, OLD, NEW)
    for text in (OLD, NEW):
        stored(store, shop, text, Authority.PERSON, "rules file")
    memory.semantic.judge()
    assert statuses(store) == {OLD: "disputed", NEW: "disputed"}


def test_a_merge_keeps_the_wording_of_the_higher_authority(store, models, memory, shop):
    models.say(SAME, OLD, NEW)
    stored(store, shop, OLD, Authority.AGENT)
    kept = memory.facts.remember(NEW)
    assert (kept.text, kept.aliases) == (NEW, (OLD,))


@pytest.mark.parametrize(
    ("speaker", "kind"), [(Authority.CURATED, "rule"), (Authority.AGENT, "lesson")]
)
def test_a_merge_keeps_the_persons_rule_a_rule(store, models, memory, shop, speaker, kind):
    models.say(SAME, OLD, NEW)
    memory.facts.remember(OLD, kind="lesson")
    stored(store, shop, NEW, speaker, kind=Kind.RULE)
    memory.semantic.judge()
    assert [(fact.text, fact.kind) for fact in memory.facts.list()] == [(OLD, kind)]


@pytest.mark.parametrize("way", ["dismiss", "keep_both"])
@pytest.mark.parametrize("rival", [THIRD, NO])
def test_a_settled_conflict_is_not_raised_again_over_the_wording_that_stays(
    store, models, memory, shop, rows, way, rival
):
    models.say(SAME, OLD, YES)
    for text in (OLD, YES):
        models.say(CLASH, text, rival)
    for text in (rival, OLD):
        stored(store, shop, text, Authority.PERSON)
    memory.semantic.judge()
    getattr(memory.conflicts, way)(*memory.conflicts.list())
    before = rows()
    memory.facts.remember(YES)
    assert len(memory.facts.list()) == 2 and not memory.conflicts.list()
    memtui("undo")
    assert rows() == before


def test_a_merge_keeps_the_wording_that_has_the_persons_reason(store, models, memory):
    fuller = f"{NEW} because it is cheaper"
    models.say(SAME, OLD, fuller)
    memory.facts.remember(OLD)
    kept = memory.facts.remember(fuller)
    assert (kept.rationale, kept.aliases) == ("it is cheaper", (OLD,))


def test_an_agent_that_quotes_the_person_rewords_nothing(store, models, memory, shop):
    models.say(SAME, OLD, NEW)
    stored(store, shop, OLD, Authority.PERSON)
    stored(store, shop, NEW, Authority.PERSON, rationale="it is cheaper")
    memory.semantic.judge()
    assert statuses(store) == {OLD: "current", NEW: "current"}


@pytest.mark.parametrize("way", ["--session", "--matching"])
@pytest.mark.parametrize("gone", [0, 1])
def test_forgetting_one_of_two_merged_wordings_erases_it_and_leaves_the_other(
    store, models, memory, logs, way, gone
):
    texts = ["Never mail invoices on vellum", "Never post bills because stamps are dear"]
    sessions = [Transcript(logs, days_ago=2 - n).prompt(f"{texts[n]}.") for n in (0, 1)]
    ingest(store, [logs])
    models.say(SAME, *texts)
    memory.semantic.judge()
    assert len(memory.facts.list()) == 1
    word = ("vellum", "stamps")[gone]
    done = memtui_json("forget", way, sessions[gone].id if way == "--session" else word, "--yes")
    assert not done["replaced"]
    assert statuses(store) == {texts[1 - gone]: "current"}
    assert word not in "".join(store.db.iterdump())


@pytest.mark.parametrize(
    "claim", [{"rationale": "I say so"}, {"scope": "global"}, {"paths": ("legacy/",)}]
)
def test_a_merge_that_would_widen_something_is_only_suggested(store, models, memory, shop, claim):
    models.say(SAME, OLD, NEW)
    memory.facts.remember(OLD)
    stored(store, shop, NEW, Authority.AGENT, **claim)
    memory.semantic.judge()
    assert statuses(store) == {OLD: "current", NEW: "current"}
    assert [found.id for found in memory.review.list()] == ["merge-1-2"]


def test_a_suggested_merge_goes_when_it_is_dismissed_or_reworded(models, memory):
    for text in (NEW, THIRD):
        models.say(ALIKE, OLD, text)
    for text in (OLD, NEW, THIRD):
        memory.facts.remember(text)
    assert [found.id for found in memory.review.list()] == ["merge-1-3"]
    memory.review.dismiss("merge-1-3")
    assert [found.id for found in memory.review.list()] == ["merge-1-2"]
    memory.facts.edit(2, "The weather is of no account")
    assert not memory.review.list()


def test_a_projects_fact_overrides_a_global_one_only_on_the_persons_word(
    store, models, memory, shop
):
    everywhere = memory.facts.remember(OLD, everywhere=True)
    models.say(CLASH, OLD, NEW)
    models.say(CLASH, OLD, THIRD)
    stored(store, shop, THIRD, Authority.REPOSITORY, "rules file")
    memory.facts.remember(NEW)
    memory.semantic.judge()
    assert [fact.text for fact in memory.facts.explain(everywhere).overrides] == [NEW]


def test_a_waiting_correction_disputes_the_fact_in_force(store, models, memory, said):
    correction = "Maybe we should use Tailwind for styling"
    memory.facts.remember(OLD)
    said(correction, days_ago=-0.001)
    (proposal,) = memory.facts.list("proposed")
    models.say(CHANGE, OLD, proposal.text)
    memory.semantic.judge()
    assert memory.conflicts.list()[0].waiting.id == proposal.id


def test_a_fact_that_changes_while_it_is_weighed_is_weighed_again(store, models, memory, app):
    def edit_elsewhere():
        models.meanwhile = lambda: None
        with app.reopen() as other:
            other.wait_for_locks(0)  # so the judge holds no lock
            other.facts.edit(1, THIRD)

    models.say(SAME, OLD, NEW)
    memory.facts.remember(OLD)
    models.meanwhile = edit_elsewhere
    memory.facts.remember(NEW)
    assert statuses(store) == {THIRD: "current", NEW: "current"}
    assert (THIRD, NEW) in models.weighed


def test_projects_meet_when_they_are_merged_and_part_again(store, models, memory, shop, rows):
    models.say(SAME, OLD, NEW)
    blog = ensure_project(store, "/home/dev/blog")
    memory.facts.remember(OLD)
    memory.within(View(blog.id)).facts.remember(NEW)
    assert not models.loaded
    receipts = rows()[1]
    assert memory.projects.merge(blog, memory.project).repeats == 1
    memory.undo()
    assert statuses(store) == {OLD: "current", NEW: "current"} and rows()[1] == receipts


def test_an_import_counts_what_the_judge_did_and_is_undone_whole(models, memory, tmp_path, rows):
    rules = repository(tmp_path / "project") / "AGENTS.md"
    rules.write_text(f"- {NEW}\n- {THIRD}\n- {YES}\n- {NO}\n")
    memtui("remember", OLD, cwd=rules.parent)
    before = rows()
    models.say(SAME, OLD, NEW)
    models.say(CLASH, THIRD, YES)
    for flag in ("--dry-run", "--yes"):
        outcome = memtui_json("import", rules, flag, cwd=rules.parent)
        counts = [outcome[name] for name in ("facts", "retired", "repeats", "changed", "conflicts")]
        assert counts == [3, 0, 1, 0, 1]
    assert len(memory.within(EVERYTHING).conflicts.list()) == 1
    memory.undo()
    assert rows() == before


def test_a_merged_rule_stays_while_its_file_has_either_line(store, models, tmp_path):
    rules = repository(tmp_path / "project") / "AGENTS.md"
    models.say(SAME, OLD, NEW)
    for lines, status in (((OLD, NEW), "current"), ((NEW,), "current"), ((THIRD,), "superseded")):
        rules.write_text("".join(f"- {line}\n" for line in lines))
        memtui("import", rules, "--yes", cwd=rules.parent)
        assert statuses(store)[OLD] == status


def test_forgetting_a_side_leaves_nothing_of_the_pair(store, models, memory):
    models.say(ALIKE, YES, NO)
    for text in (YES, NO):
        memory.facts.remember(text)
    memtui("forget", "--fact", "1", "--yes")
    assert not any(YES in entry.rationale for entry in memory.ledger.list())
    for table in ("likenesses", "verdicts"):
        assert not store.exists(f"SELECT 1 FROM {table}")


def test_a_mark_in_an_export_outweighs_the_judge(memory, tmp_path):
    for text in (YES, NO):
        memory.facts.remember(text)
    memory.transfer.export_json(ours := tmp_path / "ours.json")
    with open_memory(home=tmp_path / "laptop", all_projects=True) as other:
        other.transfer.import_path(ours, mine=True)
        assert not other.conflicts.list()
        other.conflicts.mark(*other.facts.list())
        other.transfer.export_json(theirs := tmp_path / "theirs.json")
    memory.transfer.import_path(theirs, mine=True)
    assert [conflict.marked for conflict in memory.conflicts.list()] == [True]


def test_the_past_is_as_it_was_before_a_verdict(store, models, memory, app):
    models.say(SAME, OLD, NEW)
    for text in (OLD, NEW):
        app.facts.remember(text)
    moment = store.now()
    models.run_background(store.home)
    with memory.as_of(moment) as past:
        assert (len(past.facts.list()), len(memory.facts.list())) == (2, 1)


def test_a_locked_store_leaves_the_fact_to_the_background(store, models, memory):
    other = sqlite3.connect(store.home.store, isolation_level=None)
    models.say(CLASH, OLD, NEW)
    memory.facts.remember(OLD)
    memory.wait_for_locks(0)
    models.meanwhile = lambda: other.execute("BEGIN IMMEDIATE")
    assert memory.facts.remember(NEW).status == "current"
    other.close()
    models.meanwhile = lambda: None
    models.run_background(store.home)
    assert statuses(store)[NEW] == "disputed"
