"""What is shown around a fact's quotes, and what is said where nothing can be."""

import os

import pytest

from memtui.core.curate.remember import remember
from support import API_KEY, fact_about, memory_on, memtui, repository

RULE = "Never deploy on Fridays"
FILE = f"""# Shop

## Releases

```sh
# not a heading
```

- Tag each release
- **Never** deploy on Fridays
- The staging key is {API_KEY}
"""


@pytest.fixture
def sayings(store):
    return lambda word="Fridays": memory_on(store).review.sayings(fact_about(store, word))


@pytest.fixture
def rules(store, tmp_path):
    path = repository(tmp_path / "shop") / "AGENTS.md"
    path.write_text(FILE)
    memtui("import", path, "--yes", cwd=path.parent)
    return path


def test_the_latest_sayings_each_bring_their_own_exchange(said, sayings):
    for days_ago in range(1, 6):
        said(f"Look at crate {days_ago}", RULE, days_ago=days_ago)
    found = sayings()
    assert [saying.title for saying in found] == [f"Look at crate {n}" for n in (1, 2, 3)] + [
        ""
    ] * 2
    assert [turn.event.text for turn in found[1].turns] == ["OK.", RULE, "OK."]
    assert [saying.receipt.quote for saying in found] == [RULE] * 5


def test_an_archived_session_and_a_typed_fact_say_so(store, shop, said, sayings):
    memtui("archive", "--session", said(RULE, days_ago=9).id, "--yes")
    remember(store, RULE, shop)
    typed, archived = sayings()
    assert "You typed it" in typed.lack and archived.lack == "Its session is archived."


def test_a_rule_comes_with_its_line_its_heading_and_its_neighbours_without_secrets(rules, sayings):
    (saying,) = sayings()
    excerpt = saying.excerpt
    assert (excerpt.line, excerpt.heading) == (10, "Releases")
    assert excerpt.text[slice(*excerpt.quoted)] == "**Never** deploy on Fridays"
    assert "Tag each" in excerpt.text and "staging key" in excerpt.text
    assert API_KEY not in excerpt.text


def test_a_rule_that_moved_is_found_where_it_is_now(rules, sayings):
    assert sayings()[0].excerpt.line == 10
    rules.write_text(f"<private>\nzanzibar\nnairobi\n</private>\n{FILE}", encoding="utf-16")
    excerpt = sayings()[0].excerpt
    assert excerpt.line == 14 and "zanzibar" not in excerpt.text


def test_a_file_that_no_longer_has_the_quote_is_not_shown(rules, sayings):
    rules.write_text("Something else entirely\n" * 20)
    (saying,) = sayings()
    assert (saying.excerpt, saying.lack) == (None, "The file no longer says this.")


@pytest.mark.parametrize("fate", ["gone", "a folder", "a pipe", "huge", "binary"])
def test_an_unreadable_file_leaves_the_quote(rules, sayings, fate):
    rules.unlink()
    if fate == "a folder":
        rules.mkdir()
    elif fate == "a pipe" and hasattr(os, "mkfifo"):
        os.mkfifo(rules)
    elif fate in ("huge", "binary"):
        rules.write_bytes(FILE.encode() * 9000 if fate == "huge" else bytes(range(256)) * 9)
    (saying,) = sayings()
    assert saying.excerpt is None and "can't be read" in saying.lack


def test_a_manifests_fact_comes_with_its_line(tmp_path, sayings):
    folder = repository(tmp_path / "blog")
    (folder / "pyproject.toml").write_text('[project]\nname = "blog"\nrequires-python = ">=3.12"\n')
    memtui("analyze", cwd=folder)
    excerpt = sayings("3.12")[0].excerpt
    assert excerpt.text[slice(*excerpt.quoted)] == 'requires-python = ">=3.12"'
