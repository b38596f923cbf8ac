"""Tiny files that take the place of the local models, and a hub that serves them."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from memtui.core.semantic import catalogue, files

# Read before any test clears the environment. Only the `real_models` fixture passes it on.
_named = os.environ.get(files.CACHE_VARIABLE)
REAL_CACHE = _named and os.path.abspath(os.path.expanduser(_named))


def content_of(model, file):
    """Each has a size of its own, as the real ones do."""
    return f"{model.repository} {file.name}\n".encode() * 500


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


def pin_stand_ins_in_children(folder, monkeypatch):
    (folder / "sitecustomize.py").write_text(
        "import builtins, local_models\nlocal_models.pin_stand_ins(builtins)\n"
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, (folder, Path(__file__).parent))))


class Hub(ThreadingHTTPServer):
    """Serves the stand-ins as the model hub does, through a redirect.

    `faults` says, by a file's name on the hub, what goes wrong with each of its next requests.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Request)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.contents = {
            f"/{m.repository}/resolve/{m.revision}/{f.on_hub}": content_of(m, f)
            for m in (catalogue.EMBEDDER, catalogue.JUDGE)
            for f in m.files
        }
        self.faults, self.asked, self.headers = {}, [], []
        self.stalled, self.go_on = threading.Semaphore(0), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """Clients hang up on purpose."""

    def __exit__(self, *_):
        self.go_on.set()
        self.shutdown()
        self.server_close()


class _Request(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.headers.append(self.headers)
        if not self.path.startswith("/cdn"):
            self._start(302, 0, Location=f"/cdn{self.path}")
            return
        content, name = hub.contents[self.path.removeprefix("/cdn")], self.path.rpartition("/")[2]
        hub.asked.append(name)
        fault = hub.faults[name].pop(0) if hub.faults.get(name) else None
        if isinstance(fault, int):
            self._start(fault, 0)
            return
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if fault != "no ranges" else 0
        changed = {"damaged": content[::-1], "longer": content * 3, "page": b"<html>Sign in"}
        content = changed.get(fault, content)[start:]
        self._start(206 if start else 200, len(content))
        if fault in ("cut", "stall"):
            self.wfile.write(content[: len(content) // 2])
            content = content[len(content) // 2 :]
        if fault == "stall":
            hub.stalled.release()
            hub.go_on.wait()
        if fault not in ("cut", "dead"):
            self.wfile.write(content)

    def _start(self, status, length, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": length, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
