"""The pinned files, as the hub serves them, with the extra's own packages."""

from memtui.core.paths import Home
from memtui.hooks.doctor.checks import examine


def test_doctor_finds_both_whole_and_runs_them(store, real_models):
    found = {finding.check: finding.finding for finding in examine(Home.default())}
    assert found["judge"] == found["semantic recall"] == "It is on. The model is whole, and runs."
