import os
import shutil
import signal
import tempfile

import pytest

from support.repo import Repo

# A shell starts a background job with Ctrl+C ignored, which the programs under test inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """No test sees the settings, editor, clipboard or agents of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name not in ("PATH", "SYSTEMROOT", "PYTEST_CURRENT_TEST"):
            monkeypatch.delenv(name)
    (home / ".gitconfig").write_text(
        "[user]\nname = Ada Example\nemail = ada@example.com\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("TMPDIR", str(scratch := tmp_path_factory.mktemp("tmp")))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setenv("MEMTUI_SEMANTIC", "0")
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def repo(tmp_path):
    """A small committed repository with no memory."""
    repo = Repo.init(tmp_path / "shop")
    for name in (
        "README.md",
        "services/billing/pricing.py",
        "services/billing/schema.sql",
        "services/billing-export/job.py",
        "services/search/query.py",
        "web/routes/[id].tsx",
        "web/routes/i.tsx",
    ):
        repo.write(name, f"# {name}\n")
    repo.commit()
    return repo


@pytest.fixture
def agent_cli(tmp_path, monkeypatch):
    """Hides this machine's agent CLIs. Call it with a script to put a stand-in `claude` on PATH."""
    (folder := tmp_path / "bin").mkdir()
    for name in ("git", "sh", "cat", "sleep"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))

    def install(script):
        (folder / "claude").write_text(f"#!/bin/sh\n{script}\n")
        (folder / "claude").chmod(0o755)

    return install
