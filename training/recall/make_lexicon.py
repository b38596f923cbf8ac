"""Writes recall's table of words: vectors whose sums imitate the embedding model. See README.md.

python training/recall/make_lexicon.py HISTORIES WORDNET MODEL [--cache FILE]
"""

import argparse
import json
import pickle
import random
import re
import sqlite3
import sys
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import numpy
import torch
from torch.nn.functional import embedding_bag, normalize

sys.path.insert(0, str(Path(__file__).parents[1]))

import histories
import messages

from memtui.core.semantic.catalogue import TOKENIZER
from memtui.core.semantic.vectors import Model
from memtui.core.text.lexicon import DIMENSIONS, TABLE, forms
from memtui.core.text.technologies import mentions
from memtui.core.text.terms import words

ROOT = Path(__file__).parents[2]
WORD_LISTS = ("core/text/technologies.toml", "core/recall/topics.txt")
PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
SENTENCES = {"user": 2500, "assistant": 3000}  # at most, from each history
OWNERS = 3  # a word of the histories needs this many, so that no project's own words ship
LEAST_COUNT = 3  # in the dictionary and the written messages
OWN_ROW = 15  # a rarer form of a word shares the word's row
WRITTEN_REPEATS = 3  # they are the most like prompts and facts, and of the most trades
EPOCHS, BATCH = 4, 512
TYPICAL_SIZE = 100


def sentences_of(text: str) -> list[str]:
    found = (re.sub(r"[*`#|]", "", s).strip(" -") for s in re.split(r"(?<=[.?!])\s+|\n", text))
    return [
        sentence
        for sentence in found
        if 3 <= len(sentence.split()) <= 28
        and sum(c.isalpha() or c == " " for c in sentence) > 0.88 * len(sentence)
    ]


def read_histories(folder: Path) -> tuple[list[str], set[str]]:
    """Returns a sample of sentences, and the words that several owners use."""
    owners, sample = defaultdict(set), {}
    for project in histories.projects(folder):
        spoken = {role: {} for role in SENTENCES}
        for turn in histories.turns(folder, project):
            for word in set(re.findall("[a-z]+", turn.text.lower())):
                owners[word].add(histories.owner(project))
            spoken[turn.role] |= dict.fromkeys(sentences_of(turn.text))
        for role, most in SENTENCES.items():
            random.shuffle(found := [*spoken[role]])
            sample |= dict.fromkeys(found[:most])
    return [*sample], {word for word, users in owners.items() if len(users) >= OWNERS}


def read_wordnet(folder: Path, common: set[str]) -> tuple[list[str], Counter[str]]:
    """Returns the definitions and examples of common words, and each word's number of senses."""
    found, senses = [], Counter()
    for part in PARTS_OF_SPEECH:
        for line in (folder / f"data.{part}").read_text().splitlines():
            if line[0] == " " or " @i " in line:  # the licence, or a person or place
                continue
            head, gloss = line.split("|", 1)
            fields = head.split()
            names = [name.partition("(")[0] for name in fields[4 : 4 + 2 * int(fields[3], 16) : 2]]
            senses.update(name.lower() for name in names)
            if names := [name for name in names if common.issuperset(re.split("[_-]", name))]:
                name = random.choice(names).replace("_", " ")
                found.append(f"{name} {gloss.split(';')[0].strip()}")
                found += [one for one in re.findall(r'"([^"]+)"', gloss) if len(one.split()) > 3]
    return found, senses


def embedded(model: Model, texts: list[str], cache: Path | None) -> torch.Tensor:
    """Returns the model's vectors, less what they all have in common."""
    known = pickle.loads(cache.read_bytes()) if cache and cache.exists() else {}
    if missing := {text: model.embed(text) for text in texts if text not in known}:
        known |= missing
        if cache:
            cache.write_bytes(pickle.dumps(known))
    digits = numpy.frombuffer(b"".join(known[text] for text in texts), numpy.int8)
    vectors = normalize(torch.tensor(digits.reshape(len(texts), -1)).float())
    return normalize(vectors - vectors.mean(0))


def fit(bags: list[list[int]], targets: torch.Tensor, alone: torch.Tensor) -> torch.Tensor:
    """Returns a vector for each word: the model's own for the word alone, weighed and corrected.

    A rare word gets little correction of its own, so all words also pass through one matrix.
    """
    counts = torch.bincount(
        torch.tensor([row for bag in bags for row in bag]), minlength=len(alone)
    )
    weights = (torch.log(300 / (300 + counts)) / 2).requires_grad_()
    matrix = torch.eye(alone.shape[1], requires_grad=True)
    optimizer = torch.optim.Adam([{"params": [weights], "lr": 0.02}, {"params": [matrix]}])
    corrections, moved = torch.zeros_like(alone), torch.zeros(len(alone))
    for epoch in range(EPOCHS):
        likeness = 0.0
        for batch in torch.randperm(len(bags)).split(BATCH):
            chosen = [bags[n] for n in batch.tolist()]
            starts = torch.tensor([0, *map(len, chosen[:-1])]).cumsum(0)
            rows, places = torch.tensor([r for bag in chosen for r in bag]).unique(
                return_inverse=True
            )
            own = corrections[rows].requires_grad_()
            weighed = alone[rows] * weights[rows].exp()[:, None]
            sums = embedding_bag(places, weighed, starts, mode="sum") @ matrix
            sums = sums + embedding_bag(places, own, starts, mode="sum")
            total = torch.cosine_similarity(sums, targets[batch]).sum()
            optimizer.zero_grad()
            (-total).backward()
            optimizer.step()
            if epoch:  # Adagrad, by row
                moved[rows] += own.grad.pow(2).sum(1)
                corrections[rows] -= 0.25 * own.grad / (moved[rows] + 0.2).sqrt()[:, None]
            likeness += total.item() / len(bags)
        print(f"epoch {epoch + 1}: mean cosine with the model {likeness:.3f}")
    return ((alone * weights.exp()[:, None]) @ matrix + corrections).detach()


def shortened(vectors: torch.Tensor) -> torch.Tensor:
    """Keeps the directions in which words differ most, turned so that each holds a like share."""
    directions = torch.linalg.svd(normalize(vectors), full_matrices=False).Vh[:DIMENSIONS]
    return vectors @ directions.T @ torch.linalg.qr(torch.randn(DIMENSIONS, DIMENSIONS)).Q


def quantized(vectors: torch.Tensor) -> list[tuple[int, bytes]]:
    """Returns each vector's size, and its direction in four bits to a dimension."""
    sizes = vectors.norm(dim=1)
    steps = normalize(vectors) * DIMENSIONS**0.5 * 3  # a third of a standard deviation each
    digits = (steps + 8).floor().clamp(0, 15).byte().numpy()
    pairs = digits[:, 0::2] | digits[:, 1::2] << 4
    sizes = (sizes * TYPICAL_SIZE / sizes.median()).round().int().tolist()
    return [(size, row.tobytes()) for size, row in zip(sizes, pairs, strict=True)]


def write(rows: list[tuple[object, ...]]) -> None:
    Path(TABLE).unlink(missing_ok=True)
    with closing(sqlite3.connect(TABLE, isolation_level=None)) as db:
        db.execute("BEGIN")
        db.execute("CREATE TABLE words (word TEXT PRIMARY KEY, senses, tool, size, digits)")
        db.executemany("INSERT INTO words VALUES (?, ?, ?, ?, ?)", rows)
        db.execute("COMMIT")
        db.execute("VACUUM")


def main(options: argparse.Namespace) -> None:
    random.seed(0)
    torch.manual_seed(0)
    spoken, shared = read_histories(options.histories)
    pieces = json.loads((options.model / TOKENIZER).read_text("utf-8"))["model"]["vocab"]
    plain = {word for word in pieces if word.isalpha() and word.isascii()}
    defined, senses = read_wordnet(options.wordnet, shared | plain)
    written = [text for message in messages.written() for text in sentences_of(message.text)]
    texts = [*spoken, *defined, *written * WRITTEN_REPEATS]
    counts = Counter(word for text in texts for word in set(words(text)))
    public = Counter(word for text in (*defined, *written) for word in set(words(text)))
    listed = {word for name in WORD_LISTS for word in words((ROOT / name).read_text("utf-8"))}
    kept = listed | (shared & counts.keys()) | {w for w, n in public.items() if n >= LEAST_COUNT}
    kept = {word for word in kept if word.isascii() and not word.isdigit()}
    bases = {word for word in kept if kept.isdisjoint(forms(word)[1:])}
    vocabulary = sorted(
        word
        for word in kept
        if counts[word] >= OWN_ROW or word in listed or bases.isdisjoint(forms(word)[1:])
    )
    places = {word: place for place, word in enumerate(vocabulary)}
    row_of = {w: rows[0] for w in counts if (rows := [places[f] for f in forms(w) if f in places])}
    bags = {text: [*{row_of[word] for word in words(text) if word in row_of}] for text in texts}
    texts = [text for text in texts if len(bags[text]) >= max(2, 0.85 * len(set(words(text))))]
    print(f"{len(vocabulary):,} words, {len(set(texts)):,} sentences")

    model = Model(options.model)
    targets, alone = (embedded(model, these, options.cache) for these in (texts, vocabulary))
    vectors = shortened(fit([bags[text] for text in texts], targets, alone))
    rows = []
    for word, vector in zip(vocabulary, quantized(vectors), strict=True):
        kinds = ",".join(kind for tool in mentions(word) for kind in tool.categories)
        rows.append((word, max(senses[form] for form in forms(word)), kinds, *vector))
    write(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path)
    parser.add_argument("wordnet", type=Path, help="the folder of WordNet 3.0's data.noun")
    parser.add_argument("model", type=Path, help="the folder of the embedder's two files")
    parser.add_argument("--cache", type=Path, help="keeps the model's vectors for the next run")
    main(parser.parse_args())
