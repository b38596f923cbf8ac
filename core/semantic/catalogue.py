"""The two models, each pinned to a revision on the model hub and to its files' checksums."""

from typing import NamedTuple

TOKENIZER, WEIGHTS, JUDGE_WEIGHTS = "tokenizer.json", "model.onnx", "model.safetensors"


class PinnedFile(NamedTuple):
    name: str  # as it is kept here
    on_hub: str
    size: int
    sha256: str


class PinnedModel(NamedTuple):
    repository: str
    revision: str
    files: tuple[PinnedFile, ...]

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def folder_name(self) -> str:
        """It has the revision in it, so that versions of memtui can share a cache."""
        return f"{self.name}-{self.revision[:8]}"


def megabytes(size: int) -> int:
    return max(round(size / 10**6), 1) if size else 0


EMBEDDER = PinnedModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    (
        PinnedFile(
            WEIGHTS,
            "onnx/model_quantized.onnx",
            22_972_370,
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        ),
        PinnedFile(
            TOKENIZER,
            TOKENIZER,
            711_661,
            "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        ),
    ),
)
# Our adapter was trained on exactly these weights, and fits no others.
JUDGE = PinnedModel(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    (
        PinnedFile(
            JUDGE_WEIGHTS,
            JUDGE_WEIGHTS,
            283_353_172,
            "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
        ),
        PinnedFile(
            TOKENIZER,
            TOKENIZER,
            8_656_624,
            "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        ),
    ),
)
