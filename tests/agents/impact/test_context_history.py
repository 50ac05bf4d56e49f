"""The size of an agent's opening context, commit by commit."""

from itertools import count

import pytest

from memtui.agents.impact import context_history
from support.repo import Repo


@pytest.fixture(autouse=True)
def a_minute_between_commits(repo, monkeypatch):
    times, git = count(2_000_000_000, 60), Repo.git

    def later(*arguments, **options):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"@{next(times)} +0000")
        return git(*arguments, **options)

    monkeypatch.setattr(Repo, "git", later)


def history(repo, folder="", host="claude"):
    return context_history.read(repo.store().repository, folder, [host])


def totals(repo, folder="", host="claude"):
    return [size.total for size in history(repo, folder, host).sizes]


def commit(repo, **sizes):
    for name, size in sizes.items():
        repo.write(f"{name.replace('__', '/')}.md", "x" * size)
    repo.commit()


def test_each_commit_that_changed_the_size_is_a_step(repo):
    commit(repo, AGENTS=100)
    commit(repo, README=999)
    commit(repo, api__AGENTS=30, web__AGENTS=7)
    commit(repo, AGENTS=200)
    repo.git("rm", "-q", "AGENTS.md")
    repo.commit()
    repo.write("AGENTS.md", "Not committed.")
    assert totals(repo) == [100, 200, 0]
    assert totals(repo, "api/v1") == [100, 130, 230, 30]


def test_a_host_is_given_only_its_own_files(repo):
    commit(repo, AGENTS=100, GEMINI=5)
    commit(repo, CLAUDE=40)
    assert totals(repo, host="claude") == [100, 40]
    assert totals(repo, host="codex") == [100]
    assert totals(repo, host="copilot") == [105, 145]


def test_a_host_that_was_given_nothing_gives_way_to_one_that_was(repo):
    commit(repo, CLAUDE=40)
    assert history(repo, host="gemini").host == "claude"


def test_includes_and_links_are_followed(repo):
    repo.write("CLAUDE.md", "@docs/style.md @../outside.md\n")
    commit(repo, docs__style=100)
    commit(repo, docs__style=300)
    (repo.root / "CLAUDE.md").unlink()
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    commit(repo, AGENTS=50)
    assert totals(repo) == [130, 330, 50]


def test_only_the_rule_files_that_always_apply_count(repo):
    repo.write(".claude/rules/always.md", "x" * 10)
    repo.write(".claude/rules/sql.md", "---\npaths: ['*.sql']\n---\nUse upper case.\n")
    repo.commit()
    assert totals(repo) == [10]


def test_entries_count_until_they_are_archived_and_once_if_synced(repo):
    commit(repo, AGENTS=100)
    id = repo.add("Prices are in cents.")
    repo.add("Only for the API.", "--scope", "api/")
    repo.commit()
    repo.run("archive", id)
    repo.commit()
    line = len("- Prices are in cents.\n")
    assert [size[1:] for size in history(repo).sizes] == [(100, 0), (100, line), (100, 0)]
    repo.run("restore", id)
    repo.run("sync")
    repo.commit()
    assert "Prices" in repo.read("AGENTS.md")
    assert history(repo, host="codex").sizes[-1].files < 105


def test_a_merged_branch_is_one_step(repo):
    commit(repo, AGENTS=100)
    repo.diverge(lambda: commit(repo, README=1), lambda: [commit(repo, AGENTS=n) for n in (5, 9)])
    repo.git("merge", "-q", "--no-edit", "theirs")
    assert totals(repo) == [100, 9]


def test_a_shallow_clone_says_so_until_it_is_deepened(repo, tmp_path):
    commit(repo, AGENTS=100)
    commit(repo, AGENTS=200)
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert (totals(clone), history(clone).is_shallow) == ([200], True)
    clone.git("fetch", "-q", "--unshallow")
    assert (totals(clone), history(clone).is_shallow) == ([100, 200], False)


def test_a_repository_without_commits_has_no_history(tmp_path):
    assert totals(Repo.init(tmp_path / "new")) == []
