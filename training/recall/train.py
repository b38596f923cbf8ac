"""Fits the weights of recall at a prompt, and measures them by project. See README.md.

python training/recall/train.py HISTORIES
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import measure
import replay
import torch
from torch.nn.functional import normalize

from memtui.core import clock
from memtui.core.recall.cues import Cues
from memtui.core.recall.everyday import Everyday
from memtui.core.recall.evidence import LEAST_NEED, WEIGHTS, Evidence
from memtui.core.recall.relevant import BEHIND_BEST, MOST_FACTS, NEEDED, candidates
from memtui.core.store.database import Store
from memtui.core.text.lexicon import DIMENSIONS

HERE = Path(__file__).parent
FOLDS = 5
SHARES = {"real": 0.5, "unrelated": 0.5}  # of the weight of a prompt of the tuning set
MISLABELLED = 0.005  # so that a prompt which no weights could get right doesn't pull on them
PENALTY, LINK_PENALTY, NEED_PENALTY = 1.0, 3.0, 0.06


class Example(NamedTuple):
    project: str
    section: str  # "real" for a replayed prompt
    is_related: bool
    vector: list[float]
    facts: list[tuple[bool, Evidence]]  # each candidate, and whether it is right


def example(
    store: Store, project_id: int, name: str, section: str, text: str, right: set[int]
) -> Example:
    cues = Cues(text, Everyday(store.db, project_id, "", clock.now()))
    found = candidates(store.db, project_id, cues, "1", "") if cues.phrases else []
    facts = [(fact_id in right, one) for fact_id, one, _ in found]
    return Example(name, section, bool(right), [*cues.vector], facts)


def written() -> Iterator[Example]:
    """Yields the tuning set, and each of `unrelated.txt` in the project that it is most like."""
    lines = (HERE / "unrelated.txt").read_text("utf-8").splitlines()
    tried = {line: [] for line in lines if not line.startswith("# ")}
    for path in sorted((HERE / "tuning").glob("*.txt")):
        with measure.memory_of(path) as memory:
            where = memory.store, memory.project_id, path.stem
            for prompt in memory.prompts:
                right = {memory.ids[key] for key in prompt.keys}
                yield example(*where, prompt.section, prompt.text, right)
            for text, examples in tried.items():
                examples.append(example(*where, "unrelated", text, set()))
    for examples in tried.values():
        yield max(
            examples, key=lambda one: max((e.signs["likeness"] for _, e in one.facts), default=0)
        )


def real(folder: Path) -> Iterator[Example]:
    """Yields the sampled prompts. A pair that never scored well has no label, and is wrong."""
    labels = replay.relevance()
    for project in replay.TUNING:
        seen = set()
        for store, project_id, turn, places in replay.moments(folder, project):
            if places and replay.is_sampled(turn) and turn.text not in seen:
                seen.add(turn.text)
                right = {n for n, at in places.items() if labels.get((project, turn.line, at))}
                yield example(store, project_id, project, "real", turn.text, right)


class Table:
    """Examples as tensors: a row for each prompt, each of its facts, and each of their links."""

    def __init__(self, examples: list[Example], names: list[str], link_names: list[str]) -> None:
        facts = [(n, *fact) for n, one in enumerate(examples) for fact in one.facts]
        links = [(n, link) for n, fact in enumerate(facts) for link in fact[2].links]
        self.vectors = normalize(torch.tensor([one.vector for one in examples]).float())
        self.related = torch.tensor([one.is_related for one in examples])
        self.shares = torch.tensor([SHARES.get(one.section, 1.0) for one in examples])
        self.prompt_of = torch.tensor([fact[0] for fact in facts])
        self.right = torch.tensor([fact[1] for fact in facts])
        self.signs = torch.tensor([[float(f[2].signs.get(n, 0)) for n in names] for f in facts])
        self.fact_of = torch.tensor([n for n, _ in links])
        self.links = torch.tensor([[float(s.get(n, 0)) for n in link_names] for _, s in links])

    def scores(self, weights: list[torch.Tensor]) -> torch.Tensor:
        """As `Evidence.score` and `need` add them up."""
        own, link, height, need = weights
        total = self.signs @ own + (self.vectors @ need).clamp(min=LEAST_NEED)[self.prompt_of]
        return total.index_add(0, self.fact_of, height * torch.sigmoid(self.links @ link))

    def by_prompt(self, values: torch.Tensor) -> torch.Tensor:
        return torch.zeros(len(self.related)).index_add(0, self.prompt_of, values)


def fit(table: Table) -> list[torch.Tensor]:
    """Makes the right choice likely, among a prompt's facts and silence."""
    starts = [torch.zeros(table.signs.shape[1]), torch.zeros(table.links.shape[1])]
    starts += [torch.tensor([5.0]), torch.zeros(DIMENSIONS)]
    own, link, _, need = weights = [start.requires_grad_() for start in starts]
    optimizer = torch.optim.LBFGS(weights, max_iter=150, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        odds = table.scores(weights).clamp(max=30).exp()
        right = torch.where(table.related, table.by_prompt(odds * table.right), 1)
        total = -table.shares @ torch.log(right / (1 + table.by_prompt(odds)) + MISLABELLED)
        total += PENALTY * own[1:].square().sum() + LINK_PENALTY * link.square().sum()
        total += NEED_PENALTY * need.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return [weight.detach() for weight in weights]


def outcomes(examples: list[Example], scores: torch.Tensor) -> Iterator[tuple[float, float]]:
    """Yields each prompt's best score, and the best of a right fact that could be told."""
    for one, own in zip(examples, scores.split([len(e.facts) for e in examples]), strict=True):
        scored = zip(own.tolist(), one.facts, strict=True)
        ranked = sorted((s, right) for s, (right, fact) in scored if not fact.is_thin)[::-1]
        best = ranked[0][0] if ranked else -99.0
        told = [s for s, right in ranked[:MOST_FACTS] if right and s >= best - BEHIND_BEST]
        yield best, max(told, default=-99.0)


def report(title: str, results: list[tuple[Example, tuple[float, float]]]) -> None:
    found = [right for one, (_, right) in results if one.is_related]
    noise = [best for one, (best, _) in results if not one.is_related]
    rates = (
        f"{sum(s >= bar for s in found) / len(found):.1%} found, "
        f"{sum(s < bar for s in noise) / len(noise):.1%} silent at {bar:.2f}"
        for bar in (NEEDED - 0.5, NEEDED, NEEDED + 0.5)
    )
    print(f"{title}: {'; '.join(rates)}")


def train(parts: dict[str, list[Example]]) -> None:
    everything = [one for part in parts.values() for one in part]
    facts = [fact for one in everything for _, fact in one.facts]
    names = [*facts[0].signs]
    link_names = sorted({name for fact in facts for link in fact.links for name in link})
    projects = [*dict.fromkeys(one.project for one in everything)]
    results = {title: [] for title in parts}
    for fold in range(FOLDS):
        unseen = projects[fold::FOLDS]
        weights = fit(Table([e for e in everything if e.project not in unseen], names, link_names))
        for title, part in parts.items():
            tried = [one for one in part if one.project in unseen]
            scores = Table(tried, names, link_names).scores(weights)
            results[title] += zip(tried, outcomes(tried, scores), strict=True)
    for title, rows in results.items():
        report(title, rows)
    own, link, height, need = (w.tolist() for w in fit(Table(everything, names, link_names)))
    rows = {name: [weight] for name, weight in zip(names, own, strict=True)}
    rows |= {f"link: {name}": [weight] for name, weight in zip(link_names, link, strict=True)}
    rows |= {"links": height, "need": need}
    lines = (f"{name}\t{' '.join(f'{x:.2f}' for x in row)}\n" for name, row in rows.items())
    Path(WEIGHTS).write_text("".join(lines), "utf-8", newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path)
    arguments = parser.parse_args()
    train({"written": [*written()], "real": [*real(arguments.histories)]})
