"""The isolation that the other tests rely on."""

import sys

import pytest

from . import sandbox


def run_python(folder, code):
    return sandbox.run_isolated([sys.executable, "-c", code], folder, {}, folder / "run.json")


def test_a_command_has_only_loopback_and_no_input(tmp_path):
    code = "import socket, sys; print(socket.if_nameindex(), repr(sys.stdin.read()))"
    assert run_python(tmp_path, code).output == "[(1, 'lo')] ''\n"


def test_nothing_runs_when_the_namespaces_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "NAMESPACES", ["--no-such-namespace"])
    with pytest.raises(pytest.fail.Exception, match="no-such-namespace"):
        run_python(tmp_path, "open('ran', 'w')")
    assert not (tmp_path / "ran").exists()


def test_nothing_runs_outside_the_namespaces(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "NAMESPACES", [])
    with pytest.raises(pytest.fail.Exception, match="Not isolated"):
        run_python(tmp_path, "open('ran', 'w')")
    assert not (tmp_path / "ran").exists()
