"""Where the models' files are, and whether they are on. Cheap enough to ask at each keystroke.

A store keeps its models in its own folder, or finds them in a cache that stores share. The cache
holds only the pinned files: switches, locks and stamps are each store's own.
"""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from ..errors import MemtuiError
from ..paths import Home
from . import catalogue
from .catalogue import TOKENIZER, WEIGHTS, PinnedModel

CACHE_VARIABLE = "MEMTUI_MODEL_CACHE"
FINGERPRINT = "fingerprint"  # of the store's own embedder: written last and removed first
OFF = "off"  # the person's word, which outweighs a cache
CACHE_NOTE = "cache"  # the cache's path, for processes that lack the variable
LOCK, LAST_RUN = "embedding.lock", "last-run"
OWN_FILES = (
    *(FINGERPRINT, TOKENIZER, WEIGHTS, OFF, CACHE_NOTE, LOCK, LAST_RUN),
    *(f"{catalogue.JUDGE.folder_name}/{file.name}" for file in catalogue.JUDGE.files),
)
PACKAGES = ("numpy", "onnxruntime", "tokenizers")
JUDGE_PACKAGES = ("safetensors",)


class SemanticError(MemtuiError):
    """A local model can't be fetched, loaded or run."""


def model_folder(home: Home) -> Path:
    """The store's own folder. It may not exist yet: `made_model_folder` makes it."""
    return home.data / "semantic"


def made_model_folder(home: Home) -> Path:
    home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    model_folder(home).mkdir(mode=0o700, exist_ok=True)
    return model_folder(home)


def is_turned_off(home: Home) -> bool:
    return os.path.exists(model_folder(home) / OFF)


def model_fingerprint(home: Home) -> int | None:
    """Returns the number that names the embedder in use and its vectors, or None if it is off."""
    if is_turned_off(home):
        return None
    if (own := own_fingerprint(home)) is not None:
        return own
    if _holder(catalogue.EMBEDDER, caches(home)) and not missing_packages():
        return fingerprint_of(*(file.sha256 for file in catalogue.EMBEDDER.files))
    return None


def own_fingerprint(home: Home) -> int | None:
    try:
        return int((model_folder(home) / FINGERPRINT).read_bytes())
    except (OSError, ValueError):
        return None


def fingerprint_of(weights_digest: str, tokenizer_digest: str) -> int:
    return int(weights_digest[:6] + tokenizer_digest[:2], 16)


def is_on(home: Home) -> bool:
    return model_fingerprint(home) is not None


def embedder_folder(home: Home) -> Path:
    """The store's own embedder comes before a cache's, as the person may have chosen another."""
    shared = own_fingerprint(home) is None and _holder(catalogue.EMBEDDER, caches(home))
    return shared or model_folder(home)


def judge_folder(home: Home) -> Path | None:
    """Returns the folder of the judge's base, or None unless this store can judge."""
    if not is_on(home):
        return None
    folder = _holder(catalogue.JUDGE, [model_folder(home), *caches(home)])
    return None if folder is None or missing_packages(*JUDGE_PACKAGES) else folder


def caches(home: Home) -> list[Path]:
    """The cache that the environment names, then the one in which the store last found models."""
    found = []
    if named := os.environ.get(CACHE_VARIABLE):
        found.append(Path(os.path.abspath(os.path.expanduser(named))))
    with suppress(OSError):
        if noted := (model_folder(home) / CACHE_NOTE).read_bytes():
            found.append(Path(os.fsdecode(noted)))
    return found


def _holder(model: PinnedModel, places: list[Path]) -> Path | None:
    """Finds the first folder with all the files at their sizes. `doctor` reads the checksums."""
    for place in places:
        folder = place / model.folder_name
        with suppress(OSError, ValueError):
            if all((folder / file.name).stat().st_size == file.size for file in model.files):
                return folder
    return None


def missing_packages(*more: str) -> list[str]:
    return [name for name in (*PACKAGES, *more) if find_spec(name) is None]


def require_extra(*more: str) -> None:
    if missing := missing_packages(*more):
        raise SemanticError(
            f"It needs {', '.join(missing)}. Install memtui with its extra, as 'memtui[semantic]'."
        )
