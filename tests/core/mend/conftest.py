import pytest
from mending import Project


@pytest.fixture
def project(store, tmp_path):
    made = Project(tmp_path / "shop")
    yield made
    made.memory.close()
