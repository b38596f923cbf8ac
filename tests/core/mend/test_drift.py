"""Which lines are overruled, and what takes their place."""

import pytest
from mending import Project

import memtui
from memtui.core.api import EVERYTHING

RULES = (
    "# Shop\n\n## Stack\n\n- Use Celery for background jobs\n- Run the tests before each commit\n"
)
WITHOUT = RULES.replace("- Use Celery for background jobs\n", "")
RQ = "Use RQ for background jobs"


def live(project):
    return sorted((fact.text, fact.status) for fact in project.memory.facts.list())


@pytest.mark.parametrize("is_imported", [False, True])
def test_a_rejected_line_is_listed_mended_and_brought_back(project, is_imported):
    path = project.file(RULES)
    if is_imported:
        project.memory.transfer.import_path(path)
    assert project.listed() == []
    (fact,) = project.reject("Celery for background jobs")
    (line,) = project.drift.list()
    assert (line.file, line.line, line.text, line.fact) == (str(path), 5, fact.text, fact.id)
    before, plan = live(project), project.plan()
    assert "\n-- Use Celery for background jobs\n" in plan.diff and path.read_text() == RULES

    assert project.drift.apply(plan).summary == "Mended 1 line in AGENTS.md"
    assert (path.read_text(), project.listed(), live(project)) == (WITHOUT, [], before)
    assert project.memory.ledger.list()[0].action == "mended"

    assert project.memory.undo().summary == "the edit of AGENTS.md"
    assert (path.read_text(), project.drift.list(follow=False)) == (RULES, [line])
    project.memory.undo()
    assert project.listed() == [] and project.memory.facts.get(fact.id).status != "rejected"


def test_the_list_is_true_to_the_file_as_it_is_now(project):
    path = project.file(RULES)
    project.reject("Celery for background jobs")
    path.write_text(RULES.replace("## Stack\n", "## Stack\n\n- Keep modules small"))
    assert project.listed() == [("AGENTS.md", 6, "rejected")]
    path.write_text(f"\n\n{RULES}")
    assert project.listed() == [("AGENTS.md", 7, "rejected")]
    path.write_text(WITHOUT)
    assert project.listed() == []


def test_any_imported_markdown_counts_wherever_it_lies(project, tmp_path):
    (path := tmp_path / "handbook.md").write_text(RULES)
    project.memory.transfer.import_path(path)
    project.reject("Celery for background jobs")
    path.write_text(f"\n{RULES}")
    assert project.listed() == [("handbook.md", 6, "rejected")]
    project.fix()
    assert path.read_text() == f"\n{WITHOUT}"


def test_a_disputed_merged_or_overridden_line_still_holds(project, home):
    project.file("- Indent with tabs\n", home / ".claude" / "CLAUDE.md")
    for path in (project.file(RULES), home / ".claude" / "CLAUDE.md"):
        project.memory.transfer.import_path(path)
    facts, celery = project.memory.facts, project.fact("Celery for background jobs")
    project.memory.conflicts.mark(celery, facts.remember("Nothing may run at night"))
    facts.merge(facts.remember("Check your work first"), [project.fact("each commit")])
    spaces = facts.remember("Indent with spaces")
    assert facts.explain(spaces.id).overrides and project.listed() == []
    project.reject("Check your work first")  # a merged line falls with the fact that it joined
    assert project.listed() == [("AGENTS.md", 6, "rejected")]


def test_the_successor_takes_the_lines_place_and_gets_no_twin(project):
    path = project.file(RULES)
    new = project.replace("Celery for background jobs", RQ)
    assert [(line.instead, line.instead_id) for line in project.drift.list()] == [(RQ, new.id)]
    before = live(project)
    project.fix()
    assert path.read_text() == RULES.replace("Celery", "RQ")
    assert (project.listed(), live(project)) == ([], before)
    assert project.memory.facts.get(new.id).times_said == 2 and RQ not in project.brief("codex")
    project.memory.undo()
    assert (path.read_text(), live(project)) == (RULES, before)
    assert project.memory.facts.get(new.id).times_said == 1 and len(project.listed()) == 1


def test_the_side_that_won_takes_the_place_of_a_newer_line(project):
    kept = project.memory.facts.remember(RQ)
    path = project.file(RULES)
    (conflict,) = project.memory.conflicts.list()
    project.memory.conflicts.keep(conflict, kept.id)
    project.fix()
    assert path.read_text() == RULES.replace("Celery", "RQ")


def test_the_persons_new_wording_is_written_and_then_left_alone(project):
    path, words = project.file(RULES), "Use Celery 5 for background jobs, with @retry on each"
    fact = project.memory.facts.edit(project.fact("Celery for background jobs"), words)
    assert project.listed() == [("AGENTS.md", 5, "reworded")]
    project.fix()
    assert "- Use Celery 5 for background jobs, with \\@retry on each\n" in path.read_text()
    assert project.listed() == [] and project.fact("Celery").id == fact.id
    assert "Celery" not in project.brief("codex")
    project.memory.undo()
    assert (path.read_text(), project.fact("Celery").text) == (RULES, words)
    assert project.listed() == [("AGENTS.md", 5, "reworded")]


def test_a_new_kind_or_reason_overrules_nothing(project):
    project.file(RULES)
    project.memory.facts.edit(project.fact("background jobs"), kind="decision", reason="It retries")
    assert project.listed() == []


def test_the_last_successor_counts_and_memory_may_come_back_to_a_line(project):
    project.memory.transfer.import_path(project.file(RULES))
    project.replace("Celery for background jobs", RQ)
    last = project.replace(RQ, "Use Dramatiq for background jobs")
    assert [line.instead_id for line in project.drift.list()] == [last.id]
    project.replace("Dramatiq for background jobs", "Use Celery for background jobs")
    assert project.listed() == []


@pytest.mark.parametrize("why", ["global", "a taste", "said already", "from a local file"])
def test_the_line_just_goes_if_the_successor_does_not_belong_there(project, why):
    said = f"- {RQ}\n" * (why == "said already")
    path = project.file(RULES + said)
    if why in ("global", "a taste"):
        new = project.replace(
            "Celery for background jobs", RQ, kind="preference" if why == "a taste" else None
        )
        project.memory.facts.promote([new] * (why == "global"))
    else:
        project.file(f"- {RQ}\n" * (not said), "CLAUDE.local.md")
        rq, celery = project.fact(RQ), project.fact("Celery for background jobs")
        project.memory.conflicts.keep(
            (project.memory.conflicts.of(rq) or [project.memory.conflicts.mark(celery, rq)])[0],
            rq.id,
        )
    project.fix()
    assert path.read_text() == WITHOUT + said


def test_a_taste_may_go_into_the_persons_local_file(project):
    path = project.file(RULES, "CLAUDE.local.md")
    project.replace("Celery for background jobs", RQ, kind="preference")
    project.fix()
    assert path.read_text() == RULES.replace("Celery", "RQ")


def test_the_list_keeps_to_the_project_or_to_what_is_named(project, tmp_path):
    other = Project(tmp_path / "blog")
    with other.memory:
        theirs, ours = other.file(RULES), project.file(RULES)
        (their_fact,) = other.reject("Celery for background jobs")
    celery, _ = project.reject("Celery for background jobs", "each commit")
    assert {line.file for line in project.drift.list()} == {str(ours)}
    assert [line.line for line in project.drift.list([celery])] == [5]
    for chosen in ({"facts": their_fact.id}, {"files": theirs}, {"files": [theirs.parent]}):
        assert [line.file for line in project.drift.list(**chosen)] == [str(theirs)]
    with pytest.raises(memtui.NotFoundError, match="no file or folder"):
        project.drift.list(files="nowhere.md")


def test_naming_a_global_fact_reaches_no_other_projects_file(project, tmp_path):
    fact = project.memory.facts.remember("Use Celery for background jobs", everywhere=True)
    other = Project(tmp_path / "blog")
    with other.memory:
        other.file(RULES)
    ours = project.file(RULES)
    project.memory.facts.reject([fact])
    assert [line.file for line in project.drift.list([fact])] == [str(ours)]
    assert len(project.memory.within(EVERYTHING).drift.list([fact])) == 2


def test_several_lines_of_one_file_go_in_one_step(project):
    text = "Always lint every file. Use Celery for jobs. Always write a test. Use tabs in code.\n"
    path = project.file(text + RULES)
    project.reject("Use Celery for jobs", "tabs in code", "Celery for background jobs")
    assert project.fix().summary == "Mended 3 lines in AGENTS.md"
    assert path.read_text() == f"Always lint every file. Always write a test.\n{WITHOUT}"
    project.memory.undo()
    assert path.read_text() == text + RULES


def test_a_files_only_line_can_go(project):
    path = project.file("- Use Celery for background jobs\n")
    project.reject("Celery for background jobs")
    project.fix()
    assert (path.read_text(), project.listed()) == ("", [])
    assert [file.problem for file in project.memory.files.list()] == [""]


def test_sentences_of_one_long_item_go_though_the_rest_is_then_read_as_one(project):
    said = [
        f"Always check the {part} module twice before you change any of it." for part in "abcde"
    ]
    path = project.file(f"- {' '.join(said)}\n")
    project.reject("b module", "d module", "e module")
    assert project.fix().problems == [] and project.listed() == []
    assert path.read_text() == f"- {said[0]} {said[2]}\n"
