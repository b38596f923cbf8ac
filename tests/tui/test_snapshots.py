import pytest

from driving import app_on
from scenes import SCENES, SMALL, demo_app, stage


@pytest.mark.parametrize("name", SCENES)
def test_scene(snap_compare, name):
    size, keys = SCENES[name]
    with demo_app() as app:
        assert snap_compare(app, terminal_size=size, run_before=lambda pilot: stage(pilot, keys))


def test_first_run(snap_compare, store):
    assert snap_compare(app_on(store), terminal_size=SMALL)
