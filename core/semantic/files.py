"""Where the models' files are, and whether they are on. Cheap enough to ask at each keystroke.

A store keeps its models in its own folder, or finds them in a cache that stores share. The cache
holds only the pinned files: switches, locks and stamps are each store's own.
"""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from ..errors import MemtuiError
from ..files import write_atomically
from ..paths import Home
from . import catalogue
from .catalogue import TOKENIZER, WEIGHTS, PinnedFile, PinnedModel

CACHE_VARIABLE = "MEMTUI_MODEL_CACHE"
FINGERPRINT = "fingerprint"  # of an embedder that is the store's alone: written last, removed first
OFF = "off"  # the person's word, which outweighs a cache
CACHE_NOTE = "cache"  # the cache's path, for processes that lack the variable
OFFERED = "offered"  # which offer the app has made
DRAFT = ".memtui-draft-"
LOCK, LAST_RUN = "embedding.lock", "last-run"
JUDGE_FAULT = "judge-fault"
OWN_FILES = (
    *(FINGERPRINT, TOKENIZER, WEIGHTS, OFF, CACHE_NOTE, LOCK, LAST_RUN, JUDGE_FAULT),
    *(OFFERED, f"{DRAFT}*/*/*", f".{CACHE_NOTE}.*"),
    *(f"{m.folder_name}/{f.name}" for m in (catalogue.EMBEDDER, catalogue.JUDGE) for f in m.files),
)
KEPT_WHILE_OFF = (OFF, CACHE_NOTE, OFFERED)
PACKAGES = ("numpy", "onnxruntime", "tokenizers")
JUDGE_PACKAGES = ("safetensors",)
DOWNLOAD_PACKAGES = (*JUDGE_PACKAGES, "huggingface_hub")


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
    if holder(home, catalogue.EMBEDDER) and not missing_packages():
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
    """An embedder that is the store's alone comes first: the person may have chosen another."""
    pinned = own_fingerprint(home) is None and holder(home, catalogue.EMBEDDER)
    return pinned or model_folder(home)


def judge_folder(home: Home) -> Path | None:
    """Returns the folder of the judge's base, or None unless this store can judge."""
    if not is_on(home):
        return None
    folder = holder(home, catalogue.JUDGE)
    return None if folder is None or missing_packages(*JUDGE_PACKAGES) else folder


def named_cache() -> Path | None:
    named = os.environ.get(CACHE_VARIABLE)
    return Path(os.path.abspath(os.path.expanduser(named))) if named else None


def _noted_cache(home: Home) -> Path | None:
    try:
        noted = Path(os.fsdecode((model_folder(home) / CACHE_NOTE).read_bytes()))
    except (OSError, ValueError):
        return None
    return noted if noted.is_absolute() else None


def note_cache(home: Home) -> None:
    """Notes a named cache that holds models. A hook's worker may lack the variable."""
    if (cache := named_cache()) is None or cache == _noted_cache(home):
        return
    if _holds(cache, catalogue.EMBEDDER) or _holds(cache, catalogue.JUDGE):
        with suppress(OSError):  # the store may be read-only
            write_atomically(made_model_folder(home) / CACHE_NOTE, os.fsencode(cache))


def places(home: Home) -> list[Path]:
    """Where a store looks for the pinned models, in order."""
    return [model_folder(home), *filter(None, (named_cache(), _noted_cache(home)))]


def holder(home: Home, model: PinnedModel) -> Path | None:
    """Finds the first folder with all the files at their sizes. `doctor` reads the checksums."""
    return next((p / model.folder_name for p in places(home) if _holds(p, model)), None)


def _holds(place: Path, model: PinnedModel) -> bool:
    return all(has_size(place / model.folder_name / file.name, file) for file in model.files)


def has_size(path: Path, file: PinnedFile) -> bool:
    try:
        return path.stat().st_size == file.size
    except (OSError, ValueError):
        return False


def is_shared(home: Home, path: Path) -> bool:
    """Whether a file is a cache's. Nothing stops a person from naming the store's own folder."""
    if path.parent.name not in (catalogue.EMBEDDER.folder_name, catalogue.JUDGE.folder_name):
        return False
    return any(path.parent.parent.resolve() == cache.resolve() for cache in places(home)[1:])


def missing_packages(*more: str) -> list[str]:
    return [name for name in (*PACKAGES, *more) if find_spec(name) is None]


def require_extra(*more: str) -> None:
    if missing := missing_packages(*more):
        raise SemanticError(
            f"The local models need {', '.join(missing)}. Install memtui again with its extra,"
            " memtui[semantic]: in its clone, as `pip install '.[semantic]'`."
        )
