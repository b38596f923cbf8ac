"""What the manifests can't show for certain is not taken to be absent."""

import pytest
from stack_trees import compose, package, write

from memtui.core.distill.claims import parse_fact
from memtui.core.stack.compare import judge
from memtui.core.stack.survey import survey


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("We use MongoDB", {"requirements.txt": "flask\nmongoengine\n"}),
        ("We use MySQL", {"package.json": package("serverless-mysql")}),
        ("We use Django", {"setup.py": "setup(install_requires=['Django>=4', *extra])"}),
    ],
)
def test_a_sign_of_use_stops_a_dispute_and_confirms_nothing(tmp_path, text, files):
    root, claim = tmp_path / "shop", parse_fact(text).claim
    write(root, {"compose.yaml": compose("postgres:16"), "requirements.txt": "flask\n"})
    assert judge(claim, survey(root)).against
    write(root, files)
    judgement = judge(claim, survey(root))
    assert not (judgement.against or judgement.support)
