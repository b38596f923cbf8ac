"""The context fills up in the middle of a turn, and the agent replaces it with a summary."""

import pytest

from .agents import CLAUDE, CODEX, OPENCODE_1, OPENCODE_2
from .machine import Machine
from .sandbox import text_of
from .story import DECISION, briefs

FULL = 990_000
SUMMARY = "## Objective\n- Say hello."  # OpenCode 2 insists on a heading of its template


@pytest.mark.parametrize(
    "agent", [CLAUDE, CODEX, OPENCODE_1, OPENCODE_2], ids=lambda agent: agent.name
)
def test_the_brief_comes_again_after_compaction(agent, tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp(f"{agent.name}-compaction"), agent)
    machine.install(agent.host)
    machine.memtui("remember", DECISION)
    call = agent.recall[0]
    run = machine.ask(agent, "Hello there", text=SUMMARY, calls=[call], tokens=FULL)

    # The call has left the context, so what the model now reads was put together afresh.
    (argument,) = call["arguments"].values()
    assert any(argument in text_of(request) for request in run.requests)
    assert argument not in run.turns[-1]
    (brief,) = briefs(run.turns[-1])
    assert "PostgreSQL" in brief
