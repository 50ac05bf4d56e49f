import os

import pytest

from support.writes import World


@pytest.fixture(scope="session")
def _built(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in set(os.environ) - {"PATH", "SYSTEMROOT", "PYTEST_CURRENT_TEST"}:
            patch.delenv(name)
        patch.setenv("MEMTUI_SEMANTIC", "0")
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        return World.build(tmp_path_factory.mktemp("world"), patch)


@pytest.fixture
def fresh(_built, tmp_path_factory, monkeypatch):
    """Call it for a copy of the world of `support.writes`. The latest copy's home is in force."""
    return lambda: _built.copy(tmp_path_factory.mktemp("copy") / "world").enter(monkeypatch)
