import pytest

from memtui.core.errors import RefusedError
from memtui.core.files import replacing
from memtui.core.locking import Lock


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    with replacing(path := tmp_path / "new" / "file") as draft:
        draft.write_text("old")
    with pytest.raises(RefusedError), replacing(path) as draft:
        draft.write_text("half")
        raise RefusedError
    assert ([*path.parent.iterdir()], path.read_text()) == ([path], "old")


def test_a_lock_is_refused_until_its_holder_is_done(tmp_path):
    first, second = (Lock(tmp_path / "lock", 0, RefusedError(name)) for name in ("one", "two"))
    with first, pytest.raises(RefusedError, match="two"), second:
        pass
    with second, pytest.raises(RefusedError, match="one"), first:
        pass
