"""What memtui says that an agent loads is what reaches that agent's model."""

import pytest

from loading_cases import CASES, MARKED

from .agents import AGENTS
from .machine import Machine

RUNS = {
    f"{a.name}-{case.name}": (a, case) for a in AGENTS for case in CASES if case.agent == a.host
}


@pytest.mark.parametrize("name", RUNS)
def test_an_agent_loads_what_we_say(name, tmp_path_factory, monkeypatch):
    agent, case = RUNS[name]
    machine = Machine(tmp_path_factory.mktemp(agent.name), agent)
    expected = case.lay_out(machine.folder)
    machine.project = machine.folder / case.folder
    run = machine.run([*agent.command, "hello"], agent.environment | case.variables)
    for variable, value in {"HOME": str(machine.home), **case.variables}.items():
        monkeypatch.setenv(variable, value)
    assert {*MARKED.findall(run.turns[0])} == expected == case.said_to_load(machine.folder)
