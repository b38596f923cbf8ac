"""The graph's data and its escaping. `tests/browser` runs the page itself."""

import base64
import hashlib
import json
import re
from html.parser import HTMLParser

from codebases import write
from graphs import MARKUP, fill, graph_of, multiply
from memtui.core.codemap import queries
from memtui.core.curate.remember import remember
from memtui.core.exporters.graph import write as code
from memtui.core.exporters.graph import write as data
from memtui.core.exporters.graph.write import page_of
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import View
from memtui.core.verify.project import verify
from support import API_KEY, SHOP, memtui, memtui_json


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.scripts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if self.cdata_elem == "script":
            self.scripts.append(text)


def test_nodes_links_and_receipts(store, shop, logs):
    marked, newer, one, other, older = fill(store, shop, logs)
    rejected = remember(store, "Deploys go out on Tuesdays", shop)
    store.db.execute("UPDATE facts SET status = 'rejected' WHERE id = ?", (rejected.id,))
    elsewhere = remember(store, "The blog is built by Hugo", ensure_project(store, "/blog").id)
    everywhere = remember(store, "Always answer in Frisian", shop, everywhere=True)
    graph = graph_of(store, View(shop))
    nodes = {node["id"]: node for node in graph.nodes}
    assert graph.title == "shop" and nodes[f"m{everywhere.id}"]["owner"] == "global"
    assert not {f"m{rejected.id}", f"m{elsewhere.id}"} & nodes.keys()
    assert [link for link in graph.links if link[2] != "in"] == [
        *((marked, "s1", "said"), (newer, older, "replaces"), (one, other, "conflicts"))
    ]
    (receipt,) = nodes[marked]["receipts"]
    assert MARKUP in receipt["quote"] and (receipt["who"], receipt["session"]) == ("person", "s1")
    assert (nodes[one]["status"], nodes[older]["status"]) == ("disputed", "superseded")


def test_stored_text_stays_text_and_nothing_is_fetched(store, shop, logs):
    empty = Page(page_of(graph_of(store)))
    fill(store, shop, logs)
    remember(store, f"The key is {API_KEY}", shop)
    text = page_of(graph := graph_of(store))
    page = Page(text)
    assert page.tags == empty.tags and API_KEY not in text and "Permission is hereby" in text
    held, *scripts = page.scripts
    assert "<" not in held and json.loads(held)["nodes"] == graph.nodes
    (policy,) = [fields["content"] for _, fields in page.tags if "http-equiv" in fields]
    assert policy.startswith("default-src 'none'") and policy.count("sha256") == len(scripts)
    for script in scripts:
        assert base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() in policy
    assert {f.get("src") or f.get("href") for _, f in page.tags} == {None, "data:,"}
    assert not re.search("(inner|outer|Adjacent)HTML", "".join(scripts[2:]))  # ours


def test_a_large_store_is_cut_and_says_so(store, shop, logs, monkeypatch):
    fill(store, shop, logs)
    multiply(store, facts=40, sessions=30)
    monkeypatch.setattr(data, "MOST_FACTS", 20)
    monkeypatch.setattr(data, "MOST_SESSIONS", 10)
    graph = graph_of(store)
    assert (graph.facts_left_out, graph.sessions_left_out) == (25, 21)
    ids = {node["id"] for node in graph.nodes}
    assert all({start, end} <= ids for start, end, _ in graph.links)
    cited = {r["session"] for node in graph.nodes for r in node.get("receipts", ())}
    assert cited - ids == {""}


def test_the_command(store, shop, logs, home):
    fill(store, shop, logs)
    done = memtui_json("export", "--format", "html", "out/graph.html", "--project", SHOP)
    assert (done["facts"], done["sessions"]) == (5, 1)
    assert (home / "out/graph.html").read_text("utf-8").startswith("<!doctype html>")
    memtui("export", "out/graph.html")
    (site := home / "index.html").write_text("<!doctype html><title>My site</title>")
    for path in (home, store.home.store, site):
        cause = "is not a file" if path == home else "no memtui graph"
        assert cause in memtui("export", "--format", "html", path, code=1).stderr
    assert "My site" in site.read_text()


def test_the_code_map_joins_it_with_the_most_called_first(store, tmp_path, monkeypatch):
    files = {
        "base.py": "class Base: pass\ndef unused(): pass\ndef round_up(): '</script>'\n",
        "cart.py": "from base import *\nclass Cart(Base):\n    def total(self): round_up()\n",
    }
    queries.index(store, str(root := write(tmp_path / "repo", files)))
    project = ensure_project(store, str(root))
    remember(store, "Never call `round_up()` on refunds", project.id)
    verify(store, project)
    graph = graph_of(store, View(project.id))
    texts = {node["id"]: node["text"] for node in graph.nodes}
    assert {(texts[a], how, texts[b]) for a, b, how in graph.links} >= {
        ("Cart.total", "calls", "round_up"),
        ("Cart", "extends", "Base"),
        ("cart.py", "imports", "base.py"),
        ("round_up", "defined", "base.py"),
        ("Never call `round_up()` on refunds", "names", "round_up"),
    }
    monkeypatch.setattr(code, "MOST_DEFINITIONS", 1)
    graph = graph_of(store)
    assert [node["text"] for node in graph.nodes[2:]] == ["round_up", "base.py"]
    assert (graph.definitions, graph.definitions_left_out) == (1, 4)
