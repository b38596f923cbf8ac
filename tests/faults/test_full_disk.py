"""A disk that fills up at a random point. With room again, the step must end as if unharmed."""

import os
import shutil
import subprocess
import sys

import pytest

from faults.history import write_history
from support import ROOT

MOUNT = 'mount -t tmpfs -o size=8m none "$0" || exit 77; exec "$@"'


@pytest.mark.parametrize("step", ["ingest", "archive", "restore", "forget text", "backup"])
def test_a_full_disk_loses_and_doubles_nothing(step, tmp_path, logs, long, seed, record_property):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs a mount namespace")
    (disk := tmp_path / "disk").mkdir()
    write_history(logs)
    trials = 20 if long else 2
    script = [sys.executable, "-m", "faults.filling", step, disk, logs, str(seed), str(trials)]
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", MOUNT, disk, *script],
        env={**os.environ, "PYTHONPATH": f"{ROOT}/tests:{ROOT}/tests/helpers"},
        capture_output=True,
        text=True,
    )
    if done.returncode == 77:
        pytest.skip("can't mount a tmpfs")
    assert done.stdout.strip() == str(trials), done.stderr
    record_property("faults", f"full disk, {step}: ran out of room {trials} times")
