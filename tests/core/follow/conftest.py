import pytest

from following import RULES, Followed


@pytest.fixture
def empty(store, tmp_path):
    return Followed(store, tmp_path / "shop")


@pytest.fixture
def app(empty):
    """Its AGENTS.md is committed and followed."""
    empty.file.write_text(RULES)
    empty.commit()
    empty.follow()
    return empty


@pytest.fixture
def heeded(app):
    app.heed()
    return app
