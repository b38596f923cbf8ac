"""The code map beside epistemic-graph-memory, on copies of the same source tree.

    python tests/bench/code_map.py TREE --peer PEER_VENV/bin/graph-memory

Each run is a whole command, start included, in a throwaway home. The two take turns.
"""

import argparse
import ast
import json
import os
import shutil
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from measuring import MEMTUI, run

from memtui.core.codemap.names import Resolver
from memtui.core.codemap.queries import call_sites
from memtui.core.repo.source_files import find_sources

EDIT = {".py": "\ndef added_{0}(): pass\n", ".go": "\nfunc added_{0}() {{}}\n"}
EDIT |= {".rs": "\nfn added_{0}() {{}}\n"}
SCRIPT_EDIT = "\nfunction added_{0}() {{}}\n"


def compare(step, rounds, ours, theirs, environment, before):
    costs = [], []
    for number in range(rounds):
        before(number)
        for command, own in zip((ours, theirs), costs, strict=True):
            own.append(run(command, environment)[0])
    cells = []
    for measure in ("wall", "cpu"):
        a, b = (statistics.median(getattr(cost, measure) for cost in own) for own in costs)
        cells.append(f"{measure} {a:.2f} s against {b:.2f} s ({b / a:.1f}x)")
    print(f"{step:12}", *cells, sep="  ", flush=True)


def our_findings(path):
    """In the peer's terms: it knows a definition by its file and its name."""
    with closing(sqlite3.connect(path)) as db:
        rows = db.execute(
            """SELECT path, name FROM definitions JOIN files ON id = file_id
            WHERE kind NOT IN ('constant', 'variable', 'impl')"""
        ).fetchall()
        began = time.process_time()
        sites = [*call_sites(db, Resolver(db))]
    print(f"Resolving all {len(sites):,} calls: {time.process_time() - began:.2f} s of cpu")
    return rows, {
        ((site.path, site.name), (site.targets[0].path, site.targets[0].name))
        for site in sites
        if site.caller and len(site.targets) == 1
    }


def their_findings(path):
    with closing(sqlite3.connect(path)) as db:
        defined = {}
        for node, file in db.execute(
            """SELECT source_id, target_id FROM Edges JOIN Nodes ON id = source_id
            WHERE relation_type = 'DEFINED_IN' AND NOT is_deleted"""
        ):
            place = file.removeprefix("File_")
            defined[node] = (place.partition("/")[2], node.partition("_")[2][: -len(place) - 1])
        calls = db.execute("SELECT source_id, target_id FROM Edges WHERE relation_type = 'CALLS'")
        return [*defined.values()], {
            (defined[a], defined[b]) for a, b in calls if a in defined and b in defined
        }


def python_definitions(tree, files):
    """Python's own parser is the judge of what there is to find."""
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    for path in (path for path in files if path.endswith((".py", ".pyi"))):
        nodes = ast.walk(ast.parse((tree / path).read_bytes()))
        yield from ((path, node.name) for node in nodes if isinstance(node, kinds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--peer", required=True, help="its `graph-memory` program")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--differences", type=Path, help="a JSON file for calls only one finds")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        tree, data, peer_db = work / options.tree.name, work / "data", work / "peer" / "graph.db"
        shutil.copytree(options.tree, tree, ignore=shutil.ignore_patterns("__pycache__", ".git"))
        environment = {"PATH": os.defpath, "HOME": folder, "MEMTUI_HOME": str(data)}
        ours = [*MEMTUI, "code", "index", "--project", str(tree)]
        peer = [options.peer, "--db", str(peer_db)]
        whole = [*peer, "ingest-code", str(tree), "--root", str(tree)]
        sizes = {path: status.st_size for path, status in find_sources(tree).files.items()}
        megabytes = sum(sizes.values()) / 1e6
        print(f"{len(sizes):,} files, {megabytes:.1f} MB; load {os.getloadavg()[0]:.1f}")
        edited = tree / sorted(sizes, key=sizes.get)[len(sizes) * 3 // 4]

        def afresh(_):
            for old in (data, peer_db.parent):
                shutil.rmtree(old, ignore_errors=True)
                old.mkdir()

        def edit(number):
            with edited.open("a") as file:
                file.write(EDIT.get(edited.suffix, SCRIPT_EDIT).format(number))

        compare("Full index", options.rounds, ours, whole, environment, afresh)
        (our_map,) = data.glob("code/*.db")
        found = {"memtui": our_findings(our_map), "peer": their_findings(peer_db)}
        truth = [*python_definitions(tree, sizes)]
        compare("Unchanged", options.rounds + 2, ours, whole, environment, lambda _: None)
        one = [*peer, "ingest-file", str(edited), "--root", str(tree)]
        compare("One file", options.rounds + 2, ours, one, environment, edit)
        print(f"On disk: {our_map.stat().st_size:,} bytes against {peer_db.stat().st_size:,}")
    print(f"Python's ast: {len(truth):,} definitions, {len({*truth}):,} by file and name")
    for name, (definitions, calls) in found.items():
        across = sum(a[0] != b[0] for a, b in calls)
        print(
            f"{name}: {len(definitions):,} definitions, {len({*truth} - {*definitions}):,} of ast's"
            f" missed; {len(calls):,} pairs of caller and callee, {across:,} across files"
        )
    a, b = (calls for _, calls in found.values())
    print(f"Pairs: {len(a & b):,} in both, {len(a - b):,} only ours, {len(b - a):,} only theirs")
    if options.differences:
        options.differences.write_text(json.dumps({"memtui": sorted(a - b), "peer": sorted(b - a)}))


if __name__ == "__main__":
    main()
