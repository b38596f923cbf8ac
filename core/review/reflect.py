"""A digest of recent decisions and lessons, by theme. Each entry is a fact, with its sources."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..model import Fact, Receipt
from ..store.database import Store
from ..store.facts import facts_by_id, list_receipts
from ..store.review import decisions_and_lessons
from ..store.view import View
from ..text.patterns import wordset
from ..text.stems import stem
from ..text.terms import STOP_WORDS, words

OTHER = "Other"
AREAS = {
    "Data and storage": """database sql sqlite postgres postgresql mysql mongodb redis schema table
        migration query index orm cache storage store transaction row column backup disk nfs s3""",
    "APIs": """api endpoint rest graphql grpc http request response pagination route webhook
        websocket protocol json protobuf""",
    "Interface": """ui frontend react vue svelte css styling tailwind component redux form button
        page layout browser theme accessibility screen""",
    "Background work": """job queue worker celery cron scheduler async thread concurrency retry
        polling kafka rabbitmq broker deadlock race""",
    "Testing": "test pytest jest vitest playwright cypress mock fixture coverage flaky e2e",
    "Build and tooling": """build compile compiler bundler dependency package install npm pnpm yarn
        pip uv poetry cargo make lint linter formatter module import venv python node cgo""",
    "Delivery": """deploy release ci docker kubernetes terraform container staging production
        hosting aws git branch commit merge rebase""",
    "Security": """security authentication authorization login token jwt oauth password secret
        permission encryption tls certificate cookie""",
    "Monitoring": "log logging metric tracing monitoring alert sentry telemetry",
}
AREA_STEMS = {name: {stem(word) for word in listed.split()} for name, listed in AREAS.items()}
# What decisions and lessons are phrased with, whatever they are about.
PHRASING = wordset("""use used using decided chose chosen picked went switched moved instead rather
    because since run runs fails failed failing often error works need needs must always never not
    no don only keep new old one first now too make makes""")
USUAL_DAYS = 30
MOST_ENTRIES = 200


@dataclass(frozen=True)
class Entry:
    fact: Fact
    at: float  # when it was last said
    sources: tuple[Receipt, ...]  # one from each session, the latest first
    replaced_by: Fact | None


@dataclass(frozen=True)
class Theme:
    name: str
    entries: list[Entry]


@dataclass(frozen=True)
class Digest:
    since: float
    themes: list[Theme]
    left_out: int  # the oldest, when there are too many

    @property
    def kinds(self) -> Counter[str]:
        return Counter(entry.fact.kind for theme in self.themes for entry in theme.entries)


def reflect(store: Store, view: View, since: float) -> Digest:
    """Returns the digest. It has what was replaced, but not the rejected, merged or expired."""
    recent = decisions_and_lessons(store, view, since)
    facts = facts_by_id(store, recent[:MOST_ENTRIES])
    themes = [
        Theme(name, [_entry(store, fact) for fact in members]) for name, members in by_theme(facts)
    ]
    return Digest(since, themes, len(recent) - len(facts))


def by_theme(facts: Sequence[Fact]) -> list[tuple[str, list[Fact]]]:
    """Groups facts by theme, the largest first and the rest last. Facts keep their order."""
    themes: dict[str, list[Fact]] = defaultdict(list)
    for fact in facts:
        themes[_area(fact)].append(fact)
    rest = themes.pop(OTHER, [])
    subjects = {fact.id: _subjects(fact) for fact in rest}
    while True:
        counts = Counter(root for fact in rest for root in subjects[fact.id])
        root, count = counts.most_common(1)[0] if counts else ("", 0)
        if count < 2:
            break
        members = [fact for fact in rest if root in subjects[fact.id]]
        themes[subjects[members[0].id][root].capitalize()] += members
        rest = [fact for fact in rest if root not in subjects[fact.id]]
    ordered = sorted(themes.items(), key=lambda theme: -len(theme[1]))
    return [*ordered, (OTHER, rest)] if rest else ordered


def _area(fact: Fact) -> str:
    """Returns a fact's area. What was chosen counts for more than the reason, which may stray."""
    chosen = fact.text.replace(fact.rationale, "") if fact.rationale else fact.text
    main = {stem(word) for word in words(" ".join((chosen, *fact.keywords, *fact.alternatives)))}
    reason = {stem(word) for word in words(fact.rationale)}
    scores = {name: 3 * len(main & own) + len(reason & own) for name, own in AREA_STEMS.items()}
    # "Table-driven tests" and "concurrency tests" are about testing.
    best = max(scores, key=lambda name: (scores[name], name == "Testing"))
    return best if scores[best] else OTHER


def _subjects(fact: Fact) -> dict[str, str]:
    telling = (word for word in words(fact.text) if word not in STOP_WORDS and word not in PHRASING)
    return {stem(word): word for word in telling if len(word) > 2 and not word.isdigit()}


def _entry(store: Store, fact: Fact) -> Entry:
    receipts = list_receipts(store, fact.id)
    latest = {receipt.session: receipt for receipt in reversed(receipts) if receipt.session}
    successors = facts_by_id(store, [fact.superseded_by]) if fact.superseded_by else []
    sources = sorted(latest.values(), key=lambda receipt: -receipt.at)
    return Entry(fact, receipts[0].at, tuple(sources), next(iter(successors), None))
