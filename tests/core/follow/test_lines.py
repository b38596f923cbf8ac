"""A file's facts keep in step with its lines, and never at the person's expense."""

import pytest

from following import RULES, fact_about, facts
from memtui.core.recall.loaded_rules import already_loaded
from memtui.core.store.followed import lines_of
from memtui.core.store.journal import next_to_undo
from other_stores import claude_notes, write
from support import API_KEY, stored_bytes

CELERY, RQ = "Background jobs use Celery", "Background jobs use RQ"
BOTH = pytest.mark.parametrize(("how", "state"), [("app", "listed"), ("heeded", "current")])


def test_following_lists_lines_and_tells_no_agent(app, store):
    assert [*app.states().values()] == ["listed"] * 4
    assert not app.memory.brief.text("gemini").facts and next_to_undo(store) is None
    assert [(file.path, file.lines) for file in app.memory.files.list()] == [(str(app.file), 4)]


@BOTH
def test_an_edited_line_updates_its_fact(request, store, how, state):
    app = request.getfixturevalue(how)
    old = fact_about(store, "Celery")
    assert app.change("Celery", "RQ").edited == 1
    new = fact_about(store, "Background")
    assert (new.id, new.text, new.state, new.times_said) == (old.id, RQ, state, 1)
    assert store.exists("SELECT 1 FROM ledger WHERE rationale = ?", (f"Was: {CELERY}",))
    assert not store.exists("SELECT 1 FROM conflicts")


@BOTH
def test_a_removed_line_is_retired_and_comes_back_as_itself(request, store, how, state):
    app = request.getfixturevalue(how)
    old = fact_about(store, "Celery")
    assert app.change(f"- {CELERY}\n", "").retired == 1
    assert fact_about(store, "Celery").status == "superseded" and not app.drift()
    app.save(RULES)
    assert (fact_about(store, "Celery").id, app.states()[CELERY]) == (old.id, state)


@BOTH
def test_a_moved_line_keeps_its_fact(request, store, how, state):
    app = request.getfixturevalue(how)
    old = fact_about(store, "Celery")
    write(app.root / "CLAUDE.md", f"# Shop\n\n## Stack\n\n\n- {CELERY}\n")
    done = app.change(f"- {CELERY}\n", "")
    assert (done.added, done.retired, app.states()[CELERY]) == (0, 0, state)
    assert [r.place for r in app.memory.facts.receipts(old)] == [f"{app.root / 'CLAUDE.md'}:6"]


def test_a_changed_heading_updates_the_context(heeded, store):
    old = fact_about(store, "Tag")
    heeded.change("## Git", "## Releases")
    new = fact_about(store, "Tag")
    assert new.id == old.id and "Releases" in new.context and "Git" not in new.context


def test_lines_that_are_edited_and_shuffled_at_once_find_their_own_facts(app, store):
    before = {word: fact_about(store, word).id for word in ("jobs", "Prices", "Tag")}
    app.save("- Tag each release with its date\n- Prices are stored in euro cents\n- " + RQ + "\n")
    assert {word: fact_about(store, word).id for word in before} == before
    assert fact_about(store, "imperative").status == "superseded"


def test_an_unrelated_line_in_anothers_place_is_a_new_fact(app, store):
    done = app.change(CELERY, "Emails go out through Postmark")
    assert (done.added, done.edited, done.retired) == (1, 0, 1)


def test_two_copies_of_a_file_that_are_edited_together_stay_one_fact(app, store):
    app.save(RULES, "CLAUDE.md")
    old = fact_about(store, "Celery")
    write(app.file, RULES.replace("Celery", "RQ"))
    app.change("Celery", "RQ", "CLAUDE.md")
    assert fact_about(store, "Background").id == old.id and not app.conflicts()
    assert len(lines_of(store, [old.id])) == 2


def test_a_copy_that_is_edited_alone_disputes_the_other(app):
    app.save(RULES, "CLAUDE.md")
    app.change("Celery", "RQ", "CLAUDE.md")
    assert app.conflicts() == [{CELERY, RQ}]
    app.change("Celery", "RQ")
    assert not app.conflicts() and CELERY not in app.states() and len(app.states()) == 4


@pytest.mark.parametrize("verb", ["accept", "pin", "remember"])
def test_an_edit_never_rewrites_what_the_person_stands_behind(heeded, store, verb):
    fact = fact_about(store, "Celery")
    getattr(heeded.memory.facts, verb)(CELERY if verb == "remember" else fact)
    heeded.change("Celery", "RQ")
    assert heeded.memory.facts.get(fact.id).text == CELERY
    assert heeded.conflicts() == [{CELERY, RQ}]
    heeded.change(f"- {RQ}\n", "")
    assert heeded.states()[CELERY] == "current" and not heeded.conflicts()


def test_new_words_for_an_accepted_line_are_told_to_no_agent(app, store):
    app.memory.facts.accept(fact_about(store, "Celery"))
    before = app.memory.brief.text("gemini").text
    app.change("Celery", "RQ")
    assert app.states()[RQ] == "listed" and app.memory.brief.text("gemini").text == before


@BOTH
def test_a_rejected_line_stays_rejected(request, store, how, state):
    app = request.getfixturevalue(how)
    app.memory.facts.reject(fact := fact_about(store, "Celery"))
    for line in ("* Background jobs\n  use **Celery**.", "", f"- {CELERY}"):
        app.save(RULES.replace(f"- {CELERY}", line))
        assert (fact_about(store, "Celery").id, len(app.drift())) == (fact.id, bool(line))
        assert fact_about(store, "Celery").status == "rejected"
    app.change("Celery", "RQ")
    assert app.states()[RQ] == state and not app.drift()


@pytest.mark.parametrize(("heading", "stays"), [("Only for a hotfix", True), ("Never", False)])
def test_a_rejected_line_is_new_only_under_a_heading_that_reverses_it(app, store, heading, stays):
    app.memory.facts.reject(fact_about(store, "Tag"))
    app.change("## Git", f"## {heading}")
    assert bool(app.drift()) is stays
    assert any("Tag" in text for text in app.states()) is not stays


def test_a_heeded_files_new_line_holds_unless_it_allows_more(heeded):
    allowing = ["You may push to main without review", "Skip the tests for small changes"]
    plain = ["Never skip the tests before a release", "Name branches after their ticket"]
    heeded.save(RULES + "".join(f"- {line}\n" for line in (*allowing, *plain)))
    assert heeded.told() >= {*plain} and not heeded.told() & {*allowing}
    heeded.change("Never skip the tests before", "It is fine to skip the tests before")
    assert not [text for text in heeded.told() if "skip" in text]


def test_a_heeded_line_does_not_override_the_persons_global_fact(heeded):
    heeded.memory.facts.remember("Indent with spaces", everywhere=True)
    heeded.save(RULES + "- Indent with tabs\n")
    assert heeded.states()["Indent with tabs"] == "listed"


def test_a_line_that_only_an_unheeded_file_still_says_is_listed_again(heeded):
    heeded.save(f"- {CELERY}\n", "CLAUDE.md")
    heeded.change(f"- {CELERY}\n", "")
    assert heeded.states()[CELERY] == "listed"


def test_a_heeded_file_that_is_renamed_is_still_heeded(heeded):
    heeded.file.rename(heeded.root / "CLAUDE.md")
    heeded.file.symlink_to("CLAUDE.md")
    assert heeded.follow().retired == 0
    heeded.change("Celery", "RQ", "CLAUDE.md")
    assert RQ in heeded.told() and len(heeded.told()) == 4


def test_an_imported_note_that_its_agent_rewrites_is_only_listed(empty, store):
    note = write(claude_notes(empty.root) / "MEMORY.md", f"- {CELERY}\n")
    empty.follow()
    empty.heed(note)
    assert empty.told() == {CELERY}
    empty.save(f"- {RQ}\n- Deploys go through Fly\n", note)
    assert [*empty.states().values()] == ["listed"] * 2
    note.unlink()
    assert empty.follow().retired == 2


def test_importing_counts_the_listed_lines_that_it_puts_in_force(app):
    outcome = app.heed()
    assert (outcome.facts, outcome.in_force, outcome.changed) == (4, 4, 0)
    assert app.heed().is_empty


def test_undoing_an_import_lists_its_lines_again_whatever_was_followed_since(heeded):
    heeded.save(RULES.replace("Celery", "RQ").replace("- Tag each release\n", "") + "- Sign tags\n")
    assert len(heeded.told()) == 4
    heeded.memory.undo()
    assert [*heeded.states().values()] == ["listed"] * 4 and RQ in heeded.states()
    heeded.change("Sign tags", "Sign every tag")
    assert not heeded.told() and not heeded.memory.files.list()[0].heeded


@BOTH
def test_following_does_not_block_undo(request, store, how, state):
    app = request.getfixturevalue(how)
    app.memory.facts.remember("Indent with spaces")
    app.save(RULES + "- Indent with tabs\n")
    assert app.conflicts()
    assert "Indent with spaces" in app.memory.undo().summary
    assert app.states()["Indent with tabs"] == state and not app.conflicts()


def test_undoing_a_rejection_does_not_revive_a_line_that_has_left(app, store):
    app.memory.facts.reject(fact_about(store, "Celery"))
    app.change(f"- {CELERY}\n", "")
    app.memory.undo()
    assert CELERY not in app.states()


def test_a_line_is_listed_once_the_fact_that_it_repeated_is_gone(empty):
    empty.memory.facts.remember(CELERY)
    empty.save(f"- {CELERY}\n")
    empty.memory.undo()
    assert empty.states() == {CELERY: "listed"}


@pytest.mark.parametrize("what", ["fact", "text"])
def test_what_was_forgotten_never_comes_back(app, store, what):
    named = {"fact": fact_about(store, "Celery").id} if what == "fact" else {"text": "celery"}
    app.memory.maintenance.forget(app.memory.maintenance.plan_forget(**named))
    write(app.root / "CLAUDE.md", f"## Jobs\n- {CELERY}\n")
    app.change("## Stack", "## Our stack")
    app.heed()
    assert len(facts(store)) == 3 and b"celery" not in stored_bytes(store).lower()


def test_a_forgotten_heading_stays_out_of_the_context(empty, store):
    empty.memory.maintenance.forget(empty.memory.maintenance.plan_forget(text="Zorblax"))
    empty.save("## For Zorblax\n- Tag each release\n")
    assert b"zorblax" not in stored_bytes(store).lower()


def test_secrets_and_private_blocks_are_not_stored(empty, store):
    hidden = "<private>\n\n## Quokka\n- Ask Wombat first\n- Pay Dingo\n\n</private>"
    empty.save(f"- Call the API with {API_KEY}\n- Tag <private>Numbat</private> releases\n")
    empty.save(f"- Tag each release\n\n{hidden}\n\n- Sign each tag\n", "CLAUDE.md")
    stored = stored_bytes(store)
    assert not [w for w in (API_KEY, "Numbat", "Quokka", "Wombat", "Dingo") if w.encode() in stored]
    assert "Sign each tag" in empty.states()


def test_our_own_published_block_is_skipped(app, store):
    app.memory.facts.remember("Deploys go through Fly")
    app.memory.brief.publish(to=app.file)
    assert "Fly" in app.file.read_text()
    assert app.follow().added == 0 and not lines_of(store, [fact_about(store, "Fly").id])


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("- ", "*   ").encode(),
    ],
)
def test_saving_a_file_another_way_changes_nothing(heeded, store, resave):
    actions = store.value("SELECT count(*) FROM actions")
    heeded.file.write_bytes(resave(RULES))
    done = heeded.follow()
    assert (done.read, done.problems) == (1, [])
    assert store.value("SELECT count(*) FROM actions") == actions


def test_an_agent_is_not_told_a_line_that_was_edited_in_its_own_file(heeded, store):
    def loaded():
        return already_loaded(store.db, "codex", str(heeded.root), heeded.project.id)

    heeded.change("Celery", "RQ")
    heeded.change("## Git", "## Releases")
    assert len(loaded()) == 4
    heeded.memory.facts.edit(fact := fact_about(store, "RQ"), "Background jobs use Huey")
    assert len(loaded()) == 3 and fact.id not in loaded()
