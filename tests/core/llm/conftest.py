from functools import partial

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.llm.run import run_in_background
from memtui.hooks.background.model.agent import ask
from own_model import Server, configure
from support import Transcript


@pytest.fixture
def model(store):
    with Server() as server:
        configure(store, server.url)
        yield server


@pytest.fixture
def capture(store, monkeypatch):
    def capture(log):
        with monkeypatch.context() as patch:
            patch.setattr("memtui.core.capture.write._learn_from", lambda *_, **__: None)
            ingest(store, [log.path])
        return log

    return capture


@pytest.fixture
def run(store, model):
    def run(*findings, **fields):
        model.says(*findings, **fields)
        return run_in_background(store, partial(ask, store.home))

    return run


@pytest.fixture
def read(logs, capture, run):
    """A session of one prompt, and what the model makes of it."""

    def read(prompt, *findings, reply="OK.", days_ago=1.0):
        capture(Transcript(logs, days_ago=days_ago).prompt(prompt).reply(reply))
        return run(*findings)

    return read
