"""Scores the shipped comparison on the pairs and the memory that it was not trained on."""

from dataset import HERE, compatible, judge, labelled, report

if __name__ == "__main__":
    pairs, memory = labelled(HERE.parent / "held-out" / "pairs"), compatible(HERE / "unseen")
    report([*judge(pairs)], [*judge(memory)], misses=False)
