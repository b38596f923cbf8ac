"""`export --format html`: this project, or outside any project all of them."""

from argparse import Namespace
from pathlib import Path

from ...core.errors import NotFoundError
from ...core.exporters.graph.data import Graph, read_graph
from ...core.exporters.graph.write import write_graph
from ...core.store.view import EVERYTHING, GLOBAL_ONLY
from ...core.text.display import plural
from ..format import words
from ..typed_path import typed_path
from . import display, json_output
from .context import own_store, view_of

COUNTS = ("facts", "sessions", "facts_left_out", "sessions_left_out")
CODE_COUNTS = ("definitions", "definitions_left_out")


def export(options: Namespace) -> None:
    path = typed_path(options.path).absolute()
    with own_store() as store:
        if (view := view_of(store, options)) == GLOBAL_ONLY and options.project:
            raise NotFoundError(f"memtui knows no project at {options.project}.")
        view = EVERYTHING if view == GLOBAL_ONLY else view
        graph = read_graph(store, view, lambda receipt: words.who(receipt.speaker, receipt.agent))
    write_graph(graph, path)
    if options.json:
        counts = {name: getattr(graph, name) for name in (*COUNTS, *CODE_COUNTS)}
        json_output.emit({"path": str(path), **counts})
    else:
        display.say("\n".join(_summary(graph, path)))


def _summary(graph: Graph, path: Path) -> list[str]:
    def both(facts: int, sessions: int) -> str:
        return f"{plural(facts, 'fact')} and {plural(sessions, 'session')}"

    lines = [f"Wrote {both(graph.facts, graph.sessions)} ({graph.title}) to {path}"]
    if graph.facts_left_out or graph.sessions_left_out:
        left_out = both(graph.facts_left_out, graph.sessions_left_out)
        lines.append(f"{left_out} didn't fit. Export one project to see more of it.")
    if mapped := graph.definitions + graph.definitions_left_out:
        lines.append(f"It holds {graph.definitions:,} of {plural(mapped, 'code definition')}.")
    if len(graph.nodes) > graph.most_drawn:
        lines.append(f"It draws {graph.most_drawn} nodes at a time, and searches them all.")
    return [*lines, "Open it in a browser. It needs no network, and it quotes your sessions."]
