"""Agents' own files in the app: auditing them in Brief, mending them, and adding a fact to one."""

import sys
from contextlib import nullcontext
from functools import partial

import pytest
from auditing import Workplace

from driving import running
from scenes import FILE_SCENES, SMALL, demo_with_files, stage
from support import memtui, memtui_json

RULES = "# Shop\r\n\r\n- Never push to main\r\n- Indent with tabs\r\n- Use pnpm to install\r\n"
MENDED = RULES.replace("- Indent with tabs\r\n", "")


@pytest.fixture
def workplace(store, home, logs):
    return partial(Workplace, store, home, logs)


def opened(shop, size=SMALL):
    return running(shop.store, shop.view, size)


def reject(shop, words):
    shop.memory.facts.reject([shop.fact(words)])


async def test_from_a_disputed_line_to_its_conflict_and_on_to_a_mended_file(workplace):
    shop = workplace({"CLAUDE.md": RULES}, notes="- Indent with spaces\n")
    async with opened(shop) as app:
        await app.press("8")
        assert "Claude Code starts with" in app.screen and "1 disputed" in app.screen
        await app.press("j")
        assert "4 ! - Indent with tabs" in app.screen and "MEMORY.md:1: Indent with" in app.screen
        await app.press("enter", "enter")
        assert app.pane == "Conflicts"
        await app.press("n" if "spaces" in app.selected.newer.text else "o")
        assert app.toast.endswith("CLAUDE.md:4 still says otherwise. F mends it.")
        await app.press("F")
        assert "4 - - Indent with tabs" in app.screen and shop.read("CLAUDE.md") == RULES
        await app.press("enter")
        assert "tabs" not in shop.read("CLAUDE.md") and app.pane == "Conflicts"
        await app.press("u", "escape")
        assert shop.read("CLAUDE.md") == RULES and "4 × - Indent with tabs" in app.screen


async def test_a_line_is_rejected_and_mended_without_leaving_brief(workplace):
    shop = workplace({"CLAUDE.md": RULES})
    async with opened(shop) as app:
        await app.press("8", "j", "x")
        assert app.toast.startswith("Choose a line first")
        await app.press("enter", "x")
        assert app.toast == "There is no fact here to act on."
        await app.press("j", "j", "x")
        assert "You rejected it" in app.screen and "F mends it" in app.toast
        await app.press("F", "escape")
        assert shop.read("CLAUDE.md") == RULES
        await app.press("F", "enter")
        assert shop.read("CLAUDE.md") == MENDED and "4 ○ - Use pnpm" in app.screen
        await app.press("F")
        assert app.toast.startswith("Nothing to mend")


async def test_what_another_agent_has_is_one_key_from_being_told(workplace):
    shop = workplace({"AGENTS.md": RULES}, notes="- The sandbox resets nightly\n")
    async with opened(shop) as app:
        await app.press("8", "v")
        assert "Not told to Codex" in app.screen and "1 line, only for Claude Code" in app.screen
        await app.press("G", "enter")
        assert "a has memtui tell Codex" in app.screen
        await app.press("a", "escape", "g")
        assert "Not told to" not in app.screen and "] The sandbox resets nightly" in app.screen


async def test_only_the_marked_lines_of_a_long_file_and_its_text_is_only_text(workplace):
    filler = "".join(f"<!-- {n} -->\n" for n in range(600))
    markup = "[/bold] [@click=app.quit]x \x1b[2J"
    rules = f"{markup}\n{filler}## Style\n- Indent with tabs\n- Never push to main\n"
    shop = workplace({"CLAUDE.md": rules})
    reject(shop, "tabs")
    async with opened(shop) as app:
        await app.press("8", "j", "enter")
        assert "603 × - Indent with tabs" in app.screen
        await app.press("g")
        assert "[/bold] [@click=app.quit]x \ufffd[2J" in app.screen
        await app.press("m")
        assert "lines: problems" in app.screen and "tabs" in app.screen and "push" not in app.screen
        assert "Style" in app.screen
        await app.press("m")
        assert "lines: only here" in app.screen and "push" in app.screen
        await app.press("escape")
        assert "lines: all" in app.screen and app.selected.line.number == 604


async def test_the_pane_keeps_up_with_the_file_and_opens_it_at_the_line(
    workplace, tmp_path, monkeypatch
):
    shop = workplace({"CLAUDE.md": RULES})
    editor = tmp_path / "vim"
    script = "import sys; open(sys.argv[2], 'a').write(f'- Opened at {sys.argv[1]} today\\n')"
    editor.write_text(f"#!{sys.executable}\n{script}\n")
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    async with opened(shop) as app:
        monkeypatch.setattr(app.app, "suspend", nullcontext)  # there is no terminal to lend
        await app.press("8", "E")
        assert "no file to open" in app.toast
        await app.press("j", "enter", "j", "j", "E")
        assert "Opened at +4 today" in app.screen
        shop.write({"CLAUDE.md": f"- Deploy only on Tuesdays\n{RULES}"})
        await app.see("Deploy only on Tuesdays")
        assert (app.selected.line.number, app.selected.said) == (5, "- Indent with tabs")


async def test_with_no_file_the_pane_says_so(workplace):
    async with opened(workplace({})) as app:
        await app.press("8")
        assert "Claude Code loads no rules file or note of its own here" in app.screen


async def test_review_asks_about_an_overruled_line_until_it_is_mended_or_left(workplace):
    shop = workplace({"CLAUDE.md": RULES})
    reject(shop, "tabs")
    reject(shop, "pnpm")
    async with opened(shop, (160, 45)) as app:
        assert "Review (2)" in app.screen
        await app.press("6")
        assert "CLAUDE.md:4 still says it, though you rejected it." in app.screen
        await app.press("x")
        assert "overruled that line already" in app.toast
        await app.press("F", "enter")
        assert shop.read("CLAUDE.md") == MENDED and "2 of 2" in app.screen
        await app.press("u")
        assert shop.read("CLAUDE.md") == RULES and "tabs" in app.selected.text
        await app.press("a", "enter", "d")
        assert "2 overruled lines: 1 mended, 1 dismissed" in app.screen
        assert shop.read("CLAUDE.md") == MENDED and "Review (" not in app.screen


async def test_a_conflict_that_is_settled_in_review_leads_to_its_line(workplace):
    shop = workplace({"CLAUDE.md": RULES}, notes="- Indent with spaces\n")
    async with opened(shop) as app:
        await app.press("6", "n")
        assert "Overruled, but still in a file" in app.screen
        await app.press("F", "enter")
        assert "1 conflict: 1 settled" in app.screen and "1 overruled line: 1 mended" in app.screen


async def test_a_long_diff_scrolls_and_its_keys_stay_in_sight(workplace):
    tools = "awk bat curl dig eza fzf gawk htop iconv jq kcat lsof make nmap oha pv rsync sed tmux"
    rules = "".join(f"## {tool}\n\n- Never run {tool} as root\n\n" for tool in tools.split())
    shop = workplace({"CLAUDE.md": rules})
    for tool in tools.split():
        reject(shop, f"run {tool} ")
    async with opened(shop) as app:
        await app.press("F")
        assert "Mend 19 lines" in app.screen and "run awk" in app.screen
        assert "write it" in app.screen and "run tmux" not in app.screen
        await app.press("G")
        assert "run tmux" in app.screen and "write it" in app.screen


async def test_a_sentence_that_goes_is_picked_out_of_its_paragraph(workplace):
    kept = "Always run the linter before a commit.", "Always write the changelog for users."
    shop = workplace({"CLAUDE.md": f"{kept[0]} Never push to main. {kept[1]}\n"})
    reject(shop, "push")
    async with opened(shop) as app:
        await app.press("F")
        old, new = (row[1] for row in app.app.screen.diff.items[1:])
        assert old.said[slice(*old.changed)] == "Never push to main. "
        assert new.said == " ".join(kept) and not new.said[slice(*new.changed)]


async def test_a_file_that_cant_be_written_is_named_and_enter_does_nothing(workplace):
    shop = workplace({"CLAUDE.md": RULES})
    reject(shop, "tabs")
    (shop.root / "CLAUDE.md").chmod(0o444)
    async with opened(shop) as app:
        await app.press("F", "enter")
        assert "~/shop/CLAUDE.md is read-only" in app.screen and "write it" not in app.screen
    assert shop.read("CLAUDE.md") == RULES


async def test_the_palette_mends_too(workplace):
    shop = workplace({"CLAUDE.md": RULES})
    reject(shop, "tabs")
    async with opened(shop) as app:
        await app.press("ctrl+p")
        await app.type("mend the files")
        await app.see("Key: F")
        await app.press("enter")
        await app.see("write it")
        await app.press("enter")
    assert shop.read("CLAUDE.md") == MENDED


async def test_another_process_brings_a_mark_and_moves_no_cursor(workplace):
    shop = workplace({"CLAUDE.md": RULES})
    async with opened(shop) as app:
        await app.press("8", "j", "enter", "G")
        memtui("remember", "Use yarn to install", cwd=shop.root)
        await app.see("Use yarn to install")
        assert app.selected.line.number == 5 and app.main.pane.rows.has_keys


async def test_a_file_that_changed_under_the_diff_is_refused_and_shown_anew(workplace):
    shop = workplace({"CLAUDE.md": RULES})
    reject(shop, "tabs")
    async with opened(shop) as app:
        await app.press("F")
        (shop.root / "CLAUDE.md").write_bytes(edited := f"Read me.\r\n{RULES}".encode())
        await app.press("enter")
        assert "changed" in app.screen and "5 - - Indent with tabs" in app.screen
        assert shop.read("CLAUDE.md") == edited.decode()
        await app.press("enter")
        assert shop.read("CLAUDE.md") == f"Read me.\r\n{MENDED}"


async def test_a_link_out_of_the_repository_is_named_before_it_is_written_through(workplace, home):
    shop = workplace({})
    (home / "elsewhere.md").write_bytes(RULES.encode())
    (shop.root / "CLAUDE.md").symlink_to(home / "elsewhere.md")
    fact = shop.memory.facts.remember("Deploys go out on Tuesdays")
    async with opened(shop, (160, 45)) as app:
        app.main.go_to(fact)
        await app.press("W")
        assert "link out of the repository, to ~/elsewhere.md" in app.screen
        assert "write through the link" in app.screen
        await app.press("enter")
        assert (shop.root / "CLAUDE.md").is_symlink() and "Tuesdays" in shop.read("CLAUDE.md")


async def test_a_fact_is_added_to_the_file_that_is_chosen(workplace):
    shop = workplace({"AGENTS.md": RULES, "CLAUDE.md": "- Answer in British English\n"})
    fact = shop.memory.facts.remember("Deploys go out on Tuesdays")
    async with opened(shop) as app:
        await app.press("W")
        assert app.toast == "There is no fact here to add to a file."
        app.main.go_to(fact)
        await app.press("W")
        assert "Codex, " in app.screen and "+ - Deploys go out on Tuesdays" in app.screen
        await app.press("tab", "enter")
        assert "Tuesdays" in shop.read("CLAUDE.md") and shop.read("AGENTS.md") == RULES
        await app.press("W")
        while app.app.screen.files.selected.name != "CLAUDE.md":
            await app.press("tab")
        assert "already" in app.screen and "write it" not in app.screen
        await app.press("enter", "escape", "u")
        assert shop.read("CLAUDE.md") == "- Answer in British English\n"


def test_the_review_command_lists_a_line_and_mends_it(workplace):
    shop = workplace({"CLAUDE.md": RULES})
    reject(shop, "tabs")
    (asked,) = memtui_json("review", cwd=shop.root)
    line = {"file": str(shop.root / "CLAUDE.md"), "line": 4, "text": "Indent with tabs"}
    assert (asked["type"], asked["lines"]) == ("drift", [line])
    assert "CLAUDE.md:4 still says it" in memtui("review", cwd=shop.root).stdout
    printed = memtui("review", "--accept", asked["id"], "--yes", cwd=shop.root).stdout
    assert "-- Indent with tabs" in printed and shop.read("CLAUDE.md") == MENDED


@pytest.mark.parametrize("name", FILE_SCENES)
def test_screen(snap_compare, name):
    size, keys = FILE_SCENES[name]
    with demo_with_files() as app:
        assert snap_compare(app, terminal_size=size, run_before=lambda pilot: stage(pilot, keys))
