import gc
from importlib import import_module

import pytest

from memtui.core.distill.clause_parts import announces_change, take_apart
from memtui.core.text.patterns import pattern
from memtui.core.text.technologies import mentions
from support import ROOT


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("We don't use Django", True),
        ("On Fridays, never deploy", True),
        ("If the build is red don't merge", True),
        ("Do not delete or skip tests", True),
        ("Lodash is banned", True),
        ("Leave the CI config alone", True),
        ("We dropped IE11", True),
        ("Wir nutzen kein Docker", True),
        ("We use Flask, not Django", False),
        ("We dropped Poetry in favour of uv", False),
        ("If there is no lockfile, run the installer", False),
        ("Return 403 for forbidden records", False),
        ("Keep functions no longer than 50 lines", False),
        ("Use UTC because local time isn't stable", False),
    ],
)
def test_only_the_main_assertion_decides_polarity(text, negated):
    assert take_apart(text).negated is negated


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Files go to R2, not to S3", "S3"),
        ("Ruff has replaced flake8", "flake8"),
        ("We renamed master to main", "master"),
        ("Atlas was replaced by Compass", "Atlas"),
        ("We moved config out of Consul into etcd", "Consul"),
        ("Migramos de MySQL a PostgreSQL", "MySQL"),
    ],
)
def test_rejected_options(text, option):
    assert take_apart(text).alternatives == (option,)


@pytest.mark.parametrize(
    ("text", "announced"),
    [
        ("The limit was raised to 50", True),
        ("Standup is at 10 now", True),
        ("Webpack is gone", True),
        ("Search used to be Solr", True),
        ("Ya no usamos Jest", True),
        ("Redis is used to cache pages", False),
        ("Now, about the database: it's MySQL", False),
        ("Can you add the index now, the database is MySQL", False),
        ("The key used to sign releases is in Vault", False),
        ("Images are built and pushed to ECR", False),
        ("We almost switched to pnpm", False),
        ("Nothing has changed, we are still on Jenkins", False),
        ("The tests stopped working", False),
    ],
)
def test_real_changes_and_false_cues(text, announced):
    assert announces_change(text) is announced


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("python3.12, C++ and .NET 8", ["python", "c++", "dotnet"]),
        ("react-native with snake_case", ["react native", "snake case"]),
        ("the backend is written in go", ["golang"]),
        ("go and read the rest of src/react", []),
    ],
)
def test_known_names(text, names):
    assert [mention.name for mention in mentions(text)] == names


def test_every_pattern_compiles():
    """They are compiled at their first use, so a mistake in a rare one would otherwise hide."""
    for path in (ROOT / "core").rglob("*.py"):
        import_module(".".join(("memtui", *path.relative_to(ROOT).with_suffix("").parts)))
    patterns = [found for found in gc.get_objects() if type(found) is type(pattern("a"))]
    assert len(patterns) > 100
    assert all(found.groups >= 0 for found in patterns)
