"""Reads agents' settings. The hook does so, so only a file that names a key of ours is parsed."""

from .folders import small_text

LARGEST_SETTINGS = 1 << 24


class Settings:
    """Several settings files, of which the last that has a key decides. A broken one has none."""

    def __init__(self, paths: list[str], hints: tuple[str, ...]) -> None:
        self._layers = [_parsed(path, hints) for path in dict.fromkeys(paths)]

    def values(self, *keys: str) -> list[object]:
        found = self._layers
        for key in keys:
            found = [layer[key] for layer in found if isinstance(layer, dict) and key in layer]
        return found

    def value(self, *keys: str) -> object:
        return [None, *self.values(*keys)][-1]

    def names(self, *keys: str) -> list[str]:
        return texts_in(self.value(*keys))


def texts_in(value: object) -> list[str]:
    """A setting that is a text or a list of them, as a list."""
    items = value if isinstance(value, list) else [value]
    return [item.strip() for item in items if isinstance(item, str) and _is_a_name(item)]


def _is_a_name(text: str) -> bool:
    return bool(text.strip()) and text.isprintable()


def _parsed(path: str, hints: tuple[str, ...]) -> object:
    text = small_text(path, LARGEST_SETTINGS)
    if not any(hint in text for hint in hints):
        return None
    try:
        if path.endswith(".toml"):
            import tomllib

            return tomllib.loads(text)
        import json

        from ..jsonc import strict

        try:
            return json.loads(text)
        except ValueError:
            return json.loads(strict(text))
    except (ValueError, RecursionError):
        return None
