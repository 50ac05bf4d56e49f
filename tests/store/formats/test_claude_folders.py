import json
import os

import pytest

from memtui.store.formats import claude_folders, host_homes


def test_a_long_name_is_cut_and_keeps_projects_apart():
    one, other = (claude_folders.project(f"/{'a' * 250}/{name}") for name in ("one", "other"))
    assert one != other
    assert os.path.basename(one).rpartition("-")[0] == f"-{'a' * 199}"
    assert os.path.basename(claude_folders.project("/a.b/🦓")) == "-a-b---"


@pytest.fixture
def setting(repo):
    repo.write(os.path.expanduser("~/notes/port.md"), "The port is 80.\n")
    return json.dumps({"autoMemoryDirectory": "~/notes"})


def is_imported(repo):
    repo.spawn("import")
    return any("port is 80" in proposal["body"] for proposal in repo.inbox())


@pytest.mark.parametrize("file", ["~/.claude/settings.json", ".claude/settings.local.json"])
def test_auto_memory_is_read_where_the_person_put_it(repo, setting, file):
    repo.write(os.path.expanduser(file), setting)
    assert is_imported(repo)


@pytest.mark.parametrize("file", [".claude/settings.json", ".claude/settings.local.json"])
def test_a_clone_names_the_folder_only_once_it_is_trusted(repo, setting, file):
    repo.write(file, setting)
    repo.commit()
    assert not is_imported(repo)
    trust = {"projects": {str(repo.root): {"hasTrustDialogAccepted": True}}}
    repo.write(host_homes.claude_state(), json.dumps(trust))
    assert is_imported(repo)
