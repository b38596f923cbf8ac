"""An agent's one-shot mode as the person's own model, with memtui's hooks and server installed."""

import pytest

from own_model import answer, finding
from support import API_KEY, MEMTUI, Transcript

from .agents import CLAUDE, COPILOT, GEMINI, OPENCODE_1, OPENCODE_2
from .machine import Machine
from .sandbox import text_of

SAID = "Invoices come off the Zanzibar counter"
PRIVATE = "the contents of a private file"
SUMMARY = {"goal": f"{SAID}.", "outcome": "Done."}
ANSWER = answer(finding(SAID), finding("We deploy on Fridays"), summary=SUMMARY)


def machine_with_a_session(folder, agent):
    machine = Machine(folder, agent)
    machine.install(agent.host)
    (note := machine.home / "note.txt").write_text(PRIVATE)
    log = Transcript(folder, cwd=machine.project).prompt(f"{SAID}. See @{note} and {API_KEY}")
    machine.memtui("ingest", log.reply("Noted.").path)
    log.path.unlink()
    machine.run([*MEMTUI, "model", "on", agent.host, "--since", "7d"], agent.environment)
    return machine


@pytest.fixture(scope="module", params=[CLAUDE, COPILOT, GEMINI, OPENCODE_1], ids=lambda a: a.name)
def machine(request, tmp_path_factory):
    agent = request.param
    machine = machine_with_a_session(tmp_path_factory.mktemp(f"{agent.name}-model"), agent)
    machine.run([*MEMTUI, "model", "run"], agent.environment, text=ANSWER)
    return machine


def test_one_request_goes_out_with_no_tools_secrets_or_files(machine):
    (request,) = machine.runs[-1].requests
    tools = request.get("tools") or ()
    offered = [[function["name"] for function in tool["functionDeclarations"]] for tool in tools]
    assert offered in ([], [["list_background_processes"]])  # Google refuses an empty list
    sent = text_of(request)
    assert SAID in sent
    assert [text for text in (API_KEY, PRIVATE, "memtui-context") if text in sent] == []


def test_the_answer_is_checked_and_stored(machine):
    (session,) = machine.query("sessions", "--all")
    assert machine.query("show", session["id"])["summary"]["by_model"]
    facts = [(fact["text"], fact["status"]) for fact in machine.query("facts")]
    assert (SAID, "current") in facts and "Fridays" not in str(facts)


def test_the_call_leaves_no_session_copy_or_process(machine):
    assert machine.query("ingest")["events"] == 0
    status = machine.query("status")
    assert (status["model"]["calls_today"], status["paused"], status["pending"]) == (1, [], 0)
    places = [machine.home, machine.folder / "tmp"]
    files = (path for place in places for path in place.rglob("*") if path.is_file())
    assert [path for path in files if b"Zanzibar" in path.read_bytes()] == []
    assert machine.runs[-1].left == []


def test_the_end_of_a_real_session_starts_the_call(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("ending"), CLAUDE)
    machine.configure(trust_scripted=True)
    machine.install("claude")
    machine.run([*MEMTUI, "model", "on", "claude"], CLAUDE.environment)
    run = machine.ask(CLAUDE, f"{SAID}.", text=ANSWER)
    (session,) = machine.query("sessions", "--all")
    assert machine.query("show", session["id"])["summary"]["by_model"]
    assert (machine.query("model")["calls_today"], run.left) == (1, [])


@pytest.mark.parametrize(
    ("agent", "lacking", "fault"),
    [(CLAUDE, "ANTHROPIC_API_KEY", "asks you to sign in"), (OPENCODE_2, None, "--pure")],
    ids=["signed-out", "opencode2"],
)
def test_an_agent_that_cannot_do_it_sends_nothing_and_says_why(
    tmp_path_factory, agent, lacking, fault
):
    machine = machine_with_a_session(tmp_path_factory.mktemp("unable"), agent)
    environment = {name: value for name, value in agent.environment.items() if name != lacking}
    run = machine.run(["sh", "-c", '! "$@"', "sh", *MEMTUI, "model", "run"], environment)
    state = machine.query("model")
    assert fault in state["fault"] and (state["waiting"], run.requests) == (1, [])
