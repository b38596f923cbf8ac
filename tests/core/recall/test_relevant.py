"""Recall at a prompt speaks only when a fact shares more with it than chance would."""

import subprocess
import sys

import pytest

from memtui.core import clock
from memtui.core.config.recall import Limits
from memtui.core.curate.remember import remember
from memtui.core.recall.cues import Cues
from memtui.core.recall.everyday import Everyday
from memtui.core.recall.relevant import relevant_facts
from support import ROOT

FACTS = (
    "We deploy with Argo on Tuesdays",
    "The minimum supported version is 1.74",
    "List endpoints use cursor pagination",
    "Run clippy before committing",
    "Truncated logs caused SIGBUS under mmap",
    "订单数据保存在主库",
)
PASTE = "\n".join(f"  at frame{n} (module{n}.js)" for n in range(400))


@pytest.fixture
def told(store, shop):
    def tell(prompt, already=()):
        return relevant_facts(store.db, shop, prompt, "s", [*already], clock.now(), Limits())

    for text in FACTS:
        remember(store, text, shop)
    return tell


def test_what_is_recalled_and_what_is_not(told):
    for prompt, expected in {
        "ship it": "Argo",
        "ok commit that": "clippy",
        "paginate the orders": "cursor",
        "```\nProgram terminated with signal SIGBUS in mmap_read\n```": "SIGBUS",
        f"{PASTE}\nis that from mmap and the truncated file?": "SIGBUS",
        "订单数据在哪里": "订单",
        "the gutter is too narrow, give it a minimum width of forty pixels": None,
        "my mouse cursor vanishes in the editor": None,
        "今天天气怎么样": None,
        "see /home/argo/notes/2024/plan.md and https://example.com/argo/a/b": None,
        f"what is this\n```\n  at Argo.run\n{PASTE}\n```": None,
        "looks good, thanks": None,
        '" OR * NEAR( \0 \ud83d ```': None,
    }.items():
        text, ids = told(prompt)
        assert (expected in text and len(ids) == 1) if expected else text == "", prompt[-60:]


@pytest.mark.xfail(strict=True, reason="one shared word still passes the bar")
@pytest.mark.parametrize(
    "prompt",
    [
        "is there a minimum width for the gutter?",
        "move the cursor to the end of the input after paste",
    ],
)
def test_a_word_in_another_sense_recalls_nothing(told, prompt):
    assert told(prompt) == ("", [])


def test_a_word_counts_once_however_it_is_inflected(store, shop):
    everyday = Everyday(store.db, shop, "", clock.now())
    assert [*Cues("wombat wombats wombatting", everyday).phrases] == ["wombat"]


@pytest.mark.parametrize(
    ("fact", "prompt"),
    [
        ("Dependencies are installed with pnpm", "yarn add left-pad"),  # a rival tool
        ("Money is stored in cents", "add a price field"),  # a topic's hint
        ("Lambs are vaccinated by the vet in spring", "when do the sheep get their vaccine shots"),
    ],
)
def test_a_paraphrase_recalls_a_fact(store, shop, told, fact, prompt):
    fact_id = remember(store, fact, shop).id
    assert told(prompt)[1][0] == fact_id


def test_a_request_at_the_end_of_one_long_line_is_read(told):
    filler = " ".join(f"item{n}x" for n in range(300))
    assert "SIGBUS" in told(f"{filler} is that SIGBUS from mmap and the truncated logs?")[0]


def test_a_store_of_the_release_is_recalled_from_before_its_upgrade(store, told):
    store.db.execute("DROP TABLE fact_cues")
    assert "Argo" in told("ship it")[0]


def test_a_projects_favourite_word_stays_weak_as_the_session_learns_its_facts(store, shop, told):
    ids = [remember(store, f"A{n}x b{n}x c{n}x wombat", shop).id for n in range(12)]
    assert told("rename the wombat")[1] == told("rename the wombat", ids[1:])[1] == []


def test_the_labelled_prompts(long):
    """A floor under the tuning part, so that a change elsewhere can't undo it unnoticed."""
    if not long:
        pytest.skip("needs --long")
    command = [sys.executable, ROOT / "training" / "recall" / "measure.py", "tuning"]
    rows = (line.split() for line in subprocess.check_output(command, text=True).splitlines())
    rates = {row[0]: float(row[2].rstrip("%")) for row in rows if row[1] == "all"}
    assert rates["silent:"] >= 88 and rates["found:"] >= 76
