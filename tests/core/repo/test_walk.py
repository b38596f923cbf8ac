import os

import pytest

from codebases import write
from memtui.core.repo.manifests import find_manifests
from memtui.core.repo.walk import files_below, walk
from support import git, repository


def test_the_shallowest_files_come_first_and_skipped_folders_are_not_entered(tmp_path):
    root = write(tmp_path / "tree", dict.fromkeys(("b/c/d", "b/a", "a/z", "z", "cache/x"), ""))
    assert [*files_below(root, skips=lambda name: name == "cache")] == ["z", "a/z", "b/a", "b/c/d"]


@pytest.mark.skipif(os.name != "posix", reason="links")
def test_links_are_followed_only_on_request_and_never_in_a_circle(tmp_path):
    root, other = (write(tmp_path.resolve() / name, {"file": ""}) for name in ("tree", "other"))
    for name, target in {"first": other, "second": other, "self": root, "up": tmp_path}.items():
        (root / name).symlink_to(target)
    assert [*files_below(root)] == ["file"]
    assert [folder.place for folder in walk(root, follow_links=True)] == [root, other]


def test_manifests_are_ignored_as_git_ignores_them(tmp_path):
    folders = ("", "web/", "web/old/", "local/", "apps/kept/", "apps/copy/")
    root = write(repository(tmp_path / "repo"), {f"{name}package.json": "{}" for name in folders})
    rules = {".gitignore": "apps/*\n!apps/kept\n", "web/.gitignore": "old/\n"}
    write(root, rules | {".git/info/exclude": "/local\n"})
    listed = git(root, "ls-files", "--others", "--exclude-standard", "*package.json").split()
    assert sorted(find_manifests(root)[0]) == sorted(listed) and len(listed) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_gitignore_counts_as_windows_saves_it(tmp_path, encoding):
    files = dict.fromkeys(("package.json", "old/package.json", "café/package.json"), "{}")
    root = write(tmp_path / "tree", files | {".gitignore": "old/\r\ncafé\r\n".encode(encoding)})
    assert find_manifests(root) == (["package.json"], True)
