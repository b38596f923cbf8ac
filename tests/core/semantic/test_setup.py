"""Getting the models onto a machine. The hub is a real server, and the models are stand-ins."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from judging import CLASH, Models

import memtui
from local_models import content_of, lay_out_stand_ins
from memtui.core.demo import demo_home
from memtui.core.maintenance.model_checks import check_judge, check_semantic
from memtui.core.paths import Home
from memtui.core.semantic import catalogue, copies, files, judge, setup, vectors
from memtui.core.semantic.files import SemanticError, is_on, judge_folder, model_folder
from memtui.tui.cli import main

BASE = "model.safetensors"
ALL_FILES = ["model_quantized.onnx", "tokenizer.json", BASE, "tokenizer.json"]


class Embedder:
    def __init__(self, folder):
        if (folder / "model.onnx").read_bytes() == b"no model":
            raise SemanticError("The model can't be loaded: no model")

    def embed(self, _):
        return b"\x00\x7f"


@pytest.fixture(autouse=True)
def models(hub, monkeypatch):
    mocked = Models(monkeypatch)
    monkeypatch.setattr(vectors, "Model", Embedder)
    monkeypatch.setattr(judge, "load_judge", lambda _: mocked)
    return mocked


@pytest.fixture
def here():
    return Home.default()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMTUI_MODEL_CACHE", str(tmp_path / "shared" / "cache"))
    return tmp_path / "shared" / "cache"


@pytest.fixture
def run(capsys):
    def command(*arguments):
        capsys.readouterr()
        assert main([*map(str, arguments), "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out)

    return command


@pytest.fixture
def refusal(capsys):
    def command(*arguments):
        assert main([*map(str, arguments)]) == 1
        return capsys.readouterr().err

    return command


def held_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def lay_out(folder, model):
    folder.mkdir(parents=True, exist_ok=True)
    for file in model.files:
        (folder / file.name).write_bytes(content_of(model, file))
    return folder


def as_the_first_release_left_it(home):
    folder = lay_out(model_folder(home), catalogue.EMBEDDER)
    (folder / "fingerprint").write_text(str(copies.fingerprint_in(folder)))
    return files.model_fingerprint(home)


def flip_a_bit(path):
    content = path.read_bytes()
    path.write_bytes(bytes([content[0] ^ 1]) + content[1:])


def test_it_says_the_size_first_and_fetches_each_file_once(hub, here, run, capsys, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    assert not run("semantic")["judge"] and not run("status")["judge"] and not hub.asked
    assert main(["semantic", "on", "--yes"]) == 0
    said = capsys.readouterr().out
    assert said.index("1 MB, once, from http://127.0.0.1") < said.index("The judge is on")
    assert run("semantic", "on")["judge"] and run("status")["judge"] and hub.asked == ALL_FILES
    assert not any("Authorization" in sent for sent in hub.headers) and not held_in(Path.home())
    assert check_judge(here).ok and "runs" in check_judge(here).finding


def test_progress_counts_every_byte(hub):
    reports = []
    with memtui.open() as memory:
        memory.semantic.turn_on(progress=lambda *report: reports.append(report))
    total = sum(map(len, hub.contents.values()))
    assert reports == sorted(reports) and (reports[0], reports[-1]) == ((0, total), (total, total))


def test_an_agent_cannot_start_it(hub, refusal, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only the person" in refusal("semantic", "on", "--yes")
    with memtui.open() as memory, pytest.raises(memtui.MemtuiError, match="Only the person"):
        memory.semantic.turn_on()
    assert not hub.headers


@pytest.mark.parametrize("faults", [["cut", "cut"], ["cut", "no ranges"]])
def test_it_goes_on_after_a_dropped_connection(hub, run, faults):
    hub.faults[BASE] = faults
    assert run("semantic", "on")["judge"] and not faults


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([404], "answered 404"),
        ([503], "answered 503"),
        (["damaged"], "model.safetensors came damaged"),
        (["longer"], "came damaged"),
        (["page"], "came damaged"),
        (["cut", "dead"], "Lost the connection"),
        (["cut"] * 8, "Lost the connection"),
    ],
)
def test_a_failure_is_explained_and_changes_nothing(hub, here, refusal, run, faults, cause):
    run("semantic", "off")
    before = held_in(model_folder(here))
    hub.faults[BASE] = [*faults]
    said = refusal("semantic", "on")
    assert cause in said and "Nothing was changed" in said
    assert held_in(model_folder(here)) == before and not is_on(here)


def test_a_hub_out_of_reach_is_named_without_its_password(refusal, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}")
        said = refusal("semantic", "on", "--json")
    assert "Can't reach http://127.0.0.1" in said and "FOLDER" in said and "hunter2" not in said


def test_the_hubs_offline_mode_is_heeded(hub, refusal, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "offline mode is on" in refusal("semantic", "on") and not hub.headers


def test_a_hub_that_falls_silent_is_given_up(hub, refusal, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT", 0.01)
    hub.faults = {name: ["stall"] * 8 for name in ALL_FILES}
    assert "timed out" in refusal("semantic", "on")


def test_too_little_room_is_said_before_anything_is_fetched(hub, refusal, monkeypatch):
    large = [file._replace(size=10**15) for file in catalogue.JUDGE.files]
    monkeypatch.setattr(catalogue, "JUDGE", catalogue.JUDGE._replace(files=tuple(large)))
    assert "MB free, and this needs" in refusal("semantic", "on") and not hub.asked


def test_a_write_that_fails_midway_changes_nothing(here, cache):
    script = """import resource
from memtui.core.paths import Home
from memtui.core.semantic import catalogue, setup
resource.setrlimit(resource.RLIMIT_FSIZE, (catalogue.JUDGE.files[0].size - 1,) * 2)
setup.turn_on_from_hub(Home.default(), lambda *_: None)"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert f"Can't put the models in {cache}: File too large. Nothing was changed." in said
    assert not [*cache.iterdir()] and not is_on(here)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_download_leaves_nothing(hub, here, cache, ending):
    hub.faults[BASE] = ["stall"]
    command = [sys.executable, "-m", "memtui", "semantic", "on", "--yes"]
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        assert hub.stalled.acquire(timeout=60)
        child.send_signal(ending)
        assert (b"was cancelled" in child.stderr.read()) == (ending == signal.SIGINT)
    assert not [*cache.iterdir()] and not is_on(here)


def test_the_draft_of_a_killed_copy_goes_with_the_next_download(cache, run):
    old, young = (cache / f"{files.DRAFT}{name}" for name in ("old", "young"))
    for draft in (old, young):
        lay_out(draft / "model", catalogue.JUDGE)
    os.utime(old, (0, 0))
    run("semantic", "on")
    assert young.exists() and not old.exists()


def test_only_what_is_damaged_is_fetched_again(hub, here, run):
    run("semantic", "on")
    for damage in (flip_a_bit, lambda path: path.write_bytes(b"short"), Path.unlink):
        hub.asked.clear()
        damage(base := judge_folder(here) / BASE)
        found = check_judge(here)
        assert not found.ok and str(base) in found.finding and check_semantic(here).ok
        assert run("semantic", "on")["judge"] and hub.asked == [BASE] and check_judge(here).ok


def test_a_store_of_the_first_release_needs_only_the_judge(hub, here, run):
    fingerprint = as_the_first_release_left_it(here)
    assert run("semantic")["on"] and not run("semantic")["judge"] and check_judge(here).ok
    with memtui.open() as memory:
        assert memory.semantic.plan_download().model == catalogue.JUDGE.repository
    assert run("semantic", "on")["judge"] and hub.asked == ALL_FILES[2:]
    flip_a_bit(model_folder(here) / "model.onnx")
    assert not check_semantic(here).ok
    run("semantic", "on")
    assert hub.asked[2:] == ALL_FILES[:1] and check_semantic(here).ok
    assert files.model_fingerprint(here) == fingerprint  # so its vectors still serve


def test_a_missing_package_is_named_by_doctor(here, run, monkeypatch):
    run("semantic", "on")
    monkeypatch.setattr(files, "find_spec", lambda name: None if name == "safetensors" else name)
    assert is_on(here) and not judge_folder(here) and "safetensors" in check_judge(here).finding
    assert check_semantic(here).ok and not check_judge(here).ok


def test_the_facts_that_were_waiting_are_judged_at_once(models, run, capsys):
    facts = "Releases go out on Tuesdays", "We ship at the end of the week"
    models.say(CLASH, *facts)
    for text in facts:
        run("remember", text)
    assert run("status")["conflicts"] == 0 and main(["semantic", "on"]) == 0
    assert "found 1 conflict" in capsys.readouterr().out and not models.woken
    assert run("status").items() >= {"conflicts": 1, "judge": True, "unjudged": 0}.items()


def test_a_judge_that_fails_is_reported_and_search_still_works(models, here, run, refusal, capsys):
    for text in ("Releases go out on Tuesdays", "We ship at the end of the week"):
        run("remember", text)
    models.fault = SemanticError("The judge can't be loaded: out of memory")
    assert "out of memory" in refusal("semantic", "on")
    assert run("semantic").items() >= {"facts": 2, "unjudged": 1}.items()
    assert main(["status"]) == 0 and "memory." in capsys.readouterr().out
    (found := check_judge(here)).fix(here)
    assert not found.ok and check_judge(here).ok


# A cache


def test_any_store_uses_what_one_has_fetched_and_writes_nothing_there(
    hub, cache, run, tmp_path, monkeypatch
):
    run("semantic", "on", "--yes")
    fetched = held_in(cache)
    assert sorted(fetched.values()) == sorted(hub.contents.values())
    monkeypatch.setenv("MEMTUI_HOME", str(tmp_path / "another"))
    assert judge_folder(Home.default()).parent == cache
    run("remember", "Prices are stored in cents")
    assert run("semantic", "index")["facts"] == 1 and run("semantic", "on")["judge"]
    assert held_in(cache) == fetched and hub.asked == ALL_FILES


def test_a_cache_is_filled_from_what_the_store_has(hub, here, run, tmp_path, monkeypatch):
    as_the_first_release_left_it(here)
    run("semantic", "on")
    monkeypatch.setenv("MEMTUI_MODEL_CACHE", str(tmp_path / "cache"))
    run("semantic", "on")
    assert hub.asked == ALL_FILES[2:] and judge_folder(Home.at(tmp_path / "another"))


def test_a_damaged_copy_of_the_stores_own_does_not_hide_the_caches(
    here, run, tmp_path, monkeypatch
):
    run("semantic", "on")
    flip_a_bit(judge_folder(here) / BASE)
    monkeypatch.setenv("MEMTUI_MODEL_CACHE", str(tmp_path / "cache"))
    run("semantic", "on")
    assert check_judge(here).ok and judge_folder(here).parent == tmp_path / "cache"


def test_two_stores_may_fetch_at_once(hub, cache, tmp_path):
    hub.faults[BASE] = ["stall", "stall"]
    homes = [Home.at(tmp_path / name) for name in ("one", "two")]
    with ThreadPoolExecutor() as pool:
        both = [pool.submit(setup.turn_on_from_hub, home, lambda *_: None) for home in homes]
        assert hub.stalled.acquire(timeout=60) and hub.stalled.acquire(timeout=60)
        assert not held_in(cache)
        hub.go_on.set()
        assert [future.result() for future in both] == [None, None]
    assert sorted(held_in(cache).values()) == sorted(hub.contents.values())
    assert all(map(judge_folder, homes))


@pytest.mark.parametrize("command", [["status"], ["install", "claude", "--yes"]])
def test_a_process_without_the_variable_finds_the_cache(here, cache, run, monkeypatch, command):
    lay_out_stand_ins(cache, monkeypatch)
    monkeypatch.setenv("MEMTUI_MODEL_CACHE", os.path.relpath(cache))
    run(*command)
    monkeypatch.setenv("MEMTUI_MODEL_CACHE", str(cache.parent / "empty"))
    run("status")
    monkeypatch.delenv("MEMTUI_MODEL_CACHE")
    monkeypatch.chdir(here.data)
    assert judge_folder(here).parent == cache
    shutil.rmtree(cache)
    assert not run("semantic")["on"] and check_judge(here).ok


def test_an_agents_cache_is_not_noted(here, cache, run, monkeypatch):
    lay_out_stand_ins(cache, monkeypatch)
    monkeypatch.setenv("CLAUDECODE", "1")
    run("status")
    monkeypatch.delenv("MEMTUI_MODEL_CACHE")
    assert not is_on(here)


@pytest.mark.parametrize("place", ["../cache", ".", "semantic"])
def test_off_stays_off_and_no_cache_is_deleted(hub, here, run, monkeypatch, place):
    cache = (here.data / place).resolve()
    monkeypatch.setenv("MEMTUI_MODEL_CACHE", str(cache))
    run("semantic", "on")
    strangers = [judge_folder(here) / "notes.txt", model_folder(here) / "notes.txt"]
    for path in strangers:
        path.write_text("mine")
    assert not run("semantic", "off")["on"] and not run("status")["judge"]
    assert run("semantic", "on")["judge"] and hub.asked == ALL_FILES
    run("uninstall", "--delete-data", "--yes")
    assert judge_folder(Home.at(cache.parent / "another")) and all(map(Path.exists, strangers))


def test_off_and_uninstall_delete_the_stores_own_models(here, run):
    run("semantic", "on")
    lay_out(model_folder(here) / f"{files.DRAFT}killed" / "model", catalogue.JUDGE)
    run("semantic", "off")
    assert [path.name for path in model_folder(here).iterdir()] == [files.OFF]
    run("semantic", "on")
    run("uninstall", "--delete-data", "--yes")
    assert not here.data.exists()


def test_the_demo_is_the_same_with_a_cache(here, cache, monkeypatch):
    lay_out_stand_ins(cache, monkeypatch)
    with demo_home() as demo:
        assert is_on(here) and not is_on(demo)


def test_a_cache_that_cannot_be_written_is_named(cache, refusal):
    cache.parent.write_text("a file")
    assert f"Can't put the models in {cache}: Not a directory" in refusal("semantic", "on")


# A folder


def test_a_copy_of_a_cache_supplies_both(hub, here, run, tmp_path, monkeypatch):
    source = lay_out_stand_ins(tmp_path / "stick", monkeypatch)
    assert run("semantic", "on", source)["judge"] and not hub.asked
    shutil.rmtree(source)
    assert check_judge(here).ok and judge_folder(here)


def test_clones_of_the_two_models_are_told_apart(here, run, refusal, tmp_path):
    embedder = lay_out(tmp_path / "embedder", catalogue.EMBEDDER)
    (embedder / BASE).write_text("the embedder's, in another format")
    base = lay_out(tmp_path / "base", catalogue.JUDGE)
    (base / "model.onnx").write_text("the judge's, in another format")
    assert "needs the search model too" in refusal("semantic", "on", base)
    assert not run("semantic", "on", embedder)["judge"]
    fingerprint = files.model_fingerprint(here)
    assert run("semantic", "on", base)["judge"] and files.model_fingerprint(here) == fingerprint


@pytest.mark.parametrize("name", [BASE, "tokenizer.json"])
def test_another_base_is_refused(here, refusal, tmp_path, name):
    source = lay_out(tmp_path / "models", catalogue.EMBEDDER)
    flip_a_bit(lay_out(source / "judge", catalogue.JUDGE) / name)
    assert catalogue.JUDGE.revision in refusal("semantic", "on", source) and not is_on(here)


def test_another_embedder_stays_out_of_the_cache(here, cache, run, refusal, tmp_path):
    source = lay_out(tmp_path / "models", catalogue.EMBEDDER)
    lay_out(source / "judge", catalogue.JUDGE)
    (source / "model.onnx").write_text("no model")
    assert "Nothing was changed" in refusal("semantic", "on", source) and not cache.exists()
    (source / "model.onnx").write_text("another model")
    assert run("semantic", "on", source)["judge"]
    assert [path.name for path in cache.iterdir()] == [catalogue.JUDGE.folder_name]
    run("semantic", "on")
    assert (files.embedder_folder(here) / "model.onnx").read_text() == "another model"
