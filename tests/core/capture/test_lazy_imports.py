"""Reading a transcript imports the distiller and the resolver only if it has work for them."""

import subprocess
import sys

import pytest

from support import Transcript

INGEST = """
import runpy, sys
import memtui.hooks.worker
try:
    runpy.run_module("memtui", run_name="__main__")
finally:
    print(*(name for name in ("distill", "resolve") if f"memtui.core.{name}" in sys.modules))
"""


def imported_for(log):
    command = [sys.executable, "-Pc", INGEST, "ingest", log.path]
    return subprocess.check_output(command, text=True).splitlines()[-1]


@pytest.mark.parametrize(
    ("prompt", "needed"), [("Why does it fail?", "distill"), ("We use Go.", "distill resolve")]
)
def test_only_what_the_new_events_need_is_imported(logs, prompt, needed):
    log = Transcript(logs).prompt(prompt)
    assert imported_for(log) == needed
    assert imported_for(log) == ""
