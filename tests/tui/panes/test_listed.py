"""How the person sees listed facts, in the panes and from the commands."""

import pytest
from listing import Clone

from driving import running
from support import memtui, memtui_json

NPM, PNPM = (f"Use {tool} for installing packages" for tool in ("npm", "pnpm"))
JOBS = [f"Job {name} logs to logs/{name}.log" for name in "abcdefghijklmnopqrstuvwxyz"]


@pytest.fixture
def clone(store, tmp_path):
    clone = Clone(store, tmp_path / "shop")
    clone.memory().facts.remember("Never push to main")
    clone.says("AGENTS.md", NPM, *JOBS)
    clone.says(clone.notes, PNPM)
    return clone


async def test_facts_lists_them_below_the_persons_own_and_filters_them(store, clone):
    async with running(store, size=(80, 24)) as app:
        await app.press("3")
        assert app.listed == ["Never push to main", NPM, *JOBS, PNPM]
        assert "Inbox" not in app.screen and "Listed" in app.screen and "AGENTS.md" in app.screen
        while app.main.pane.filters.status != "listed":
            await app.press("s")
        assert app.listed[0] == NPM and "In: AGENTS.md:1" in app.screen
        await app.press("a")
        assert clone.states()[NPM] == "current" and app.listed[0] == JOBS[0]


async def test_a_conflict_says_where_each_side_is_and_one_key_settles_it(store, clone):
    async with running(store, size=(80, 24)) as app:
        await app.press("2")
        assert all(s in app.screen for s in ("in AGENTS.md:1", "Claude Code's note", "MEMORY.md:1"))
        await app.press("a")
        assert clone.states()[NPM] == "current" and clone.overruled() == [PNPM]
        await app.press("u")
        assert clone.conflicts() == [{NPM, PNPM}] and clone.states()[NPM] == "listed"


def test_the_commands(clone):
    def printed(*command):
        return memtui(*command, cwd=clone.root).stdout

    shown = printed("facts").splitlines()
    assert "Never push to main" in shown[0] and "(listed, AGENTS.md:1)" in shown[1]
    assert shown[-1] == "18 more are listed: add --status listed."
    assert len(printed("facts", "--status", "listed").splitlines()) == 28
    assert printed("facts", "--status", "proposed").startswith("No facts")
    assert "listed in Claude Code's note MEMORY.md:1" in printed("conflicts")
    assert "In: AGENTS.md:1" in printed("explain", clone.fact(NPM).id)
    ours, line, *others = memtui_json("facts", cwd=clone.root)
    assert (ours["listed"], line["listed"], len(others)) == (False, True, 27)
    assert line["files"] == [{"file": str(clone.root / "AGENTS.md"), "line": 1, "agent": None}]
