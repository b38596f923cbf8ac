"""Going back into a session."""

from argparse import Namespace

from ...core.errors import MemtuiError
from ...core.store.sessions import find_session
from ...hooks.agents.resume import resumption
from . import json_output
from .context import own_store


def resume(options: Namespace) -> None:
    with own_store() as store:
        way = resumption(store, find_session(store, options.session))
    if options.json:
        json_output.emit({**vars(way), "line": way.line})
    elif options.print:
        print(way.line)
    elif code := way.run():
        raise MemtuiError(f"{way.agent} ended with code {code}.")
