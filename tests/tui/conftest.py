import pytest

from memtui.tui import demo
from support.repo import Repo


@pytest.fixture
def shop(tmp_path):
    """The demo's sample repository."""
    return Repo(demo.build(str(tmp_path)).repository.root)
