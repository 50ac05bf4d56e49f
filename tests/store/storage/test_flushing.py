"""What is flushed, and when: a change is on the disk before it is acknowledged."""

import os

import pytest

pytestmark = pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="reads /proc")


@pytest.fixture
def calls(monkeypatch):
    made = []

    def watch(name, describe):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda *a: (made.append((name, *describe(*a))), real(*a))[1])

    watch("fsync", lambda descriptor: [os.readlink(f"/proc/self/fd/{descriptor}")])
    watch("replace", lambda *paths: map(os.fspath, paths))
    monkeypatch.setattr(os, "sync", lambda: made.append(("sync",)))
    return made


def test_a_file_is_flushed_before_it_is_renamed_and_its_folders_after(repo, calls):
    entry = repo.memory().add("One", scope="services/billing").entries[0]
    file = repo.root / entry.file
    (at,) = (n for n, call in enumerate(calls) if call[::2] == ("replace", str(file)))
    assert ("fsync", calls[at][1]) in calls[:at]
    (log,) = repo.root.glob(".memory/log/*")
    for path in (log, log.parent, *file.parents[:5]):
        assert ("fsync", str(path)) in calls[at:]


def test_a_large_change_is_not_flushed_file_by_file(repo, calls):
    for n in range(200):
        repo.write(f".memory/scopes/{n}.md", f"Point {n}\n")
    memory = repo.memory()
    memory.archive(*memory.entries())
    assert 0 < sum(call[0] in ("fsync", "sync") for call in calls) < 12
