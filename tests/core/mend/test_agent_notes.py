"""Mending what agents wrote for themselves."""

import pytest

import memtui

OTHER = "- [Testing](testing.md) — run the suite with pytest\n"
INDEX = f"# Memory\n\n- [Celery queue](jobs.md) — jobs go through Celery\n{OTHER}"
HEAD = (
    "---\nname: Celery queue\ndescription: >\n  Jobs go\n  through Celery\ntype: project\n---\n\n"
)
REASONS = "\n**Why:** Celery was there first.\n**How to apply:** Write each job as a Celery task.\n"
NOTE = f"{HEAD}Use Celery for background jobs.\n{REASONS}"
RQ = "Use RQ for background jobs"


@pytest.fixture
def index(project):
    return project.note(INDEX, "MEMORY.md")


@pytest.mark.parametrize(
    "text", [NOTE, NOTE.replace("\n\n**", "\n**"), NOTE.replace("\n\n**", " **")]
)
def test_a_notes_description_reasons_and_entry_go_with_its_statement(project, index, text):
    note = project.note(text, "jobs.md")
    project.reject("Celery for background jobs")
    assert project.listed() == [("jobs.md", 9, "rejected")] and "Celery" in project.brief("claude")
    project.fix()
    assert index.read_text() == f"# Memory\n\n{OTHER}"
    assert note.read_text() == '---\nname: ""\ndescription: ""\ntype: project\n---\n'
    assert project.listed() == [] and "Celery" not in project.brief("claude")
    assert [fact.text for fact in project.memory.facts.list()] == ["Releases are cut on Tuesdays"]
    project.memory.undo()
    assert (index.read_text(), note.read_text()) == (INDEX, text)


def test_the_successor_takes_its_place_everywhere(project, index):
    note = project.note(NOTE, "jobs.md")
    project.replace("Celery for background jobs", RQ)
    project.fix()
    assert index.read_text() == f"# Memory\n\n- [{RQ}](jobs.md) — {RQ}\n{OTHER}"
    assert (
        note.read_text() == f'---\nname: "{RQ}"\ndescription: "{RQ}"\ntype: project\n---\n\n{RQ}.\n'
    )
    assert project.fact("RQ").in_force and project.listed() == []


def test_an_entry_goes_if_its_files_name_has_the_wrong_words(project):
    index = project.note(INDEX.replace("jobs.md", "use_celery.md"), "MEMORY.md")
    project.note(NOTE, "use_celery.md")
    project.replace("Celery for background jobs", RQ)
    project.fix()
    assert "celery" not in index.read_text().lower() and RQ in project.brief("claude")


def test_an_entry_stays_for_what_still_holds(project, index):
    note = project.note(
        f"{HEAD}- Use Celery for jobs\n- Retry a job three times\n- Lint it\n", "jobs.md"
    )
    project.reject("Lint it")
    assert [edit.path for edit in project.plan().edits] == [str(note)]
    project.reject("Celery for jobs")
    project.fix()
    assert "- [Retry a job three times](jobs.md) — Retry a job three times\n" in index.read_text()
    assert "Celery" not in index.read_text() + note.read_text()


def test_a_note_stays_listed_while_its_entry_cannot_be_mended(project, index):
    note = project.note(NOTE, "jobs.md")
    project.reject("Celery for background jobs")
    plan = project.plan()
    index.write_text(f"{INDEX}- Keep modules small\n")
    with pytest.raises(
        memtui.RefusedError, match=r"MEMORY\.md has changed.*jobs\.md was left alone too"
    ):
        project.drift.apply(plan)
    assert note.read_text() == NOTE and len(project.listed()) == 1


def test_a_line_of_the_index_itself_is_mended(project):
    index = project.note(f"{INDEX}- Deploy from a laptop\n", "MEMORY.md")
    project.reject("from a laptop")
    project.fix()
    assert index.read_text() == INDEX


def test_codex_gets_one_note_and_its_own_files_stay(project, home):
    folder, said = home / ".codex" / "memories", "## User preferences\n\n- Indent with tabs\n"
    project.file("[features]\nmemories = true\n", home / ".codex" / "config.toml")
    summary = project.file(said, folder / "memory_summary.md")
    project.replace("Indent with tabs", "Indent with spaces", everywhere=True)
    assert project.fix().summary == "Left Codex 1 note"
    (note,) = folder.glob("extensions/ad_hoc/notes/*.md")
    assert "> Indent with tabs" in note.read_text() and "> Indent with spaces" in note.read_text()
    assert summary.read_text() == said and project.listed() == []
    assert "“Indent with tabs”" in project.brief("codex")  # it still loads the line
    project.memory.undo()
    assert [*folder.iterdir()] == [summary] and len(project.listed()) == 1
