import pytest

from memtui.tui import demo
from support.repo import Repo


@pytest.fixture
def shop(tmp_path):
    """The demo's sample repository, with no instruction files or sessions."""
    return Repo(demo.build(str(tmp_path), with_sessions=False).repository.root)


@pytest.fixture
def used_shop(tmp_path):
    """The whole of the demo."""
    return Repo(demo.build(str(tmp_path)).repository.root)


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    """The temporary folder, where an editor's files go."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder
