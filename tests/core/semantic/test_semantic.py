"""Search by meaning. Only the model is a stand-in, but for the last test."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from faults.history import archive_all, restore_all
from mcp import Client

from driving import running
from hooking import wait_until
from memtui.core.curate.facts import edit, reject
from memtui.core.curate.remember import remember
from memtui.core.maintenance.backup import back_up
from memtui.core.maintenance.forget import fact_target, plan_forget, session_target, text_target
from memtui.core.maintenance.model_checks import check_semantic
from memtui.core.model import Fact
from memtui.core.search import similarity
from memtui.core.search.find import search, search_facts
from memtui.core.search.similarity import MEANING
from memtui.core.semantic import files, setup, vectors
from memtui.core.semantic import vectors as model
from memtui.core.semantic.files import SemanticError, model_folder
from memtui.core.semantic.vectors import Coverage, coverage, embed_missing
from memtui.core.store.sessions import find_session
from memtui.core.store.view import EVERYTHING, View
from memtui.core.text.terms import words
from memtui.hooks.background import local_models
from memtui.hooks.install.uninstall import own_files
from memtui.hooks.mcp.calls import Setup
from memtui.hooks.mcp.server import build_server
from memtui.tui.cli import main
from support import SHOP, memory_on, stored_bytes

SENSES = ("car automobile sedan", "doctor physician", "rain drizzle", "zorblax")
RealModel = model.Model


class FakeModel:
    """Knows a few synonyms, and finds all other texts unrelated."""

    def __init__(self, folder):
        if (folder / files.WEIGHTS).read_bytes() == b"damaged":
            raise SemanticError("The model can't be loaded: damaged")

    def embed(self, text):
        held = set(words(text))
        return b"".join(b"\x7f\x11" * 4 if held & {*s.split()} else bytes(8) for s in SENSES)


@pytest.fixture(autouse=True)
def fake_model(monkeypatch):
    monkeypatch.setattr(model, "Model", FakeModel)
    monkeypatch.setattr(model, "_loaded", {})
    monkeypatch.setattr(files, "find_spec", lambda name: name)


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "model" / "onnx").mkdir(parents=True)
    (folder / "model_quantized.onnx").write_bytes(b"weights")
    (folder.parent / "tokenizer.json").write_text("{}")
    return folder.parent


@pytest.fixture
def on(store, source):
    setup.turn_on(store.home, source)


def found(store, query, view=EVERYTHING, **options):
    hits = search(store, view, query, **options).hits
    return [hit.text if isinstance(hit, Fact) else hit.event.text for hit in hits]


def test_it_finds_what_shares_no_word_and_says_why(store, shop, said, source):
    fact = remember(store, "The automobile has a tracker", shop)
    said("is the sedan parked?", "will it rain?")
    assert found(store, "car") == []
    setup.turn_on(store.home, source)
    embed_missing(store)
    assert found(store, "car") == [fact.text, "is the sedan parked?"]
    assert search_facts(store, View(shop), "car").why[fact.id].terms == {MEANING: 1}
    shares = search_facts(store, View(shop), "tracker car").why[fact.id].terms
    assert {*shares} == {"tracker", MEANING} and sum(shares.values()) == pytest.approx(1)
    assert found(store, "wombat") == []


def test_a_shared_word_still_counts(store, said, on):
    said("is the car parked?")
    said("is the sedan parked?")
    embed_missing(store)
    assert found(store, "car") == ["is the car parked?", "is the sedan parked?"]


def test_it_keeps_to_the_project_the_filters_and_the_facts_in_force(store, shop, said, on):
    said("is the sedan parked?")
    said("whose automobile?", cwd="/home/dev/blog")
    fact = remember(store, "The automobile has a tracker", shop)
    embed_missing(store)
    reject(store, [fact])
    assert found(store, "car", View(shop)) == ["is the sedan parked?"]
    for narrowed in ("car kind:reply", "car agent:codex", '"car"', "car -parked -whose"):
        assert found(store, narrowed) == []


def test_what_has_no_vector_yet_gets_a_few_on_the_spot(store, shop, said, on, monkeypatch):
    remember(store, "The automobile has a tracker", shop)
    assert len(search_facts(store, View(shop), "car").hits) == 1
    said("parked the sedan?")
    said("parked where?")
    assert found(store, "parked car kind:prompt")[0] == "parked the sedan?"
    assert coverage(store).facts == coverage(store).events == 0
    monkeypatch.setattr(similarity, "EMBEDDED_ON_THE_SPOT", 0)
    assert search_facts(store, View(shop), "car").hits == []


async def test_a_keystroke_never_loads_the_model_and_enter_does(store, shop, on):
    remember(store, "The physician signs each chart", shop)
    async with running(store) as app:
        await app.type("/doctor")
        assert "physician" not in app.screen and not model._loaded
        assert "⏎ adds meaning" in app.screen
        await app.press("enter")
        assert "physician" in app.screen and MEANING in app.screen


async def test_mcp_has_it_too(store, shop, on):
    remember(store, "The physician signs each chart", shop)
    async with Client(build_server(Setup(store.home, SHOP, False, False))) as client:
        answer = await client.call_tool("memory_recall", {"query": "doctor"})
    assert "physician" in answer.content[0].text


def test_hooks_and_capture_import_neither_the_model_nor_its_packages():
    def loaded(modules):
        script = f"import sys, {modules}; print(*sys.modules)"
        return subprocess.check_output([sys.executable, "-c", script], text=True)

    assert "semantic" not in loaded("memtui.hooks.respond, memtui.core.recall.relevant")
    everything = loaded("memtui.hooks.worker, memtui.core.search.find, memtui.hooks.doctor")
    assert not {*files.PACKAGES, "huggingface_hub"} & {*everything.split()}


@pytest.mark.parametrize("way", ["text", "session", "fact", "archive"])
def test_a_vector_goes_with_its_text(store, shop, said, on, way):
    store.db.execute("PRAGMA secure_delete = OFF")
    text = "The zorblax needs a doctor"
    if way == "fact":
        fact = remember(store, text, shop)
    else:
        session = find_session(store, said(f"why? {text}?").id)
    embed_missing(store)
    vector = FakeModel(model_folder(store.home)).embed(text)
    assert vector in stored_bytes(store)
    if way == "archive":
        archive_all(store)
        assert coverage(store) == Coverage(0, 0, 0) and found(store, "physician") == []
        restore_all(store)
        embed_missing(store)
        assert found(store, "physician") == [f"why? {text}?"]
        return
    back_up(store)
    target = {
        "text": lambda: text_target("zorblax"),
        "session": lambda: session_target(session),
        "fact": lambda: fact_target(fact),
    }[way]()
    memory_on(store).maintenance.forget(plan_forget(store, target))
    assert vector not in stored_bytes(store)


def test_a_reworded_fact_loses_its_old_meaning(store, shop, on):
    fact = remember(store, "The automobile has a tracker", shop)
    embed_missing(store)
    edit(store, fact, "The physician has a tracker")
    assert (found(store, "car"), len(found(store, "doctor"))) == ([], 1)


@pytest.mark.parametrize("meanwhile", ["reworded", "turned off"])
def test_a_vector_that_is_outdated_once_made_is_not_stored(store, shop, on, monkeypatch, meanwhile):
    fact = remember(store, "The automobile has a tracker", shop)

    def embed(*_):
        edit(store, fact, "It is gone") if meanwhile == "reworded" else setup.turn_off(store)
        return bytes(32)

    monkeypatch.setattr(FakeModel, "embed", embed)
    embed_missing(store)
    assert store.db.execute("SELECT * FROM fact_vectors").fetchall() == []


def test_facts_come_first_and_only_the_newest_turns_keep_vectors(
    store, shop, said, on, monkeypatch
):
    monkeypatch.setattr(vectors, "MOST_EVENTS", 2)
    said("is the sedan parked?", days_ago=9)
    remember(store, "We use MySQL", shop)
    assert embed_missing(store, seconds=0) == 1 and coverage(store) == Coverage(1, 0, 2)
    embed_missing(store)
    said("whose automobile?")
    embed_missing(store)
    assert found(store, "car") == ["whose automobile?"] and coverage(store) == Coverage(1, 2, 0)


def test_another_models_vectors_are_not_used(store, said, source, on):
    said("is the sedan parked?")
    embed_missing(store)
    (source / "onnx" / "model_quantized.onnx").write_bytes(b"other weights")
    setup.turn_on(store.home, source)
    assert found(store, "car") == [] and embed_missing(store) == 2 and found(store, "car")


def test_a_model_that_cannot_run_leaves_search_by_words_and_shows_in_doctor(store, said, on):
    said("is the sedan parked?")
    assert check_semantic(store.home).ok
    (model_folder(store.home) / files.WEIGHTS).write_bytes(b"damaged")
    results = search(store, EVERYTHING, "sedan")
    assert len(results.hits) == len(results.notes) == 1 and "doctor" in results.notes[0]
    assert not check_semantic(store.home).ok


def test_a_missing_extra_is_named(source, monkeypatch, capsys):
    monkeypatch.setattr(model, "Model", RealModel)
    monkeypatch.setattr(files, "find_spec", lambda _: None)
    for arguments in (["on"], ["on", str(source)]):
        assert main(["semantic", *arguments]) == 1
        assert "memtui[semantic]" in capsys.readouterr().err


def test_the_command(store, shop, source, capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    remember(store, "We use MySQL", shop)
    assert main(["semantic", "index"]) == main(["semantic", "on", str(source / "onnx")]) == 1
    state = {"on": True, "judge": False, "facts": 1, "events": 0, "waiting": 0}
    assert run("semantic", "on", source).items() >= state.items()
    assert run("status")["semantic"] and {*model_folder(store.home).iterdir()} < {
        *own_files(store.home)
    }
    (source / "onnx" / "model_quantized.onnx").write_bytes(b"damaged")
    assert main(["semantic", "on", str(source)]) == 1 and check_semantic(store.home).ok
    assert not run("semantic", "off")["on"]
    assert [path.name for path in model_folder(store.home).iterdir()] == [files.OFF]
    assert store.db.execute("SELECT * FROM fact_vectors").fetchall() == []


def test_the_background_works_only_while_it_is_on_and_then_rests(store, said, source, monkeypatch):
    def start(lock, *_):
        local_models.work(store.home, lock)

    monkeypatch.setattr(local_models, "start_alone", start)
    said("is the sedan parked?")
    local_models.wake_local_models(store, for_turns=True)
    assert not model_folder(store.home).exists()
    setup.turn_on(store.home, source)
    local_models.wake_local_models(store, for_turns=True)
    said("whose automobile?")
    local_models.wake_local_models(store, for_turns=True)
    assert coverage(store) == Coverage(0, 2, 2)


@pytest.mark.usefixtures("real_models")
def test_the_real_model_through_a_hook_and_the_background(store, shop, said, hooks, monkeypatch):
    monkeypatch.setattr(model, "Model", RealModel)
    fact = remember(store, "Every video needs captions before it is published", shop)
    remember(store, "Prices are stored in cents", shop)
    hooks.fire("stop", said("", "模块 " + "word " * 500))
    wait_until(lambda: not coverage(store).waiting)
    assert [hit.id for hit in search_facts(store, View(shop), "subtitles").hits] == [fact.id]
    assert not [*Path.home().iterdir()]  # where ONNX Runtime's telemetry would keep its id
