"""The preview says what the hook says, accounts for every fact, and leaves no trace."""

import pytest

from memtui.core.config.recall import Limits
from memtui.core.curate.remember import remember
from memtui.core.recall.preview import Reason, preview_brief, preview_recall
from memtui.core.store.projects import ensure_project
from support import SHOP, fact_about, memtui, memtui_json, repository

LONG = "Invoices are numbered by the Zanzibar service, " + "which never skips a number, " * 6
TIGHT = 110  # tokens: room for the short facts, and not for the long one
PROMPT = "why did Zanzibar give two invoices one number?"


@pytest.fixture
def app(store, said, tmp_path):
    """A project with a fact for each reason. Returns its id and its folder."""
    folder = repository(tmp_path / "app")
    project_id = ensure_project(store, str(folder)).id
    (folder / "AGENTS.md").write_text("- Never force-push to main\n")
    memtui("import", folder / "AGENTS.md", "--project", folder)
    remember(store, "We use tabs for indentation", None)
    for text in ("We use spaces for indentation", LONG):
        remember(store, text, project_id)
    said("Route handlers should stay thin.", cwd=str(folder))
    said("We use Celery for background jobs.", cwd=str(folder), days_ago=400)
    return project_id, str(folder)


def test_it_is_what_the_hook_prints(store, app, hooks):
    project_id, folder = app
    briefs = set()
    for host in ("claude", "gemini"):  # Gemini doesn't read AGENTS.md, and is briefed at a prompt
        brief = preview_brief(store, host, folder, project_id, Limits(TIGHT))
        recall = preview_recall(store, brief, PROMPT)
        assert recall.facts == [fact_about(store, "Zanzibar").id]
        budget = {"MEMTUI_MAX_TOKENS": str(TIGHT)}
        call = {"host": host, "session_id": host, "cwd": folder, "env": budget}
        told = [hooks.told("start", **call), hooks.told("prompt", prompt=PROMPT, **call)]
        assert "\n".join(filter(None, told)) == f"{brief.text}\n{recall.text}"
        briefs.add(brief.text)
    assert len(briefs) == 2


def test_each_fact_is_told_or_has_one_reason_and_nothing_is_recorded(store, app):
    project_id, folder = app
    written = store.db.total_changes
    brief = preview_brief(store, "codex", folder, project_id, Limits(TIGHT, min_trust=0.4))
    words = {
        Reason.NO_ROOM: "Zanzibar",
        Reason.LOW_TRUST: "Celery",
        Reason.INBOX: "handlers",
        Reason.OVERRIDDEN: "tabs",
        Reason.RULES_FILE: "force-push",
    }
    assert brief.left_out == {why: [fact_about(store, word).id] for why, word in words.items()}
    assert brief.facts == [fact_about(store, "spaces").id] and brief.tokens <= brief.budget
    recall = preview_recall(store, brief, "force-push this to main")
    assert (recall.text, recall.known) == ("", brief.left_out[Reason.RULES_FILE])
    assert store.db.total_changes == written and not (store.home.data / "told").exists()


def test_the_budget_is_the_hooks_cap(store, shop):
    assert preview_brief(store, "claude", SHOP, shop, Limits(100_000)).budget == 2250


def test_the_command(store, shop):
    remember(store, "We use Alembic for migrations", shop)
    long = remember(store, LONG, shop)
    flags = ("brief", "--project", SHOP, "--max-tokens", str(TIGHT))
    printed = memtui(*flags, "--why", "--prompt", f"{PROMPT} And the Alembic migration?").stdout
    assert printed.startswith(preview_brief(store, "", SHOP, shop, Limits(TIGHT)).text)
    for part in (f"of {TIGHT} tokens", "Left out: no room", "Would recall 1 fact", "Not repeated"):
        assert part in printed
    shape = memtui_json(*flags, "--prompt", PROMPT)
    assert shape["left_out"] == {"no_room": [long.id]} and shape["recall"]["facts"] == [long.id]
    assert "leave out --all" in memtui("brief", "--why", "--all", code=1).stderr
