"""Small source trees for the code map's tests."""

from textwrap import dedent

from memtui.core.codemap import queries


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
        (root / name).write_bytes(data)
    return root


def mapped(store, root, files):
    queries.index(store, str(write(root, files)))
    return queries.current_map(store, str(root), refresh=False)
