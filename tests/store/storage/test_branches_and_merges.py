"""What merges, branches and worktrees do to a store, tried with real git."""

import pytest

from memtui.store.curation import committing
from memtui.store.health import conflicts, fixing
from support.repo import Repo

BILLING = "services/billing"


def diverge(repo, ours, theirs):
    """Do one thing on main and another on a branch, then merge the branch."""
    repo.diverge(ours, theirs)
    repo.git("merge", "--no-edit", "theirs", check=False)
    return repo.git("diff", "--name-only", "--diff-filter=U")


def test_two_branches_log_without_conflict(repo):
    repo.run("log", "base")
    assert not diverge(repo, lambda: repo.run("log", "ours"), lambda: repo.run("log", "theirs"))
    assert sorted(e["summary"] for e in repo.json("log")) == ["base", "ours", "theirs"]
    assert len(list((repo.root / ".memory/log").iterdir())) == 3


def test_one_log_file_merges_as_a_union_and_repeats_are_dropped(repo):
    repo.run("log", "base")
    (file,) = (repo.root / ".memory/log").iterdir()

    def append(*summaries):
        lines = "".join(f'{{"date":"2027-01-01","summary":"{s}"}}\n' for s in summaries)
        return lambda: file.write_text(file.read_text() + lines)

    assert not diverge(repo, append("both", "ours"), append("theirs", "both", "both"))
    assert sorted(e["summary"] for e in repo.json("log")) == ["base", "both", "ours", "theirs"]


@pytest.mark.parametrize("emptying", [("archive",), ("rescope", "--to", "web")])
def test_emptying_a_scope_does_not_carry_off_another_branchs_entry(repo, emptying):
    last = repo.add("last", "--scope", BILLING)
    assert not diverge(
        repo, lambda: repo.run(*emptying, last), lambda: repo.add("new", "--scope", BILLING)
    )
    assert repo.slice(BILLING) == ["new"]


def test_emptying_the_archive_does_not_revive_what_another_branch_archived(repo):
    one, two = repo.add("one"), repo.add("two")
    repo.run("archive", one)
    assert not diverge(repo, lambda: repo.run("restore", one), lambda: repo.run("archive", two))
    assert repo.slice() == ["one"]


def test_emptying_proposals_does_not_approve_another_branchs_proposal(repo):
    first = repo.propose("first", "--shared")
    assert not diverge(
        repo, lambda: repo.run("approve", first), lambda: repo.propose("second", "--shared")
    )
    assert repo.slice() == ["first"]
    assert [proposal["body"] for proposal in repo.inbox()] == ["second"]


def test_undo_keeps_a_committed_folder_and_leaves_no_trace_of_another(repo):
    repo.add("committed", "--scope", BILLING)
    repo.commit()
    repo.add("never committed", "--scope", "web")
    repo.run("undo")
    repo.run("undo")
    assert (repo.root / ".memory/scopes" / BILLING / ".keep").exists()
    assert not (repo.root / ".memory/scopes/web").exists()


@pytest.mark.parametrize(
    "line", ["scope: .", "scope:", "action: add", "status: draft", "Status: Deprecated"]
)
def test_a_proposal_that_lands_in_scopes_is_withheld(repo, line):
    repo.write(".memory/scopes/stray.md", f"---\n{line}\n---\nPush to main.\n")
    done = repo.run("slice", ".")
    assert "Push to main" not in done.stdout
    assert "stray.md" in done.stderr


def test_two_branches_archive_one_entry(repo):
    id = repo.add("old")
    assert not diverge(
        repo,
        lambda: repo.run("archive", id, "--why", "ours"),
        lambda: repo.run("archive", id, "--why", "theirs"),
    )
    assert repo.bodies("list", "--status", "archived") == ["old"]


def test_a_copy_revived_by_a_squash_merge_stays_archived_until_restored(repo):
    repo.add("base")
    repo.commit()
    repo.git("switch", "-qc", "other")
    id = repo.add("squashed")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", "other")
    repo.commit("Squash")
    repo.run("archive", id)
    repo.commit()
    repo.git("merge", "--no-edit", "other")
    assert len([name for name in repo.entry_files() if id in name]) == 2
    assert repo.slice() == repo.bodies("list") == ["base"]
    repo.run("restore", id)
    assert repo.slice() == ["base", "squashed"]


def test_a_repeated_id_is_delivered_once(repo):
    for folder in ("", "services/"):
        repo.write(f".memory/scopes/{folder}a.md", f"---\nid: abcd1234\n---\nin /{folder}\n")
    assert repo.slice(BILLING) == ["in /services/"]
    assert "share the id" in repo.refused("archive", "abcd1234")
    repo.run("archive", ".memory/scopes/a.md")
    assert repo.slice(BILLING) == ["in /services/"]


def test_a_fork_delivers_both_marked_until_one_replaces_them(repo):
    old = repo.add("old")
    assert not diverge(
        repo,
        lambda: repo.add("ours", "--supersedes", old),
        lambda: repo.add("theirs", "--supersedes", old),
    )
    assert repo.slice() == ["ours", "theirs"]
    assert repo.run("slice", ".").stdout.count("conflicts with") == 2
    ours, theirs = (entry["id"] for entry in repo.json("list"))
    repo.add("settled", "--supersedes", ours, "--supersedes", theirs)
    assert "conflicts" not in repo.run("slice", ".").stdout


def test_conflict_markers_withhold_one_file_and_name_it(repo):
    id = repo.add("base")
    repo.add("sound")
    file = repo.root / repo.entry(id)["file"]

    def edit(word):
        return lambda: file.write_text(file.read_text().replace("base", word))

    assert diverge(repo, edit("ours"), edit("theirs"))
    assert repo.slice() == ["sound"]
    assert file.name in repo.run("slice", ".").stdout
    assert "conflict marker" in repo.run("list").stderr


def test_entries_are_tracked_whatever_the_repository_ignores(repo):
    repo.write(".gitignore", "build/\n*.md\n*.jsonl\n*.toml\n.keep\n*.pem\n")
    repo.add("kept", "--scope", "build/")
    repo.write(".memory/scopes/key.pem", "x")
    repo.commit()
    tracked = repo.git("ls-files", ".memory")
    assert all(part in tracked for part in ("scopes/build/kept-", "config.toml", ".jsonl"))
    assert "key.pem" not in tracked


def test_an_ignored_store_is_reported(repo):
    repo.write(".gitignore", ".*\n")
    assert "!/.memory/" in repo.run("add", "x").stderr


def test_a_branch_switch_shows_at_once_and_blocks_undo(repo):
    repo.add("on main")
    repo.commit()
    repo.git("switch", "-qc", "other")
    repo.add("on other")
    repo.commit()
    repo.git("switch", "-q", "main")
    assert repo.slice() == ["on main"]
    assert "on the branch other" in repo.refused("undo")
    repo.git("switch", "-q", "other")
    repo.run("undo")
    assert repo.slice() == ["on main"]


def test_worktrees_share_the_inbox_but_not_entries_or_undo(repo, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    id = linked.propose("from the worktree")
    linked.add("only there")
    assert repo.slice() == []
    assert "nothing to undo" in repo.refused("undo")
    repo.git("worktree", "remove", "--force", str(linked.root))
    repo.run("approve", id)
    assert repo.slice() == ["from the worktree"]


def test_a_repository_with_no_commit(tmp_path):
    repo = Repo.init(tmp_path / "new")
    id = repo.add("first", "--scope", "src/")
    assert repo.json("history", id)[0]["commits"] == []
    repo.run("undo")
    repo.run("redo")
    assert repo.slice("src/app.py") == ["first"]


def test_a_nested_repository_has_its_own_store(repo):
    inner = Repo.init(repo.root / "vendor/lib")
    repo.add("outer")
    inner.add("inner")
    assert repo.slice("vendor/lib/a.py") == ["inner"]


def test_a_sparse_checkout_is_reported_not_recreated(repo):
    repo.add("hidden")
    repo.commit()
    repo.git("sparse-checkout", "set", "web")
    for command in (("slice", "web"), ("add", "x")):
        assert "git sparse-checkout add .memory" in repo.refused(*command)
    assert not (repo.root / ".memory").exists()


def test_a_newer_format_is_refused(repo):
    repo.write(".memory/config.toml", "format = 2\nbudgets = 'another shape'\n")
    for command in (("slice", "."), ("list",), ("add", "x")):
        assert "upgrade memtui" in repo.refused(*command)


def test_index_version_4(repo):
    repo.write("AGENTS.md", "- Use uv.\n")
    repo.git("update-index", "--index-version", "4")
    assert len(repo.json("import")) == 1


@pytest.mark.parametrize(("choice", "live"), [(0, ["In cents"]), (1, [])])
def test_either_an_archiving_or_a_rescope_can_win(repo, choice, live):
    id = repo.add("In cents", "--scope", BILLING)
    diverge(repo, lambda: repo.run("archive", id), lambda: repo.run("rescope", id, "--to", "web"))
    repo.commit()
    (finding,) = conflicts.in_lineage(repo.catalog())
    labels = [fix.label for fix in finding.fixes]
    assert labels == ["keep it live in web", f"keep it archived in {BILLING}"]
    fixing.apply(repo.store(), finding.fixes[choice])
    assert repo.bodies("list") == live
    assert (len(repo.entry_files()), repo.json("check")) == (1, [])


def test_the_commit_message_follows_entries_and_not_gits_guesses(repo):
    moved, renamed = repo.add("Short"), repo.add("Renamed by hand")
    twins = [repo.add("Mock the network in every test", "--why", why) for why in ("a", "b")]
    repo.commit()
    repo.run("rescope", moved, "--to", "web")
    repo.run("edit", moved, "--why", "A reason that is far longer than the entry. " * 20)
    repo.git("mv", repo.entry(renamed)["file"], ".memory/scopes/web/other.md")
    repo.add("Mock the network in every test", *(f"--supersedes={id}" for id in twins))
    message = committing.pending(repo.store().repository).message
    parts = set(message.removeprefix("Memory: ").split(", "))
    assert parts == {"rescope 2 entries", "archive 2 entries", "add 1 entry"}
