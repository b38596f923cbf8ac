from markdown_it import MarkdownIt

from driving import running
from memtui.core.capture.ingest import ingest
from support import Transcript, memtui


async def test_sessions_by_day_with_the_conversation_beside_them(store, said):
    said("an old question", days_ago=40, gitBranch="fix/cart")
    said("We use Go.", days_ago=0.001)
    async with running(store, size=(140, 30)) as app:
        assert "Claude Code · shop · fix/cart" in app.screen and "1 fact" in app.screen
        assert "↳ ● We use Go" in app.screen
        await app.press("j")
        assert app.selected.title == "an old question" and "↳" not in app.screen
        await app.press("j", "k", "k")
        assert app.selected.title == "We use Go."


async def test_tool_events_and_sub_agents_unfold(store, logs):
    log = Transcript(logs).prompt("build it").run("make", "linker exploded", failed=True)
    log.prompt("find the cause", isSidechain=True, agentId="a")
    log.reply("it was the flag", isSidechain=True, agentId="a")
    log.reply("Use this:\n```python\nreturn **flags\n```")
    ingest(store, [logs])
    async with running(store) as app:
        assert "▸ 1 error · $ make" in app.screen and "│ return **flags" in app.screen
        assert "linker exploded" not in app.screen and "it was the flag" not in app.screen
        await app.press("enter", "j", "enter")
        assert "× linker exploded" in app.screen
        await app.press("enter", "j", "enter")
        assert "linker exploded" not in app.screen and "┆ it was the flag" in app.screen


async def test_a_long_message_is_folded_and_can_be_read_to_its_end(store, said):
    said("\n".join(f"line {number}" for number in range(200)))
    async with running(store) as app:
        assert "shows the rest" in app.screen and "line 20" not in app.screen
        await app.press("enter", "enter", "j", "j")
        assert "line 28" in app.screen
        await app.press("G")
        assert "line 199" in app.screen and "OK." in app.screen


async def test_fact_to_receipt_to_session_to_fact_and_back(store, said):
    said(*(f"chatter {number}" for number in range(40)), "We use Go.", days_ago=9)
    said("newer")
    async with running(store) as app:
        await app.press("3", "enter")
        assert app.pane == "Timeline" and "↳ ● We use Go" in app.screen
        await app.press("j", "enter")
        assert (app.pane, app.selected.text) == ("Facts", "We use Go")
        await app.press("escape")
        assert app.pane == "Timeline" and "↳ ● We use Go" in app.screen
        await app.press("escape")
        assert app.pane == "Facts"


async def test_another_process_writes_and_the_cursor_stays(store, said, logs):
    for number in range(30):
        said(f"session {number}", days_ago=30 - number)
    async with running(store) as app:
        await app.press("pagedown", "j")
        selected, rows = app.selected.id, app.screen.splitlines()[3:-2]
        memtui("ingest", Transcript(logs, days_ago=0.001).prompt("brand new").path)
        await app.see("31 sessions")
        assert app.selected.id == selected
        assert [row[:30] for row in app.screen.splitlines()[3:-2]] == [row[:30] for row in rows]
        await app.press("g")
        assert app.selected.title == "brand new"


async def test_find_counts_and_reaches_what_is_folded(store, logs):
    log = Transcript(logs).prompt("fix the Linker").run("make", "the linker exploded", failed=True)
    log.prompt("look", isSidechain=True, agentId="a")
    log.reply("a prelinker flag", isSidechain=True, agentId="a")
    log.reply("Done.")
    ingest(store, [logs])
    async with running(store, size=(80, 24)) as app:
        await app.press("n")
        assert "Press f" in app.toast
        await app.press("f", *"linker", "enter")
        assert "1 of 3" in app.screen and "exploded" not in app.screen
        await app.press("n")
        assert "2 of 3" in app.screen and "× the linker exploded" in app.screen
        await app.press("n")
        assert "3 of 3" in app.screen and "┆ a prelinker flag" in app.screen
        ingest(store, [log.prompt("the linker again").path])
        await app.press("n")
        assert "4 of 4" in app.screen
        await app.press("n", "N", "N")
        assert "3 of 4" in app.screen
        await app.press("f", *"[q(")
        assert "no match" in app.screen
        await app.press("escape")
        assert "no match" not in app.screen and app.main.pane.conversation.has_keys


async def test_a_session_and_a_line_as_markdown(store, logs, monkeypatch):
    copied = []
    monkeypatch.setattr("pyperclip.copy", copied.append)
    log = Transcript(logs).prompt("fix *all* of it").run("make", "a ``` b", failed=True)
    log.reply("Try:\n```python\nprint(1)").prompt("thanks \x1b[2J")
    ingest(store, [logs])
    shown = memtui("show", log.id, "--markdown").stdout
    tokens = MarkdownIt().parse(shown)
    code = [token.content for token in tokens if token.type == "fence"]
    assert code[0] == "make\n" and "a ``` b" in code[1] and code[2] == "print(1)\n"
    assert shown.startswith("# fix \\*all\\* of it\n") and "\x1b" not in shown
    async with running(store) as app:
        await app.press("Y", "enter", "j", "Y")
        assert copied[0] == shown.removesuffix("\n")
        assert copied[1].startswith("```sh\nmake\n```")
