"""A published fact imports no file into an agent, though the person's own import beside it does."""

import pytest

from .agents import CLAUDE, GEMINI
from .machine import Machine

FACTS = [
    "Keys are listed in @private.md for deploys",
    "Certificates are in **@private.md** and `a `@private.md`",
    r"Tokens follow \@private.md and `cat @./private.md` too",
]


@pytest.mark.parametrize(("agent", "rules"), [(CLAUDE, "CLAUDE.md"), (GEMINI, "GEMINI.md")])
def test_a_fact_imports_no_file(agent, rules, tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp(agent.name), agent)
    (machine.project / "private.md").write_text("The wombat is private.\n")
    (machine.project / "wanted.md").write_text("The quokka is wanted.\n")
    (machine.project / rules).write_text("See @wanted.md for more.\n\n")
    for fact in FACTS:
        machine.memtui("remember", fact, "--kind", "convention")
    machine.memtui("publish", "--mode", "shared", "--to", rules)
    (turn, *_) = machine.ask(agent, "hello").turns
    assert "The quokka is wanted" in turn and "Keys are listed in" in turn
    assert "wombat" not in turn
