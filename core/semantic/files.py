"""The model's files, and whether it is on. Cheap enough to ask at each keystroke."""

from importlib.util import find_spec
from pathlib import Path

from ..errors import MemtuiError
from ..paths import Home

TOKENIZER, WEIGHTS = "tokenizer.json", "model.onnx"
FINGERPRINT = "fingerprint"  # written last and removed first, so it is also the switch
LOCK, LAST_RUN = "embedding.lock", "last-run"
OWN_FILES = (FINGERPRINT, TOKENIZER, WEIGHTS, LOCK, LAST_RUN)
PACKAGES = ("numpy", "onnxruntime", "tokenizers")


class SemanticError(MemtuiError):
    """The embedding model can't be fetched, loaded or run."""


def model_folder(home: Home) -> Path:
    return home.data / "semantic"


def model_fingerprint(home: Home) -> int | None:
    """Returns the number that names the model in use and its vectors, or None if it is off."""
    try:
        return int((model_folder(home) / FINGERPRINT).read_bytes())
    except (OSError, ValueError):
        return None


def is_on(home: Home) -> bool:
    return model_fingerprint(home) is not None


def require_extra(*more: str) -> None:
    if missing := [name for name in (*PACKAGES, *more) if find_spec(name) is None]:
        raise SemanticError(
            f"It needs {', '.join(missing)}. Install memtui with its extra, as 'memtui[semantic]'."
        )
