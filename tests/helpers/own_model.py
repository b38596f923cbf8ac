"""Stand-ins for the person's model: a server on loopback, and a program that poses as an agent."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from memtui.core.config.load import load_config

SUMMARY = {"goal": "Tidy the shop's checkout.", "outcome": "The checkout is tidy."}


def finding(text, quote=None, **fields):
    usual = {"kind": "convention", "scope": "project", "sure": True, "verdict": "add"}
    return {"text": text, "quote": text if quote is None else quote, **usual, **fields}


def answer(*findings, summary=SUMMARY, **fields):
    return json.dumps({"summary": summary, "facts": findings, **fields})


def configure(store, via, **settings):
    values = {"via": via, "name": "mock", **settings}
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())
    store.home.config_file.write_text(f"[model]\n{lines}", encoding="utf-8")
    store.config = load_config(store.home)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append({"path": self.path, "headers": dict(self.headers), **body})
        server.on_request(body)
        server.may_answer.wait(60)
        reply = json.dumps({"choices": [{"message": {"content": server.text}}]}).encode()
        self.send_response(server.status)
        self.send_header("Location", f"{server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """OpenAI-compatible. Clear `may_answer` to keep it thinking."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.text, self.status, self.requests = answer(), 200, []
        self.on_request = lambda _: None  # for what happens during a call
        self.may_answer = threading.Event()
        self.may_answer.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def says(self, *findings, **fields):
        self.text = answer(*findings, **fields)

    @property
    def sent(self):
        """The data of each request."""
        texts = (request["messages"][-1]["content"] for request in self.requests)
        return [json.loads(text.partition("\nDATA\n")[2]) for text in texts]

    @property
    def turns(self):
        """Every line of every session that was sent."""
        return [line for sent in self.sent for one in sent["sessions"] for line in one["turns"]]

    def handle_error(self, *_):
        """A caller that gave up has closed its end."""

    def __exit__(self, *_):
        self.may_answer.set()
        self.shutdown()
        self.server_close()


def pose_as(name, folder, monkeypatch, code=""):
    """Makes this the only agent on the PATH. It runs Python `code`, with the request on stdin."""
    (programs := folder / "bin").mkdir(exist_ok=True)
    (programs / f"{name}.py").write_text(f"import json, os, subprocess, sys, time\n{code}")
    if sys.platform == "win32":
        (programs / f"{name}.cmd").write_text(f'@"{sys.executable}" "%~dpn0.py" %*')
    else:
        script = f'#!/bin/sh\nexec "{sys.executable}" "$0.py" "$@"\n'
        (programs / name).write_text(script)
        (programs / name).chmod(0o755)
    system = [os.path.expandvars(r"%SYSTEMROOT%\System32")] if sys.platform == "win32" else []
    monkeypatch.setenv("PATH", os.pathsep.join([str(programs), *system]))
