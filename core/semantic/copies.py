"""Finds whole copies of the models, by their checksums. The judge's takes up to a second."""

import hashlib
import os
from collections.abc import Iterable
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

from ..paths import Home
from . import catalogue, files
from .catalogue import JUDGE_WEIGHTS, TOKENIZER, WEIGHTS, PinnedFile, PinnedModel
from .files import SemanticError, model_folder

WEIGHTS_IN_A_FOLDER = [
    place + name for name in ("model_quantized.onnx", WEIGHTS) for place in ("", "onnx/")
]
Copy = dict[str, Path]  # a model's files, by the names that they are kept under


def digest_of(file: IO[bytes]) -> str:
    file.seek(0)
    return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()


def is_whole(path: Path, file: PinnedFile) -> bool:
    return files.has_size(path, file) and _digest(path) == file.sha256


def is_pinned(copy: Copy, model: PinnedModel) -> bool:
    return all(is_whole(copy[file.name], file) for file in model.files)


def require_whole(folder: Path, model: PinnedModel) -> None:
    """A damaged model may well load and run, and then all that it says is wrong."""
    for file in model.files:
        if not is_whole(folder / file.name, file):
            raise SemanticError(
                f"{folder / file.name} is damaged: `memtui semantic on` replaces it."
            )


def copy_in(folder: Path, model: PinnedModel) -> Copy:
    return {file.name: folder / file.name for file in model.files}


def fingerprint_in(folder: Path) -> int | None:
    weights, tokenizer = _digest(folder / WEIGHTS), _digest(folder / TOKENIZER)
    return files.fingerprint_of(weights, tokenizer) if weights and tokenizer else None


def is_own_embedder_whole(home: Home) -> bool:
    own = files.own_fingerprint(home)
    return own is not None and own == fingerprint_in(model_folder(home))


def has_whole(home: Home, model: PinnedModel) -> bool:
    """Whether the copy that the store would use is whole."""
    if model is catalogue.EMBEDDER and is_own_embedder_whole(home):
        return True
    folder = files.holder(home, model)
    return folder is not None and is_pinned(copy_in(folder, model), model)


def damaged_file(home: Home, model: PinnedModel) -> Path | None:
    """Returns a file that is damaged or missing, unless the model is whole or simply not there."""
    if model is catalogue.EMBEDDER and files.own_fingerprint(home) is not None:
        return None if is_own_embedder_whole(home) else model_folder(home) / WEIGHTS
    in_use = files.holder(home, model)
    for folder in [in_use] if in_use else [p / model.folder_name for p in files.places(home)]:
        copy = copy_in(folder, model)
        if any(map(os.path.isfile, copy.values())):
            return next((copy[f.name] for f in model.files if not is_whole(copy[f.name], f)), None)
    return None


def models_in(source: Path) -> tuple[Copy | None, Copy | None]:
    """Returns the embedder and the judge in a person's folder, or one level down as in a cache."""
    inside = sorted(path for path in source.glob("*") if os.path.isdir(path))
    judges = [folder for folder in (source, *inside) if _seems_the_judge(folder)]
    embedder = None if source in judges else _embedder_in(source)
    if not (embedder or judges) and os.path.isfile(source / JUDGE_WEIGHTS):
        judges = [source]
    embedder = embedder or _first_pinned(map(_embedder_in, inside), catalogue.EMBEDDER)
    judge = _first_pinned((copy_in(f, catalogue.JUDGE) for f in judges), catalogue.JUDGE)
    if judges and not judge:
        raise SemanticError(
            f"{judges[0]} doesn't hold the judge's base whole. Only {JUDGE_WEIGHTS} and {TOKENIZER}"
            f" of {catalogue.JUDGE.repository}, at revision {catalogue.JUDGE.revision}, will do."
        )
    if not (embedder or judge):
        raise SemanticError(
            f"{source} must hold {TOKENIZER}, and {WEIGHTS} or model_quantized.onnx"
            f" (there or in onnx/). For the judge, it or a folder in it holds {JUDGE_WEIGHTS}"
            f" and {TOKENIZER}."
        )
    return embedder, judge


def _seems_the_judge(folder: Path) -> bool:
    """A clone of either model has both kinds of weights, so their names tell nothing."""
    return any(files.has_size(folder / file.name, file) for file in catalogue.JUDGE.files)


def _embedder_in(folder: Path) -> Copy | None:
    weights = next((folder / n for n in WEIGHTS_IN_A_FOLDER if os.path.isfile(folder / n)), None)
    if weights and os.path.isfile(folder / TOKENIZER):
        return {WEIGHTS: weights, TOKENIZER: folder / TOKENIZER}
    return None


def _first_pinned(copies: Iterable[Copy | None], model: PinnedModel) -> Copy | None:
    return next((copy for copy in copies if copy and is_pinned(copy, model)), None)


def _digest(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return digest_of(file)
    except OSError:
        return None
