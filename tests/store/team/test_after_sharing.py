"""What follows a share: undo and redo, the pull that brings it, and other open shares."""

import pytest

from support.remote import Remote


def pull(repo):
    repo.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")


@pytest.mark.parametrize("has_store", [False, True])
@pytest.mark.parametrize("others", [0, 1])
def test_a_share_can_be_undone_and_redone(repo, has_store, others):
    if has_store:
        repo.add("Invoices are monthly")
        repo.commit()
    Remote.of(repo)
    for _ in range(others):
        repo.add("Log in UTC")
    id = repo.add("Money is cents")
    repo.run("share", id)

    def state():
        log = [path.read_bytes() for path in repo.root.glob(".memory/log/*")]
        return repo.git("status", "--porcelain", "-uall"), repo.entry_files(), sorted(log)

    shared = state()
    for steps in (1, 2, 1):
        for verb in ["undo"] * steps + ["redo"] * steps:
            repo.run(verb)
        assert state() == shared
    repo.run("log", "Tried refunds")
    repo.run("undo")
    assert repo.entry(id)["origin"] == "store"


@pytest.mark.parametrize("whose", [[], ["--mine"]])
def test_the_first_share_can_be_pulled_whatever_else_is_written_here(repo, whose):
    remote = Remote.of(repo)
    id = repo.add("Money is cents", *whose)
    repo.add("Log in UTC")
    repo.run("share", id)
    repo.add("Retry twice")
    everything = ["Log in UTC", "Money is cents", "Retry twice"]
    assert repo.slice() == everything
    remote.land(f"memtui/{id}")
    pull(repo)
    assert repo.slice() == everything and repo.git("ls-files", ".memory/config.toml")


def test_settings_that_would_stop_that_pull_are_named_beforehand_and_kept(repo):
    Remote.of(repo)
    id = repo.add("Money is cents")
    repo.run("sync", "--to", "agents")
    assert "Your .memory/config.toml is not committed" in repo.run("share", id, "--dry-run").stdout
    repo.run("share", id)
    assert "agents" in repo.read(".memory/config.toml")


@pytest.mark.parametrize("at_once", [False, True])
def test_shares_that_would_conflict_are_warned_of_and_one_sync_settles_it(repo, at_once):
    repo.add("Money is cents")
    repo.run("sync", "--to", "agents,claude-rules")
    repo.commit()
    remote = Remote.of(repo)
    first, second, apart = map(repo.add, ("Retry twice", "Sign requests", "Amounts are whole"))
    if not at_once:
        assert "same spot" not in repo.run("share", first).stderr
    said = repo.run("share", *[first] * at_once, second).stderr
    assert f"Your memtui/{first} changes the same spot in " in said
    assert "same spot" not in repo.run("share", apart).stderr
    remote.land(f"memtui/{apart}")
    remote.land(f"memtui/{first}")
    reviewer = remote.checked_out()
    assert "CONFLICT" in reviewer.git("merge", f"origin/memtui/{second}", check=False)
    reviewer.run("sync")
    reviewer.commit()
    assert reviewer.json("check") == [] and "Sign requests" in reviewer.read("AGENTS.md")


def test_offline_a_share_says_the_change_is_safe_and_a_dry_run_works(repo):
    remote = Remote.of(repo)
    repo.git("remote", "set-head", "origin", "main")
    id = repo.add("Money is cents")
    remote.root.rename(remote.root.with_name("away"))
    assert "Your change is safe here" in repo.refused("share", id)
    shown = repo.run("share", id, "--dry-run").stdout
    assert "+Money is cents" in shown and "as of the last fetch" in shown
