"""Whatever else lies in the spool, capture goes on."""

import os
import sys
from pathlib import Path

import pytest

from memtui.hooks import spool
from memtui.hooks.health import capture_health
from support import Transcript, events, memtui

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


def folder_with_a_file(path):
    path.mkdir()
    (path / "kept").write_text("mine")


def unreadable(path):
    path.write_text("{}")
    path.chmod(0)


JUNK = {
    "folder": ("2024-notes", folder_with_a_file),
    "folder named like an entry": ("1-1.claude.stop", folder_with_a_file),
    "pipe": ("1-1.claude.stop", os.mkfifo),
    "broken link": ("1-1.claude.stop", lambda path: path.symlink_to("nowhere")),
    "link to itself": ("1-1.claude.stop", lambda path: path.symlink_to(path)),
    "link to a folder": ("1", lambda path: path.symlink_to(path.parent)),
    "unreadable file": ("1-1.claude.stop", unreadable),
    "binary file": ("3.DS_Store", lambda path: path.write_bytes(bytes(range(256)))),
    "long name": ("9" * 255, Path.touch),
    "odd digit": ("1²-1.claude.stop", Path.touch),
}


@pytest.mark.parametrize("kind", JUNK)
def test_capture_goes_on(store, hooks, logs, kind):
    name, make = JUNK[kind]
    (folder := Path(spool.folder(hooks.data))).mkdir()
    make(folder / name)
    hooks.fire("stop", Transcript(logs).prompt("hello"))
    hooks.wait_for_worker()
    assert events(store) == [("prompt", "hello")]
    assert capture_health(store.home).pending == 0
    memtui("ingest", logs)
    assert kind != "folder" or (folder / name / "kept").read_text() == "mine"
