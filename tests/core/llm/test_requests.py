"""What is sent to the model, in which order, and in how many calls."""

from memtui.core.store.facts import list_receipts
from memtui.core.store.sessions import find_session, get_summary
from own_model import answer, configure, finding
from support import Transcript, facts

FILLER = "\n".join(f"- Updated the file number {n} of the module." for n in range(300))


def prompts(session):
    return [line["person"] for line in session["turns"] if "person" in line]


def test_short_sessions_share_a_call_in_order_of_time(store, model, logs, capture, run):
    for days_ago in (1, 3, 2):
        capture(Transcript(logs, days_ago=days_ago).prompt(f"a chore of {days_ago} days ago"))
    capture(Transcript(logs, cwd="/home/dev/blog", days_ago=9).prompt("a chore on the blog"))
    assert run().calls == 2
    shop, blog = ([prompts(one)[0] for one in sent["sessions"]] for sent in model.sent)
    assert shop == [f"a chore of {days_ago} days ago" for days_ago in (3, 2, 1)]
    assert blog == ["a chore on the blog"]


def test_each_finding_and_summary_of_a_shared_call_goes_to_its_own_session(
    store, model, logs, capture, run, monkeypatch
):
    said = ["Invoices are numbered by year", "Refunds need a second signature"]
    sessions = [capture(Transcript(logs, days_ago=3 - n).prompt(s)) for n, s in enumerate(said)]
    summaries = [{"session": n, "goal": said[n - 1], "outcome": "Done."} for n in (2, 1)]
    text = answer(*map(finding, reversed(said)), summaries=summaries)
    monkeypatch.setattr(model, "says", lambda: setattr(model, "text", text))
    run()
    cited = {fact.text: list_receipts(store, fact.id)[0].session for fact in facts(store)}
    assert cited == {text: log.id for text, log in zip(said, sessions, strict=True)}
    goals = [get_summary(store, find_session(store, log.id).id).goal for log in sessions]
    assert goals == said


def test_a_proposal_goes_with_its_answer_wherever_the_session_is_cut(
    store, model, logs, capture, run
):
    configure(store, model.url, batch_tokens=1000)
    log = Transcript(logs).prompt("plan the next step")
    for n in range(8):
        log.reply(f"{FILLER}\n\nShall I keep carts in store {n}?").prompt(f"yes, do it ({n})")
    capture(log)
    assert run().calls > 2
    answered = []
    for sent in model.sent:
        turns = sent["sessions"][0]["turns"]
        for before, line in zip([{}, *turns], turns, strict=False):
            if line.get("person", "").startswith("yes"):
                answered.append(number := line["person"][-2])
                assert before["agent"].endswith(f"Shall I keep carts in store {number}?")
    assert answered == [*"01234567"]


def test_a_cause_in_the_middle_of_a_long_reply_is_kept(model, logs, capture, run):
    cause = "The hang came about because the pool was shared between forks."
    capture(Transcript(logs).prompt("why does it hang").reply(f"{FILLER}\n{cause}\n{FILLER}"))
    run()
    assert cause in model.turns[1]["agent"] and len(model.turns[1]["agent"]) < 1200


def test_a_rule_after_a_long_log_is_kept(model, logs, capture, run):
    log = "\n".join(f"    at handler (/srv/app/job{n}.js:{n}:7)" for n in range(900))
    capture(Transcript(logs).prompt(f"it broke:\n{log}\nand never restart the queue by hand"))
    run()
    assert model.turns[0]["person"].endswith("never restart the queue by hand")
    assert len(model.turns[0]["person"]) < 1000
