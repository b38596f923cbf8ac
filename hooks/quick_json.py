"""JSON through the standard library's C core. Importing `json` costs a whole Python start."""

import _json


class _Rules:
    strict = False  # takes a raw tab or newline inside a string
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> object:
    text = text.strip()
    try:
        value, end = _json.make_scanner(_Rules)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:  # what it raises depends on the version
        pass
    import json

    return json.loads(text, strict=False)


def dumps(value: object) -> str:
    if isinstance(value, str):
        return _json.encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return "null" if value is None else str(value).lower()  # a number, true or false


def read_list(path: str) -> list:  # type: ignore[type-arg]
    """A list that a hook saved, or an empty one if the file is gone or spoiled."""
    try:
        with open(path, encoding="utf-8") as file:
            value = loads(file.read())
    except (OSError, ValueError):
        return []
    return value if isinstance(value, list) else []
