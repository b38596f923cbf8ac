"""Whatever is done to the files and their facts, memory ends in step with them."""

from random import Random

import pytest

from following import facts
from memtui.core.errors import RefusedError, UndoBlockedError
from memtui.core.store.followed import lines_in
from other_stores import write

LINES = [
    *(f"Background jobs use {name}" for name in ("Celery", "RQ", "Huey")),
    *(f"Indent with {name}" for name in ("tabs", "spaces")),
    *("Tag each release", "Tag each stable release", "Prices are stored in cents"),
]
NAMES = ("AGENTS.md", "CLAUDE.md")


@pytest.mark.parametrize("number", range(4))
def test_memory_ends_in_step(empty, store, seed, long, number):
    chance, memory, held = Random(f"{seed}:{number}"), empty.memory, {}

    def save():
        name = chance.choice(NAMES)
        held[name] = [*chance.sample(LINES, chance.randint(0, 3)), f"Keep {name} short"]
        write(empty.root / name, "".join(f"- {line}\n" for line in held[name]))

    def curate():
        verb = chance.choice((memory.facts.reject, memory.facts.accept))
        verb(chance.choice([fact for fact in facts(store) if fact.status != "superseded"]))

    steps = [save, save, save, curate, memory.undo, memory.undo]
    steps += [lambda: empty.heed(chance.choice([*held]))]
    steps += [lambda: memory.facts.remember(chance.choice(LINES))]
    for step in (save, *chance.choices(steps, k=400 if long else 40)):
        try:
            step()
        except UndoBlockedError:
            raise
        except RefusedError:
            assert step == memory.undo  # there was nothing to undo
        empty.follow()
        assert not empty.follow().read
        files, saying = memory.files.list(), set()
        for file in files:
            lines = lines_in(store, file.id)
            assert [line.quote for line in lines] == held[file.path.rpartition("/")[2]]
            saying |= {line.fact_id for line in lines}
        for fact in facts(store):
            assert not fact.is_listed or fact.id in saying, fact
            assert fact.id not in saying or fact.is_listed or fact.in_force or fact.overruled, fact
            if fact.in_force and fact.authority < 4 and not any(file.heeded for file in files):
                pytest.fail(f"{fact.text} is told unasked")
