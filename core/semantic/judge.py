"""Runs the model that judges how two facts relate.

`judge.onnx` holds the network's shape and our adapter. The base's matrices come from the download,
and are rounded to bytes as they are read, so nothing is prepared on disk.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from .catalogue import JUDGE_WEIGHTS, TOKENIZER
from .runtime import explaining, open_graph, open_tokenizer

VERSION = 1  # of the adapter and the bars. Raising it has every fact judged again
ADAPTER = Path(__file__).with_name("judge.onnx")
WORDS = "deberta.embeddings.word_embeddings.weight"
MOST_TOKENS = 128  # of a pair. Beyond that, the base counts distances in another way
READ_CHARACTERS = 1000
BLOCK = 128  # weights that share a scale
WORTH_A_SECOND_LOOK = 0.15


class Chances(NamedTuple):
    """How likely each relation is. What is left of 1 is the chance that both facts simply hold."""

    conflict: float  # they can't both hold
    change: float  # nor can they here, and the newer announces that it replaces the older
    same: float

    @property
    def clash(self) -> float:
        return self.conflict + self.change


class Judge(Protocol):
    def chances(self, older: str, newer: str) -> Chances: ...


def load_judge(folder: Path) -> Judge:
    """Loads the judge on the base in a folder, which takes a second and about 200 MB."""
    return Network(folder)


class Network:
    def __init__(self, folder: Path, adapter: Path = ADAPTER) -> None:
        self._base = folder / JUDGE_WEIGHTS
        with explaining("The judge can't be loaded"):
            self._tokens = open_tokenizer(folder / TOKENIZER)
            self._session = open_graph(adapter, _matrices(self._base))

    def chances(self, older: str, newer: str) -> Chances:
        """Reads a pair that may be related in both orders, since a slip seldom shows in both."""
        first = self._read(older, newer)
        if sum(first) < WORTH_A_SECOND_LOOK:
            return first
        second = self._read(newer, older)
        clash = (first.clash + second.clash) / 2
        change = clash * first.change / (first.clash or 1)
        return Chances(clash - change, change, (first.same + second.same) / 2)

    def _read(self, first: str, second: str) -> Chances:
        import numpy

        with explaining("The judge can't be run"), _opened(self._base) as base:
            words = base.get_slice(WORDS)  # 200 MB, of which a pair needs a few rows
            rows = [words[n : n + 1] for n in pair_tokens(self._tokens, first, second)]
            found = self._session.run(None, {"words": numpy.concatenate(rows)[None]})[0][0]
            return Chances(*found[: len(Chances._fields)].tolist())


def pair_tokens(tokens: Callable[[str], list[int]], first: str, second: str) -> list[int]:
    """Returns a pair's tokens. If they are too many, the longer text loses its end."""
    (start, *a, end), (_, *b, _) = (tokens(text[:READ_CHARACTERS]) for text in (first, second))
    room = MOST_TOKENS - 3
    a = a[: max(room // 2, room - len(b))]
    return [start, *a, end, *b[: room - len(a)], end]


def in_bytes(matrix: Any) -> tuple[Any, Any]:
    """Returns a matrix as blocks of bytes around 128, and each block's scale."""
    import numpy

    blocks = matrix.reshape(len(matrix), -1, BLOCK)
    scales = abs(blocks).max(axis=2, keepdims=True).clip(min=1e-12) / 127
    return ((blocks / scales).round() + 128).astype(numpy.uint8), scales[:, :, 0]


def _matrices(path: Path) -> dict[str, Any]:
    with _opened(path) as base:
        names = base.keys()
        names = [n for n in names if ".layer." in n and len(base.get_slice(n).get_shape()) == 2]
    found = {}
    for name in names:
        with _opened(path) as base:  # anew for each, or all that was read would stay in memory
            found[name], found[f"{name}.scales"] = in_bytes(base.get_tensor(name))
    return found


def _opened(path: Path) -> Any:
    from safetensors import safe_open

    return safe_open(path, "numpy")
