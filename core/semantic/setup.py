"""Turns search by meaning on, from the model hub or from a folder, and off again."""

import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from ..paths import Home
from ..store.database import Store, as_store_errors
from . import files, vectors
from .catalogue import TOKENIZER, WEIGHTS
from .files import FINGERPRINT, SemanticError, model_folder
from .runtime import first_line

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MEGABYTES = 24
HUB_FILES = {  # with their SHA-256
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
WEIGHTS_IN_A_FOLDER = [
    place + name for name in ("model_quantized.onnx", WEIGHTS) for place in ("", "onnx/")
]


def hub_address() -> str:
    return os.environ.get("HF_ENDPOINT") or "the Hugging Face Hub"


def require_hub() -> None:
    files.require_extra("huggingface_hub")


def turn_on_from_hub(home: Home) -> None:
    """Downloads the model, checks its digests and turns it on. Only this uses the network."""
    with as_store_errors(home.store), tempfile.TemporaryDirectory(prefix="memtui-") as scratch:
        for name, digest in HUB_FILES.items():
            if _digest(_download(name, Path(scratch))) != digest:
                raise SemanticError(f"{name} is not the file that was expected. Nothing changed.")
        turn_on(home, Path(scratch))


def turn_on(home: Home, source: Path) -> None:
    """Copies a model, so that its folder may go. One that doesn't work changes nothing."""
    weights = next((source / n for n in WEIGHTS_IN_A_FOLDER if (source / n).is_file()), None)
    if weights is None or not (source / TOKENIZER).is_file():
        raise SemanticError(
            f"{source} must hold {TOKENIZER}, and {WEIGHTS} or model_quantized.onnx"
            " (there or in onnx/)."
        )
    folder = model_folder(home)
    with as_store_errors(home.store):
        home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            copies = Path(scratch)
            shutil.copyfile(weights, copies / WEIGHTS)
            shutil.copyfile(source / TOKENIZER, copies / TOKENIZER)
            vectors.Model(copies).embed("Does it work?")
            both = _digest(copies / WEIGHTS)[:6] + _digest(copies / TOKENIZER)[:2]
            (copies / FINGERPRINT).write_text(str(int(both, 16)))
            (folder / FINGERPRINT).unlink(missing_ok=True)
            for name in (WEIGHTS, TOKENIZER, FINGERPRINT):
                (copies / name).replace(folder / name)


def turn_off(store: Store) -> None:
    """Deletes the model and every vector."""
    folder = model_folder(store.home)
    with store.writing():  # whoever is embedding looks at the switch under this lock
        (folder / FINGERPRINT).unlink(missing_ok=True)
        for table in (vectors.FACTS, vectors.EVENTS):
            store.db.execute(f"DELETE FROM {table.vectors}")
    for name in files.OWN_FILES:
        with suppress(OSError):  # Windows can't delete a file that is open
            (folder / name).unlink()
    with suppress(OSError):
        folder.rmdir()


def _download(name: str, folder: Path) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    # Plain HTTPS will do for 24 MB, and leaves no cache or log in the person's home.
    os.environ["HF_HUB_DISABLE_XET"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        from huggingface_hub import hf_hub_download

        cache = folder / "cache"
        found = hf_hub_download(
            REPOSITORY, name, revision=REVISION, token=False, local_dir=folder, cache_dir=cache
        )
        return Path(found)
    except Exception as error:  # of the hub's client, its HTTP library or the disk
        raise SemanticError(
            f"Can't fetch {name} from {hub_address()}: {first_line(error).rstrip('.')}."
            " A folder will do instead: `memtui semantic on FOLDER`."
        ) from error


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
