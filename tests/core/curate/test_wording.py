"""A draft must read well alone: no Markdown, no lead-in, and nothing lost that turns it around."""

import pytest

from memtui.core.curate import wording
from memtui.core.text.sentences import find_words, likeliest, overlap, sentence_spans


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


def drafted(text, words):
    (line,) = (s for s in sentence_spans(text) if overlap(s, find_words(text, words)[0]))
    return wording.worded(text, wording.widened(text, line))


@pytest.mark.parametrize(
    ("text", "words", "draft"),
    [
        ("- **Locks** — rows are *locked* first.", "rows", "Locks: rows are locked first"),
        ("> 2. [x] ✅ See [the guide](docs/a.md).", "guide", "See the guide"),
        ("Glob `**/*.py`, not a_b_c.", "Glob", "Glob `**/*.py`, not a_b_c"),
        ("Call `on[name](event)` or f[0](x).", "Call", "Call `on[name](event)` or f[0](x)"),
        ("**2. Locks** - rows go first", "rows", "Locks: rows go first"),
        ("1)\tWrap the title.", "Wrap", "Wrap the title"),
        ("Good catch! Note that jobs run twice.", "jobs", "Jobs run twice"),
        ("ok so from now on please squash commits", "squash", "Squash commits"),
        ("OK to deploy on Fridays", "deploy", "OK to deploy on Fridays"),
        ("could you not push to main?", "push", "Don't push to main"),
        ("I'd recommend using NATS for jobs.", "NATS", "Use NATS for jobs"),
        ("Never:\n- push to main\n- skip hooks", "hooks", "Never: skip hooks"),
        ("## Only for a hotfix\n\n- Skip the soak", "soak", "Only for a hotfix: Skip the soak"),
        ("Approaches:\n- ❌ Polling the table", "Polling", "Approaches: Not: Polling the table"),
        ("Would you like me to:\n1. Pin Node\n2. Drop it", "Node", "Pin Node"),
        ("Should I:\n- Pin Node\n- Drop it", "Node", "Pin Node"),
        ("Added a section covering:\n- Prices are in cents", "cents", "Prices are in cents"),
        ("From now on:\n- Squash commits\n- Sign tags", "now on", "Squash commits; Sign tags"),
        ("Here's what not to do:\n- Force push", "what", "Here's what not to do: Force push"),
        ("Ports are shared. This breaks CI.", "breaks", "Ports are shared. This breaks CI"),
        ("Migrate with:\n```sh\n$ make up\n```\nDone.", "Migrate", "Migrate with: `make up`"),
        ("| Job | At | On |\n|-|-|-|\n| Sync | 02:00 | b1 |", "b1", "Sync (At: 02:00; On: b1)"),
    ],
)
def test_a_line_stands_alone(text, words, draft):
    assert drafted(text, words) == draft


@pytest.mark.parametrize(
    ("text", "draft"),
    [
        ("Set **the <pool** with `SIZE=20 make> run` today", "Pool with SIZE=20 make"),
        ("See [the <rates](db/rates.sql) for *all> taxes*", "Rates for all"),
        ("<Read [the rates> table](db/rates.sql)", "Read the rates"),
        ("| <Sync | 02:00> | b1 |", "Sync, 02:00"),
    ],
)
def test_a_selection_that_cuts_markup_in_two_leaves_none(text, draft):
    span = text.index("<"), text.index(">") - 1
    assert wording.worded(text.replace("<", "").replace(">", ""), span) == draft


def test_sentences_end_where_a_reader_would_end_them():
    text = "Use v1.2, e.g. for `a. b`. Why?\n\n- One\n```py\nx = 1. + y\n```\n---\n先测试。再部署。"
    assert sentences(text) == [
        "Use v1.2, e.g. for `a. b`.",
        "Why?",
        "One",
        "x = 1. + y",
        "先测试。",
        "再部署。",
    ]


def test_a_paste_without_a_break_is_cut_into_pieces_and_loses_nothing():
    text = " ".join(f"word{n}" for n in range(500))
    assert " ".join(sentences(text)) == text and max(map(len, sentences(text))) <= 600


def test_a_word_that_matches_two_phrases_counts_once():
    text = "Start the indexer by hand. Each index lives in SQLite."
    best = likeliest(text, sentence_spans(text), ["index", "indexer", "sqlite"])
    assert text[slice(*best)] == "Each index lives in SQLite."
