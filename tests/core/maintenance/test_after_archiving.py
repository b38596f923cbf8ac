"""Answers that must not shrink when a session's log is archived."""

import pytest

from memtui.core.capture.ingest import ingest
from support import SHOP, Transcript, memtui, memtui_json


@pytest.mark.parametrize("other_files", [0, 40])
def test_a_file_still_leads_to_the_session_and_its_facts(store, logs, other_files):
    old, new = (Transcript(logs, days_ago=days).prompt("We use Redis.") for days in (200, 1))
    for name in [f"src/other{n}.py" for n in range(other_files)] * 2 + ["src/db.py"]:
        old.call("Edit", file_path=f"{SHOP}/{name}").result("ok")
    old.prompt("Never commit to main.")
    new.call("Edit", file_path=f"{SHOP}/src/db.py").result("ok")
    ingest(store, [logs])

    def answers():
        about = memtui_json("about", "src/db.py", "--project", SHOP)
        found = memtui("search", "file:src/db.py", "commit", "--all").stdout
        return [session["id"] for session in about["sessions"]], "Never commit" in found

    assert answers()[1]
    memtui("archive", "--all", "--yes")
    assert answers() == ([new.id, old.id], True)
