"""Scores the shipped comparison on the pairs and memories that it was not trained on."""

import sys

from dataset import HERE, compatible, judge, labelled, report

if __name__ == "__main__":
    unseen = HERE / "unseen"
    report([*judge(labelled(unseen))], [*judge(compatible(unseen))], "--misses" in sys.argv)
