import os
from dataclasses import replace

import pytest
from judging import Models

from memtui.core.api import View
from memtui.core.api.context import no_progress
from support import memory_on


@pytest.fixture
def stand_ins(monkeypatch):
    yield (models := Models(monkeypatch))
    for lock in models.woken:
        os.close(lock)


@pytest.fixture
def models(stand_ins, stand_in_models):
    return stand_ins


@pytest.fixture
def app(store, shop):
    """Memory as the app and MCP have it, which leave judging to the background."""
    return memory_on(store, View(shop))


@pytest.fixture
def memory(store, shop):
    """Memory as a command has it."""
    opened = memory_on(store, View(shop))
    opened.caller = replace(opened.caller, judging=no_progress)
    return opened


@pytest.fixture
def rows(store):
    """Returns all that memory consists of, to compare before and after."""

    def read():
        tables = ("facts", "receipts", "conflicts")
        return [store.tuples(f"SELECT * FROM {table} ORDER BY id") for table in tables]

    return read
