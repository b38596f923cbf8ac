"""Stored text stays text: in Markdown, YAML, links and file names."""

import re

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pathvalidate import validate_filename

from memtui.core.curate.remember import remember
from memtui.core.exporters.vault.folder import links_in
from memtui.core.exporters.vault.names import file_name, folded
from memtui.core.exporters.vault.page import (
    JOINER,
    as_yaml,
    escaped,
    fenced,
    property_text,
    wikilink,
)
from memtui.core.lint import lint
from memtui.core.store.projects import ensure_project
from memtui.core.text.display import printable
from vaults import Vault

AWKWARD = [
    *("[[Nowhere]]", "![[secret]] and ![](http://x.test/a.png)", "<script>alert(1)</script>"),
    *("<% tp.system.prompt() %>", "`$= dv.pages()`", "%% hidden", "#tag ==lit== $x$ ^id a::b"),
    *("---", "key: value # no", "1e3", "CON", "nul.txt", "../../up", "a|b]]c", "```dataviewjs"),
    *("read.md", "日本語" * 60, "???", "Café", "CAFE\u0301", "> [!note] x", "1. one", "a \\"),
]
PIECES = st.sampled_from([*"\\`*_[]<>|$%^#&~=:!-+.() \n\t\0\"'1aé", "```", "amp;", "://", *AWKWARD])
TEXTS = st.lists(PIECES | st.characters(), max_size=10).map("".join)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
OBSIDIANS_OWN = re.compile(r"\[\[|%%|==|<%|::|`\$?=|(?<!\\)\$|(?:^|\s)#\w")


@given(TEXTS)
@example("_a_ snake_case ~~b~~ &amp; `code` ``x``")
def test_markdown_shows_it_as_typed(text):
    tokens = MARKDOWN.parse(line := escaped(text))
    assert [token.tag for token in tokens] in ([], ["p", "", "p"])
    parts = tokens[1].children if tokens else []
    assert {part.type for part in parts} <= {"text", "code_inline"}
    shown = "".join(f"{p.markup}{p.content}{p.markup}" if p.tag else p.content for p in parts)
    assert shown == " ".join(printable(text).split())
    assert not OBSIDIANS_OWN.search(re.sub(r"(?<!\\)`[^=$`][^`]*`", "", line).replace("\\`", ""))


@given(TEXTS)
def test_it_cannot_leave_a_fence_or_a_link(text):
    assert [token.type for token in MARKDOWN.parse(fenced(text))] == ["fence"]
    assert "<%" not in fenced(text) and not links_in(fenced(text))
    assert links_in(wikilink("Facts/One", text)) == ["Facts/One"]


@given(TEXTS)
def test_a_property_reads_back(text):
    written = as_yaml({"statement": property_text(text)})
    assert written.count("\n") == 1 and "[[" not in written and "<%" not in written
    value = yaml.safe_load(written)["statement"]
    assert value.replace(JOINER, "") == printable(text).replace(JOINER, "")


@pytest.mark.parametrize("text", ["1e3", "0o17", "no", "null", "2026-11-03"])
def test_a_property_is_never_taken_for_another_type(text):
    assert re.fullmatch(r"""a: ["'].*["']\n""", as_yaml({"a": text}))


@given(TEXTS)
@example("aux .txt")
def test_a_name_holds_on_every_system(text):
    validate_filename(name := file_name(text), platform="universal")
    assert not re.search(r"[#^\[\]|]|^\.|[. ]$|\.md$", name) and len(name.encode()) < 200
    assert name.partition(".")[0].strip().upper() not in ("CON", "NUL", "AUX")


def test_a_vault_of_awkward_text_is_sound(store, said, tmp_path):
    project = ensure_project(store, "/home/dev/[a] #b|c").id
    said(*AWKWARD, cwd="/home/dev/[a] #b|c", gitBranch="[[x]]")
    stored = {remember(store, text, project).text for text in AWKWARD}
    vault = Vault(store, tmp_path / "vault")
    vault.write(per_project=True, raw_logs=True)
    found = (vault.properties(page).get("statement", "") for page in vault.pages())
    assert {text.replace(JOINER, "") for text in found} >= stored
    assert len({*map(folded, vault.pages())}) == len(vault.pages())
    assert not lint(store) and not vault.write().updated
