"""Editing JSON and TOML as text."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtui.hooks.settings_files.document import Document

WORDS = st.text(alphabet='a"\\/*,]}é \n', max_size=4)
VALUES = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@settings(deadline=None, database=None)
@given(
    st.dictionaries(WORDS, VALUES, min_size=1, max_size=3),
    VALUES.filter(lambda value: value is not None),
    st.sampled_from([None, 0, 2, 4, "\t"]),
    st.sampled_from(["\n", "\r\n", " // a, b}\n", " /* , */\r\n"]),
)
def test_removing_undoes_adding(tree, value, indent, line_end):
    text = json.dumps(tree, indent=indent).replace("\n", line_end)
    document = Document(Path("a.json"), text)
    document.put(("new", "list", 0), value)
    assert document.tree == {**tree, "new": {"list": [value]}}
    document.remove(("new",))
    assert document.text == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{\n  "x": 1,\n  "a": 2\n}', '{\n  "a": 2\n}'),
        ('{\n  "a": 1,\n  "x": 2, // note\n  "b": 3\n}', '{\n  "a": 1, // note\n  "b": 3\n}'),
        ('{"a": 1, // note\n"x": 2}', '{"a": 1 // note\n}'),
        ('{\n  // note\n  "x": 2\n}', "{\n  // note\n}"),
        ('{\n  "x": 2,\n}', "{}"),
    ],
)
def test_removing_keeps_neighbours_and_comments(text, expected):
    document = Document(Path("a.jsonc"), text)
    document.remove(("x",))
    assert document.text == expected


def test_toml_keeps_a_windows_path_and_a_header_inside_a_string():
    text = "note = '''\n[tui]\n'''\n[[skills]]\nname = 'a'\n"
    entry = {"command": "C:\\Users\\Jane O'Doe\\python.exe", "env": {}}
    document = Document(Path("a.toml"), text)
    document.put(("mcp_servers", "memtui"), entry)
    assert document.tree["mcp_servers"] == {"memtui": entry}
    document.remove(("mcp_servers", "memtui"))
    assert document.text == text
