"""Runs a command with only loopback for a network, where the mock model is all that answers."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

SUPERVISOR = Path(__file__).with_name("supervisor.py")
# With its own process ids too, whatever a run leaves behind can be listed, and ends with it.
NAMESPACES = ["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


@dataclass(frozen=True, repr=False)
class Run:
    code: int | str
    output: str
    left: list[str]  # processes that didn't end by themselves
    requests: list[dict]  # all that the model was sent

    @property
    def turns(self):
        """The text of each request in the conversation itself, not for a title or a summary."""
        return [text_of(request) for request in self.requests if request.get("tools")]


def text_of(value):
    """Every string in it, since each vendor nests them differently."""
    if isinstance(value, dict):
        value = list(value.values())
    return "\n".join(map(text_of, value)) if isinstance(value, list) else str(value)


def run_isolated(command, folder, environment, report, **script):
    """The command must succeed. `report` keeps its output and requests, to read after a failure.

    `script` is for the MockModel.
    """
    unshare = shutil.which("unshare")
    if not unshare:
        pytest.fail("Agents run only in a sandbox, which needs Linux and `unshare`.", pytrace=False)
    done = subprocess.run(
        [unshare, *NAMESPACES, sys.executable, SUPERVISOR],
        input=json.dumps({"command": list(map(str, command)), "script": script}),
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        pytest.fail(f"Can't run {command[0]} in a sandbox: {done.stderr}", pytrace=False)
    report.write_text(done.stdout)
    run = Run(**json.loads(done.stdout))
    if run.code:
        pytest.fail(f"{command} ended with {run.code} (see {report}):\n{run.output}", pytrace=False)
    return run
