"""Tiny files that take the place of the local models."""

import hashlib
import os

from memtui.core.semantic import catalogue, files

# Read before any test clears the environment. Only the `real_models` fixture passes it on.
_named = os.environ.get(files.CACHE_VARIABLE)
REAL_CACHE = _named and os.path.abspath(os.path.expanduser(_named))


def content_of(model, file):
    return f"{model.repository} {file.name}\n".encode() * 50


def pin_stand_ins(monkeypatch):
    """Pins the tiny files in place of the real ones, and makes the extra seem installed."""
    for name in ("EMBEDDER", "JUDGE"):
        model, pinned = getattr(catalogue, name), []
        for file in model.files:
            content = content_of(model, file)
            digest = hashlib.sha256(content).hexdigest()
            pinned.append(file._replace(size=len(content), sha256=digest))
        monkeypatch.setattr(catalogue, name, model._replace(files=tuple(pinned)))
    monkeypatch.setattr(files, "find_spec", lambda name: name)


def lay_out_stand_ins(cache, monkeypatch):
    pin_stand_ins(monkeypatch)
    for model in (catalogue.EMBEDDER, catalogue.JUDGE):
        (folder := cache / model.folder_name).mkdir(parents=True)
        for file in model.files:
            (folder / file.name).write_bytes(content_of(model, file))
    return cache
