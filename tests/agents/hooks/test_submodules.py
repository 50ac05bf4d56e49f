import shutil

import pytest

from support.repo import Repo

LIB = "vendor/my lib"
DEEP = f"{LIB}/deps/deep"


def add_submodule(outer, source, path):
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(source.root), path)
    outer.commit()


@pytest.fixture(autouse=True)
def vendored(repo, tmp_path):
    deep, lib = Repo.init(tmp_path / "deep"), Repo.init(tmp_path / "lib")
    deep.write("a.c", "x\n")
    deep.commit()
    add_submodule(lib, deep, "deps/deep")
    add_submodule(repo, lib, LIB)
    repo.git("-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive")
    repo.add("Never edit.", "--scope", "vendor", "--forbid-edit")
    repo.add("Use uv.", "--forbid-command", "pip install")
    repo.add("Pinned to v2.", "--scope", DEEP)


@pytest.mark.parametrize("cwd", ["", DEEP])
def test_entries_and_rules_hold_inside_with_no_git_process(repo, agent, cwd, monkeypatch):
    monkeypatch.setenv("PATH", "")
    cwd = str(repo.root / cwd)
    assert "Pinned" in agent.read(f"{DEEP}/a.c", cwd=cwd)
    for tool, arguments in (
        ("Write", {"file_path": str(repo.root / DEEP / "a.c"), "content": "y"}),
        ("Bash", {"command": "pip install x"}),
    ):
        assert "Blocked" in str(
            agent.raw("PreToolUse", cwd=cwd, tool_name=tool, tool_input=arguments)
        )


def test_a_submodule_with_a_store_gets_both(repo, agent):
    everything = ["Never edit.", "Pinned to v2.", "Use uv."]
    assert repo.slice(f"{DEEP}/a.c") == everything
    assert repo.bodies("search", "pinned", "--scope", DEEP) == ["Pinned to v2."]
    (lib := Repo(repo.root / LIB)).add("Ours alone.", "--scope", "deps")
    everything.insert(1, "Ours alone.")
    assert repo.slice(f"{DEEP}/a.c") == lib.slice("deps/deep/a.c") == everything
    assert {e.body: e.scope for e in repo.memory().slice(f"{DEEP}/a.c")} == {
        "Use uv.": "",
        "Never edit.": "vendor",
        "Ours alone.": f"{LIB}/deps",
        "Pinned to v2.": DEEP,
    }
    for query, body in (("pinned", "Pinned to v2."), ("alone", "Ours alone.")):
        assert repo.bodies("search", query, "--scope", DEEP) == [body]
        assert [entry.body for entry in repo.memory().search(query, scope=DEEP)] == [body]
    said = agent.read(f"{DEEP}/a.c")
    assert [said.count(body) for body in everything] == [1] * 4


def test_a_repository_that_is_merely_nested_stands_alone(repo, agent):
    Repo.init(repo.root / "vendor/other").add("Ours alone.")
    assert repo.slice("vendor/other/a.c") == ["Ours alone."]
    assert agent.denial("Write", file_path="vendor/other/a.c", content="y") == ""


def test_a_host_started_in_a_submodule_does_not_read_the_superprojects_file(repo, session):
    repo.run("sync", "--to", "agents")
    assert "Use uv" not in session("codex", "a").start()
    assert "Use uv" in session("codex", "b").start(cwd=str(repo.root / LIB))


@pytest.mark.parametrize("is_checked_out", [True, False])
def test_sync_writes_into_no_other_repository(repo, is_checked_out):
    repo.add("At the top.", "--scope", LIB)
    repo.add("Elsewhere.", "--scope", "other/")
    Repo.init(repo.root / "other")
    if not is_checked_out:
        shutil.rmtree(repo.root / LIB)
        (repo.root / LIB).mkdir()
    said = repo.run("sync", "--to", "agents,claude").stderr
    assert f"{LIB}/ is another repository" in said and "other/ is another repository" in said
    assert [*(repo.root / LIB).rglob("*.md"), *(repo.root / "other").glob("*.md")] == []
    repo.run("sync", "--check")
