"""Trains the judge's adapter, and writes it into the package."""

import argparse
import random
import time
from pathlib import Path

import dataset
import torch
from dataset import HERE, Pair, is_set_aside
from network import RELATIONS, Network, export

from memtui.core.semantic.catalogue import TOKENIZER
from memtui.core.semantic.judge import ADAPTER, pair_tokens
from memtui.core.semantic.runtime import open_tokenizer
from memtui.core.semantic.vectors import Model

BATCH, WARM_UP, SMOOTHING = 24, 0.05, 0.02
ADAPTER_RATE, OTHER_RATE = 8e-4, 1e-4
NEIGHBOURS, LEAST_COSINE = 6, 0.25
# Of the compatible pairs in each epoch: those that the judge finds hardest, and others by chance.
HARDEST, BY_CHANCE = 900, 1300
TURNED_CHANGES = 0.15
# What each label leaves open. The written pairs don't tell an overlap from independence.
MAY_BE = {name: [name] for name in RELATIONS} | {
    "independent": ["overlaps", "independent"],
    "compatible": ["same", "overlaps", "independent"],
}


class Trainer:
    def __init__(self, options: argparse.Namespace) -> None:
        torch.manual_seed(options.seed)
        self.chance = random.Random(options.seed)
        base, embedder = dataset.model_folders()
        self.network = Network(base)
        self.tokens = open_tokenizer(base / TOKENIZER)
        real, embed = options.real, Model(embedder).embed
        families = [*dataset.families(HERE / "families"), *dataset.families(HERE / "real", real)]
        self.families = [family for family in families if not is_set_aside(family.wordings[0])]
        pairs = [*dataset.written_pairs(), *dataset.history_pairs(real)]
        self.pairs = [pair for pair in pairs if not is_set_aside(pair.first)]
        self.compatible = [
            Pair("compatible", *pair)
            for facts in (dataset.written_memories() | dataset.rules_files(real)).values()
            for pair in dataset.close_pairs(facts, embed, NEIGHBOURS, LEAST_COSINE)
        ]

    def run(self, epochs: int, out: Path) -> None:
        """Writes the adapter after each epoch, so that a stopped run isn't lost."""
        adapter = [
            p for name, p in self.network.named_parameters() if name.endswith(("up", "down"))
        ]
        others = [p for p in self.network.parameters() if all(p is not q for q in adapter)]
        optimizer = torch.optim.AdamW([{"params": adapter}, {"params": others}], fused=True)
        for epoch in range(epochs):
            started, losses = time.monotonic(), []
            batches = self._batches(self._epoch(is_first=epoch == 0))
            self.chance.shuffle(batches)
            for n, batch in enumerate(batches):
                done = (epoch + (n + 1) / len(batches)) / epochs
                for group, rate in zip(
                    optimizer.param_groups, (ADAPTER_RATE, OTHER_RATE), strict=True
                ):
                    group["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
                loss = self._losses(batch).mean()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1)
                optimizer.step()
                optimizer.zero_grad()
                losses.append(loss.item())
            export(self.network, out)
            print(
                f"epoch {epoch + 1}: {sum(map(len, batches))} pairs,"
                f" loss {sum(losses) / len(losses):.3f}, {time.monotonic() - started:.0f} s",
                flush=True,
            )

    def _epoch(self, is_first: bool) -> list[Pair]:
        pairs = [pair for family in self.families for pair in family.pairs(self.chance)]
        pairs += self.pairs + self.chance.sample(self.compatible, BY_CHANCE)
        pairs += self.chance.sample(self.compatible, HARDEST) if is_first else self._hardest()
        return [*map(self._in_either_order, pairs)]

    def _hardest(self) -> list[Pair]:
        with torch.no_grad():
            scored = [
                row
                for batch in self._batches(self.compatible)
                for row in zip(self._losses(batch, 0).tolist(), batch, strict=True)
            ]
        return [pair for _, pair in sorted(scored)[-HARDEST:]]

    def _in_either_order(self, pair: Pair) -> Pair:
        is_a_change = pair.relation == "supersede"
        if self.chance.random() > (TURNED_CHANGES if is_a_change else 0.5):
            return pair
        return Pair("conflict" if is_a_change else pair.relation, pair.second, pair.first)

    def _batches(self, pairs: list[Pair]) -> list[list[Pair]]:
        """Puts pairs of a like length together, so that little time goes to padding."""
        pairs = sorted(pairs, key=lambda p: len(self._encode(p)) + 3 * self.chance.random())
        return [pairs[start : start + BATCH] for start in range(0, len(pairs), BATCH)]

    def _encode(self, pair: Pair) -> list[int]:
        return pair_tokens(self.tokens, pair.first, pair.second)

    def _losses(self, batch: list[Pair], smoothing: float = SMOOTHING) -> torch.Tensor:
        logs = self.network.logits([*map(self._encode, batch)]).log_softmax(1)
        allowed = torch.tensor([[r in MAY_BE[pair.relation] for r in RELATIONS] for pair in batch])
        right = logs.masked_fill(~allowed, -torch.inf).logsumexp(1)
        return -(1 - smoothing) * right - smoothing * logs.mean(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, help="the folder that holds histories/ and rules/")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=ADAPTER)
    options = parser.parse_args()
    Trainer(options).run(options.epochs, options.out)
