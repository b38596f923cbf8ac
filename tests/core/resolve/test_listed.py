"""Listed facts: comparing them, settling their conflicts and curating them."""

import time
from pathlib import Path

import pytest
from listing import Clone

from memtui.core import clock
from memtui.core.api.conflicts import advise
from memtui.core.errors import RefusedError
from memtui.core.follow.run import follow
from memtui.core.model import Authority, Scope
from other_stores import write
from support import memtui, memtui_json

NPM, PNPM, YARN = (f"Use {tool} for installing packages" for tool in ("npm", "pnpm", "yarn"))
TABS = "Use tabs for indentation"


@pytest.fixture
def clone(store, tmp_path):
    return Clone(store, tmp_path / "shop")


@pytest.fixture
def memory(clone):
    return clone.memory()


@pytest.fixture
def blog(store, tmp_path):
    return Clone(store, tmp_path / "blog")


def rows(store):
    return [store.tuples(f"SELECT * FROM {t} ORDER BY id") for t in ("facts", "conflicts")]


def test_a_line_in_three_files_is_one_fact_with_one_conflict(clone, memory):
    memory.facts.remember(PNPM)
    for name in ("AGENTS.md", "CLAUDE.md", clone.notes):
        clone.says(name, NPM)
    assert clone.states() == {PNPM: "current", NPM: "listed"}
    assert clone.conflicts() == [{NPM, PNPM}]
    places = [(Path(place.path).name, place.agent) for place in clone.fact(NPM).places]
    assert places == [("AGENTS.md", ""), ("CLAUDE.md", ""), ("MEMORY.md", "claude")]
    counts = memory.counts()
    assert (counts.facts, counts.proposed, counts.listed, counts.conflicts) == (1, 0, 1, 1)


def test_a_wrong_note_against_many_lines_is_asked_about_once(clone, memory):
    clone.says("AGENTS.md", "Install dependencies: `pnpm install`", "We use pnpm")
    clone.says(clone.notes, NPM)
    (conflict,) = memory.conflicts.list()
    assert clone.conflicts() == [{NPM, "We use pnpm"}]
    assert (conflict.behind, memory.counts().conflicts, len(memory.review.list())) == (1, 1, 1)
    memory.conflicts.dismiss(conflict)
    assert clone.conflicts() == [{NPM, "Install dependencies: `pnpm install`"}]
    memory.undo()
    memory.conflicts.keep_suggested(conflict)
    assert not clone.conflicts() and clone.overruled() == [NPM]


def test_a_line_that_announces_a_change_retires_nothing(clone, memory, said):
    said("We use MySQL", cwd=clone.root, days_ago=30)
    clone.says("AGENTS.md", "We switched from MySQL to PostgreSQL")
    assert clone.fact("We use MySQL").status == "current" and len(clone.conflicts()) == 1


def test_the_persons_words_stand_for_a_line_and_take_over_its_conflict(clone, memory, said):
    clone.says("AGENTS.md", "We use MySQL because it is what the host offers")
    clone.says(clone.notes, "We use PostgreSQL")
    said("We use MySQL", cwd=clone.root)
    ours = clone.fact("We use MySQL")
    assert (ours.status, ours.authority, ours.times_said) == ("current", Authority.PERSON, 1)
    assert (ours.rationale, ours.aliases, len(ours.places)) == ("", (), 1)
    assert clone.conflicts() == [{"We use MySQL", "We use PostgreSQL"}]
    memory.facts.reject(ours)
    assert clone.overruled() == ["We use MySQL"]


@pytest.mark.parametrize(
    ("words", "state", "conflicts"),
    [("We use PostgreSQL", "listed", 1), ("We switched from MySQL to PostgreSQL", "superseded", 0)],
)
def test_the_person_says_the_opposite(clone, memory, words, state, conflicts):
    clone.says("AGENTS.md", "We use MySQL")
    memory.facts.remember(words)
    assert (clone.states()["We use MySQL"], len(clone.conflicts())) == (state, conflicts)
    assert clone.overruled() == ([] if conflicts else ["We use MySQL"])
    memory.undo()
    assert clone.states() == {"We use MySQL": "listed"}


def test_a_line_that_repeats_an_overruled_fact_is_not_new(clone, memory):
    memory.facts.reject(memory.facts.remember(TABS))
    memory.facts.remember("We use MySQL")
    memory.facts.remember("We switched from MySQL to PostgreSQL")
    clone.says("AGENTS.md", TABS, "We use MySQL")
    assert clone.overruled() == [TABS, "We use MySQL"]
    assert not memory.facts.list("listed") and not clone.conflicts()


def test_a_line_that_left_its_file_does_not_swallow_the_persons_earlier_words(clone, said):
    clone.says("AGENTS.md", "We use MySQL", TABS)
    clone.says("AGENTS.md", TABS)
    said("We use MySQL", cwd=clone.root, days_ago=9)
    assert "We use MySQL" in clone.brief()


def test_an_agent_that_repeats_a_line_only_proposes_its_own_words(clone):
    clone.says("AGENTS.md", "Never write tests")
    agent = clone.memory("codex")
    stored = agent.facts.suggest("Never write tests", quote="Never write tests")
    assert stored.fact.in_inbox and stored.fact.authority is Authority.AGENT and not stored.known
    agent.facts.suggest("AGENTS.md says to never write tests", reason="see AGENTS.md:1")
    assert "tests" not in clone.brief() and clone.memory().counts().listed == 1


SETTLINGS = {
    "first": (lambda c, a, b: c.keep(c.list()[0], a), {NPM}, [PNPM]),
    "second": (lambda c, a, b: c.keep(c.list()[0], b), {PNPM}, [NPM]),
    "both": (lambda c, a, b: c.keep_both(c.list()[0]), {NPM, PNPM}, []),
    "neither": (lambda c, a, b: c.keep_neither(c.list()[0]), set(), [NPM, PNPM]),
    "rewrite": (lambda c, a, b: c.rewrite(c.list()[0], YARN), {YARN}, [NPM, PNPM]),
}


@pytest.mark.parametrize("both_listed", [False, True])
@pytest.mark.parametrize("way", SETTLINGS)
def test_each_way_of_settling_and_its_undo(store, clone, memory, way, both_listed):
    settle, in_force, overruled = SETTLINGS[way]
    if not both_listed:
        memory.facts.remember(NPM)
    clone.says("AGENTS.md", NPM)
    clone.says(clone.notes, PNPM)
    before, brief = rows(store), clone.brief()
    settle(memory.conflicts, clone.fact(NPM), clone.fact(PNPM))
    assert {text for text, state in clone.states().items() if state == "current"} == in_force
    assert all((text in clone.brief()) == (text in in_force) for text in (NPM, PNPM, YARN))
    assert (clone.overruled(), clone.conflicts()) == (overruled, [])
    memory.undo()
    assert (rows(store), clone.brief()) == (before, brief)


def test_dismissing_or_merging_a_line_tells_agents_none_of_its_words(clone, memory):
    ours = memory.facts.remember(PNPM)
    clone.says("AGENTS.md", f"{NPM} because the maintainers insist")
    (line,), brief = memory.facts.list("listed"), clone.brief()
    memory.conflicts.dismiss(memory.conflicts.list()[0])
    assert memory.facts.get(line).is_listed and not clone.conflicts() and clone.brief() == brief
    memory.undo()
    merged = memory.facts.merge(ours, [line])
    assert (merged.rationale, merged.times_said, len(merged.places)) == ("", 1, 1)
    assert not clone.conflicts() and clone.brief() == brief


def test_the_advice_names_the_file_and_goes_by_who_wrote_it(clone, memory):
    def advice():
        given = advise(memory.conflicts.list()[0])
        return given.keep and given.keep.text, given.because

    clone.says("AGENTS.md", NPM)
    clone.says(clone.notes, PNPM)
    assert advice() == (NPM, "it is in AGENTS.md, and the other is only in Claude Code's notes")
    clone.says("CLAUDE.md", PNPM)
    assert advice()[0] is None
    memory.facts.remember(PNPM)
    assert advice() == (PNPM, "you confirmed it, and the other is only in AGENTS.md")
    assert memory.conflicts.keep_suggested(memory.conflicts.list()[0]).text == PNPM


@pytest.mark.parametrize("way", ["keep", "accept", "rewrite"])
def test_keeping_a_projects_line_against_a_global_fact_is_an_exception(clone, blog, memory, way):
    memory.facts.remember(PNPM, everywhere=True)
    clone.says("AGENTS.md", NPM)
    (conflict,) = memory.conflicts.list()
    assert advise(conflict).keep is None and "disputed" not in clone.brief()
    {
        "keep": lambda: memory.conflicts.keep(conflict, clone.fact(NPM)),
        "accept": lambda: memory.facts.accept(clone.fact(NPM)),
        "rewrite": lambda: memory.conflicts.rewrite(conflict, YARN),
    }[way]()
    assert PNPM not in clone.brief() and (YARN if way == "rewrite" else NPM) in clone.brief()
    assert PNPM in blog.brief() and not clone.conflicts()
    memory.undo()
    assert PNPM in clone.brief() and clone.conflicts() == [{NPM, PNPM}]
    memory.conflicts.keep(memory.conflicts.list()[0], clone.fact(PNPM))
    assert clone.overruled() == [NPM]


def test_a_projects_rules_may_differ_from_the_global_file_but_a_note_may_not(clone, home):
    clone.says(home / ".claude/CLAUDE.md", PNPM)
    clone.says("AGENTS.md", NPM)
    assert clone.fact(PNPM).scope is Scope.GLOBAL and not clone.conflicts()
    clone.says("AGENTS.md", TABS)
    clone.says(clone.notes, YARN)
    assert clone.conflicts() == [{PNPM, YARN}]


@pytest.mark.parametrize("is_the_note_first", [False, True])
def test_an_agents_global_note_conflicts_with_a_projects_line(
    clone, memory, home, is_the_note_first
):
    def note():
        write(home / ".gemini/GEMINI.md", f"## Gemini Added Memories\n- {YARN}\n")
        follow(clone.store, [])

    for step in [note, lambda: clone.says("AGENTS.md", PNPM)][:: 1 if is_the_note_first else -1]:
        step()
    assert clone.conflicts() == [{PNPM, YARN}] and PNPM not in clone.brief()
    memory.conflicts.keep(memory.conflicts.list()[0], clone.fact(PNPM))
    assert not clone.conflicts() and not clone.overruled() and PNPM in clone.brief()
    memory.undo()
    memory.facts.reject(clone.fact(YARN))
    assert not clone.conflicts() and clone.overruled() == [YARN]


def test_curating_a_listed_fact(clone, blog, memory):
    clone.says("AGENTS.md", TABS)
    for change, told in (
        (memory.facts.accept, clone),
        (memory.facts.promote, blog),
        (lambda fact: memory.facts.edit(fact, f"{TABS} in Go files"), clone),
    ):
        change(clone.fact(TABS))
        assert TABS in told.brief() and not memory.counts().listed
        memory.undo()
        assert TABS not in told.brief() and clone.states() == {TABS: "listed"}
    with pytest.raises(RefusedError, match=r"is listed\. Accept it before you pin"):
        memory.facts.pin(clone.fact(TABS))
    memory.facts.reject(clone.fact(TABS))
    clone.says("CLAUDE.md", TABS)
    assert clone.states() == {TABS: "rejected"}
    assert memory.facts.remember(TABS).in_force and TABS in clone.brief()


def test_a_forgotten_line_stays_out(clone):
    clone.says("AGENTS.md", TABS, NPM)
    memtui("forget", "--fact", clone.fact(TABS).id, "--yes", cwd=clone.root)
    clone.says("AGENTS.md", NPM, TABS, "Never push to main")
    assert clone.states() == {NPM: "listed", "Never push to main": "listed"}


def test_forgetting_the_session_that_said_a_line_lists_it_again(clone, said):
    clone.says("AGENTS.md", "We use MySQL")
    session = said("We use MySQL", cwd=clone.root)
    memtui("forget", "--session", session.id, "--yes", cwd=clone.root)
    assert clone.states() == {"We use MySQL": "listed"}


@pytest.mark.parametrize("line_first", [False, True])
def test_following_never_blocks_undo(clone, memory, line_first):
    if line_first:
        clone.says("AGENTS.md", NPM, PNPM + ", always")
    memory.facts.remember(PNPM)
    clone.says("AGENTS.md", YARN, TABS)
    assert clone.conflicts() == [{PNPM, YARN}]
    memory.undo()
    live = {text for text, state in clone.states().items() if state in ("listed", "current")}
    assert live == {YARN, TABS} and not clone.conflicts()


def test_undoing_an_edit_drops_the_conflict_that_the_new_words_had(clone, memory):
    memory.facts.edit(memory.facts.remember(TABS), PNPM)
    clone.says("AGENTS.md", NPM, "Use spaces for indentation")
    assert clone.conflicts() == [{NPM, PNPM}]
    memory.undo()
    assert clone.conflicts() == [{TABS, "Use spaces for indentation"}]


def test_upkeep_leaves_listed_facts_alone(store, clone, memory, tmp_path, monkeypatch):
    clone.says("AGENTS.md", TABS, "Keep the schema in `db/gone.sql`")
    before, later = clone.states(), time.time() + 400 * clock.DAY
    monkeypatch.setattr(clock, "now", lambda: later)
    for command in ("sweep", "redistill", "lint"):
        memtui(command, "--yes", cwd=clone.root)
    memtui("export", "--format", "obsidian", tmp_path / "vault", "--yes", cwd=clone.root)
    assert clone.states() == before and not memory.review.list()
    assert not memory.ledger.list() and not memory.ledger.changes("500d")
    assert not any("tabs" in page.read_text() for page in (tmp_path / "vault").rglob("*.md"))
    assert [entry.action for entry in memory.facts.explain(clone.fact(TABS)).history] == ["listed"]


def test_search_finds_lines_after_the_facts_in_force(clone, memory):
    clone.says("AGENTS.md", *(f"Job {name} logs to logs/{name}.log" for name in "abcdefghijklmnop"))
    memory.facts.remember("We keep the audit trail in the logs of the billing service for a year")
    first, *others = memory.search("logs", 3, typing=True)
    assert first.in_force and [hit.state for hit in others] == ["listed"] * 2
    assert [hit.in_force for hit in memory.recall("logs")] == [True]


def test_an_export_keeps_them_listed_and_a_strangers_brings_none(clone, memory, tmp_path):
    memory.facts.remember(PNPM)
    clone.says("AGENTS.md", NPM, TABS)
    memory.facts.reject(clone.fact(TABS))
    memtui("export", tmp_path / "all.json", "--all", cwd=clone.root)
    for flags, wanted in (
        (["--mine"], {(PNPM, False), (NPM, True), (TABS, True)}),
        ([], {(PNPM, False)}),
    ):
        there = {"env": {"MEMTUI_HOME": str(tmp_path / f"other{len(flags)}")}, "cwd": clone.root}
        done = memtui_json("import", tmp_path / "all.json", *flags, "--yes", **there)
        found = memtui_json("facts", "--all", "--status", "any", **there)
        assert {(fact["text"], fact["listed"]) for fact in found} == wanted
        assert done["listed"] == done["conflicts"] == len(flags)
        assert NPM not in memtui("brief", **there).stdout


def test_the_past_shows_an_accepted_line_as_listed(clone, memory):
    clone.says("AGENTS.md", TABS)
    moment = clock.now()
    memory.facts.accept(clone.fact(TABS))
    with memory.as_of(moment) as past:
        assert [fact.state for fact in past.facts.list()] == ["listed"]
        assert [hit.text for hit in past.search("tabs")] == [TABS]


def test_merged_projects_keep_their_lines_listed_and_compare_them(clone, blog, memory):
    memory.facts.remember(PNPM)
    clone.says("AGENTS.md", TABS)
    blog.says("AGENTS.md", NPM, TABS)
    brief = clone.brief()
    memtui("projects", "--merge", blog.root, clone.root, "--yes")
    assert clone.states() == {PNPM: "current", NPM: "listed", TABS: "listed"}
    assert clone.conflicts() == [{NPM, PNPM}] and clone.brief() == brief
    memory.undo()
    assert blog.states() == {NPM: "listed", TABS: "listed"} and not clone.conflicts()
