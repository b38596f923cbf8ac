import pytest

from memtui.core.paths import Home

from .pinned import RELEASES, InstalledHooks


@pytest.fixture(params=RELEASES, ids=lambda release: release.folder.name)
def release(request):
    return request.param


@pytest.fixture
def upgraded(release, home, monkeypatch):
    """The release's home folder, which no command of this version has touched yet."""
    release.unpack(home)
    monkeypatch.setenv("MEMTUI_HOME", str(home / "memtui"))
    monkeypatch.chdir(home / "shop")
    yield Home.default()
    if Home.default().data.is_dir():
        InstalledHooks(Home.default()).wait_for_worker(empty_spool=False)
