"""Calls that Python 3.15 refuses, found under any version."""

import ast

from support import ROOT


def test_sqlite_is_given_its_options_by_name():
    sources = [path for part in ("core", "hooks", "tui") for path in (ROOT / part).rglob("*.py")]
    calls = [
        (path.name, node)
        for path in sources
        if b"sqlite3.connect" in (source := path.read_bytes())
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "sqlite3.connect"
    ]
    assert calls
    assert [(name, call.lineno) for name, call in calls if len(call.args) != 1] == []
