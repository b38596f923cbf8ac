import json

from memtui.core.curate.remember import remember
from memtui.tui.cli import main


def run(capsys, *arguments):
    assert main([*arguments, "--all"]) == 0
    return capsys.readouterr()


def test_a_word_after_a_dash_is_left_out_and_is_no_flag(store, shop, capsys):
    remember(store, "The cache is in memory", shop)
    remember(store, "Git hooks clear the cache", shop)
    for command in ("search", "recall"):
        printed = run(capsys, command, "cache", "-hooks").out
        assert printed.startswith("Read as: without hooks\n") and "Git" not in printed


def test_why_a_fact_matched(store, shop, capsys):
    remember(store, "Each webhook is signed", shop)
    for command in ("search", "recall"):
        assert (
            "words: webhook 1.00 · bonuses: trust" in run(capsys, command, "webhook", "--why").out
        )
        assert "bonuses" not in run(capsys, command, "webhook").out
        printed = run(capsys, command, "wehbook", "--json")
        (fact,) = json.loads(printed.out)
        assert fact["why"]["terms"] == {"webhook": 1} and "scope" in fact["why"]["bonuses"]
        assert printed.err == "Read as: wehbook → webhook\n"
