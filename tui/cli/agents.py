"""The commands that speak to agents."""

from argparse import Namespace
from pathlib import Path

from ...core.config.recall import Limits
from ...core.exporters import rules_file as publishing
from ...core.paths import Home
from ...core.recall.brief import brief as write_brief
from ...core.recall.lines import size
from ...core.store.database import Store
from ...core.text.display import count_tokens, printable
from ...core.transcripts.readers import agent_named
from ...hooks.own_rules import already_loaded
from . import display, json_output
from .context import folder_of, own_store, store_as_of, view_of


def _limits(store: Store, options: Namespace) -> Limits:
    limits = store.config.general.limits
    if options.max_tokens is not None:
        limits.max_tokens = options.max_tokens
    if options.min_trust is not None:
        limits.min_trust = options.min_trust
    return limits


def brief(options: Namespace) -> None:
    if options.why or options.prompt is not None:
        from .brief import preview

        with store_as_of(options, searchable=True) as store:
            preview(store, options, _limits(store, options))
        return
    with store_as_of(options) as store:
        project_id = view_of(store, options).project_id
        host, limits = agent_named(options.agent), _limits(store, options)
        loaded = already_loaded(store.db, host, folder_of(store, options), project_id)
        text, ids = write_brief(store.db, project_id, store.now(), limits, besides=loaded)
    if options.json:
        json_output.emit({"text": text, "facts": ids, "tokens": count_tokens(size(text) - 1)})
    else:
        print(printable(text))


def publish(options: Namespace) -> None:
    to = Path(options.to).absolute() if options.to else None
    with own_store() as store:
        folder = folder_of(store, options)
        path = to or publishing.default_path(options.mode, publishing.checkout_for(folder))
        if options.remove:
            done = "Removed from" if publishing.unpublish(store, path) else "Nothing of ours is in"
        else:
            publishing.publish(store, options.mode, folder, _limits(store, options), to)
            done = "Published to"
    if options.json:
        json_output.emit({"path": str(path), "mode": options.mode, "removed": options.remove})
    else:
        display.say(f"{done} {path}")
        if options.mode == "local" and not options.remove and publishing.shows_in_git(path):
            display.say("Git can see this file, so your preferences and global facts stay out.")


def mcp(options: Namespace) -> None:
    from ...hooks.mcp import serve

    serve(Home.default(), options.project, options.all, options.http, options.host, options.port)
