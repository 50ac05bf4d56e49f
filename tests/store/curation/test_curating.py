import re

import pytest

from memtui.store.curation import curate, proposals
from memtui.store.entries.draft import Draft
from memtui.store.errors import Refusal

BILLING = "services/billing"


def test_an_entry_file_holds_no_defaults(repo):
    id = repo.add("Use uv, not pip.", "--type", "fact", "--priority", "normal")
    assert re.fullmatch(r"[a-z][a-z0-9]{7}", id)
    assert re.fullmatch(
        rf'---\nid: {id}\nverified: {{ by: "human:Ada Example", at: "[\dT:-]+Z" }}\n---\n\n'
        r"Use uv, not pip\.\n",
        repo.read(f".memory/scopes/use-uv-not-pip-{id}.md"),
    )


def test_editing_keeps_the_name_comments_and_unknown_keys(repo):
    head = (
        "# Reviewed yearly\nid: abcd1234\nowner:   {team: pay}  # ask first\ntitle: Old # short\n"
    )
    repo.write(".memory/scopes/a.md", f"---\n{head}---\nBody\n")
    repo.run("edit", "abcd", "--title", "New")
    assert repo.read(".memory/scopes/a.md").startswith("---\n" + head.replace("Old", "New"))


def test_a_bare_file_is_a_fact_whose_id_survives_moves(repo):
    repo.write(".memory/scopes/note.md", "Just a note.\n")
    repo.write(".memory/scopes/web/note.md", "Same name.\n")
    id = repo.json("list")[0]["id"]
    repo.run("rescope", id, "--to", "web")
    repo.run("archive", id)
    assert (repo.entry(id)["type"], repo.entry(id)["scope"]) == ("fact", "web")
    assert repo.slice("web") == ["Same name."]


def test_archiving_is_a_pure_move_with_the_reason_in_the_log(repo):
    id = repo.add("old", "--scope", BILLING)
    before = repo.read(repo.entry(id)["file"])
    repo.run("archive", id, "--why", "no longer true")
    assert repo.read(f".memory/scopes/{BILLING}/.archive/old-{id}.md") == before
    assert repo.json("log")[-1].items() >= {"id": id, "by": "human:Ada Example"}.items()
    assert "no longer true" in repo.run("history", id).stdout


def test_a_chain_of_versions(repo):
    one = repo.add("one", "--scope", BILLING, "--type", "decision")
    repo.commit("First")
    two = repo.add("two", "--supersedes", one)
    repo.commit("Second")
    assert (repo.entry(two)["scope"], repo.entry(two)["type"]) == (BILLING, "decision")
    again = repo.run("restore", one).stdout.strip()
    assert (repo.slice(BILLING), repo.entry(again)["supersedes"]) == (["one"], [two])
    chain = repo.json("history", two)
    assert [version["id"] for version in chain] == [again, two, one]
    assert [commit["subject"] for commit in chain[2]["commits"]] == ["Second", "First"]
    repo.run("archive", again)
    assert repo.slice(BILLING) == []


def test_supersession_is_followed_through_the_archive_and_cycles_hide_nothing(repo):
    for name, id, old in (
        ("a", "a", ""),
        (".archive/b", "b", "a"),
        ("x", "x", "y"),
        ("y", "y", "x"),
    ):
        repo.write(f".memory/scopes/{name}.md", f"---\nid: {id}\nsupersedes: [{old}]\n---\n{id}\n")
    assert repo.slice() == ["x", "y"]


@pytest.mark.parametrize(
    ("start", "to", "scope", "match"),
    [
        (["--scope", f"{BILLING}/pricing.py"], ["web"], "web", []),
        (["--scope", BILLING, "--match", "*.sql"], ["web"], "web", ["*.sql"]),
        (["--match", "*.py"], ["web/routes/[id].tsx"], "web/routes", [r"/\[id\].tsx"]),
        ([], [BILLING, "services/search"], "services", ["/billing/", "/search/"]),
        ([], ["services", BILLING], "services", []),
        (["--match", "*.py"], [BILLING, "web"], "", ["/services/billing/**/*.py", "/web/**/*.py"]),
        (["--scope", BILLING, "--scope", "web", "--match", "*.py"], ["."], "", ["*.py"]),
        ([], ["web/.archive/"], "web", ["/.archive/"]),
    ],
)
def test_rescoping_replaces_anchors_and_keeps_globs(repo, start, to, scope, match):
    id = repo.add("x", *start)
    repo.run("rescope", id, *(f"--to={path}" for path in to))
    assert (repo.entry(id)["scope"], repo.entry(id)["match"]) == (scope, match)


def test_a_proposal_is_private_and_undelivered_until_approved(repo):
    id = repo.propose("maybe", "--scope", BILLING)
    assert (repo.slice(BILLING), repo.git("status", "--porcelain")) == ([], "")
    repo.run("approve", id)
    assert repo.slice(BILLING) == ["maybe"]
    assert list((repo.root / ".git/memtui/approved").iterdir())
    assert not re.search("scope:|branch:", repo.read(repo.entry(id)["file"]))


def test_a_rejection_is_remembered_with_its_reason(repo):
    repo.run("reject", repo.propose("no"), "--why", "untrue")
    (rejected,) = repo.json("list", "--status", "rejected")
    assert (rejected["rejected"]["why"], repo.git("status", "--porcelain")) == ("untrue", "")


def test_a_proposal_whose_target_changed_is_not_applied(repo):
    old = repo.add("old")
    proposal, other = repo.propose("new", "--supersedes", old), repo.propose("other")
    repo.run("edit", old, "--text", "edited")
    assert "has changed" in repo.refused("approve", proposal)
    assert proposal in repo.refused("approve", "--all")
    assert (repo.slice(), repo.entry(other)["status"]) == (["edited", "other"], "live")
    repo.run("approve", proposal, "--anyway")
    assert repo.slice() == ["new", "other"]


def test_proposals_to_archive_and_rescope(repo):
    one, two = repo.add("one"), repo.add("two")
    repo.write(".memory/proposals/a.md", f"---\naction: archive\ntarget: {one}\n---\n")
    repo.write(".memory/proposals/b.md", f"---\naction: rescope\ntarget: {two}\nscope: web\n---\n")
    assert {(p["action"], p["target"]) for p in repo.inbox()} == {
        ("archive", one),
        ("rescope", two),
    }
    repo.run("approve", "--all")
    assert (repo.slice(), repo.slice("web")) == ([], ["two"])


@pytest.mark.parametrize("flags", [(), ("--with-quotes",)])
def test_session_quotes_stay_private_unless_included(repo, flags):
    sources = [{"resource": "session:1", "quote": "said in private"}]
    proposals.propose(repo.store(), Draft("x", {"sources": sources}))
    repo.run("approve", "--all", *flags)
    assert ("said in private" in repo.read(repo.json("list")[0]["file"])) == bool(flags)


def test_a_file_that_changed_since_it_was_read_is_not_overwritten(repo):
    id = repo.add("one")
    seen = repo.catalog().find(id)
    repo.run("edit", id, "--text", "theirs")
    with pytest.raises(Refusal, match=r"has changed.* since it was read"):
        curate.edit(repo.store(), seen, Draft("ours"))
    assert repo.slice() == ["theirs"]


def test_undo_refuses_a_changed_file_and_can_skip_it(repo):
    repo.add("first")
    file = repo.entry(repo.add("second"))["file"]
    repo.write(file, "by hand\n")
    assert f"{file} has changed since" in repo.refused("undo")
    repo.run("undo", "--skip")
    repo.run("undo")
    assert repo.slice() == ["by hand"]
    assert len(repo.json("log")) == 1


def test_undo_passes_over_what_agents_did_and_a_new_step_ends_redo(repo):
    repo.add("mine")
    repo.propose("an agent's")
    repo.run("undo")
    assert (repo.slice(), len(repo.inbox())) == ([], 1)
    repo.add("another")
    assert "nothing to redo" in repo.refused("redo")


def test_rotation_order_and_its_limit(repo):
    repo.write(".memory/config.toml", "format = 1\n[budgets]\nfacts = 1\n")
    heads = {
        "stale": "stale_after: 2020-01-01\nverified: {at: 2026-12-01}",
        "low": "priority: low\nverified: {at: 2026-12-01}",
        "oldest": "verified: {at: 2025-01-01}",
        "newer": "type: lesson\nverified: {at: 2026-01-01}",
        "high": "priority: high",
        "high2": "priority: high",
        "rule": "type: rule",
    }
    for name, head in heads.items():
        repo.write(f".memory/scopes/{name}.md", f"---\n{head}\n---\n{name}\n")
    assert [e["body"] for e in repo.json("rotate")] == ["stale", "low", "oldest", "newer"]
    assert len(repo.slice()) == 7
    assert "stays 1 over" in repo.run("rotate", "--apply").stderr
    assert repo.slice() == ["high", "high2", "rule"]
    assert [e["type"] for e in repo.json("log")] == ["fact-archive"] * 4


def test_committing_leaves_other_staged_work_alone(repo):
    repo.write("README.md", "staged\n")
    repo.git("add", "README.md")
    id = repo.add("one")
    git = repo.memory().git
    assert git.pending().message == "Memory: add 1 entry"
    git.commit(git.pending(), "--first")
    repo.run("archive", id)
    assert git.pending().message == "Memory: archive 1 entry"
    git.commit(git.pending(), "Second")
    assert repo.git("status", "--porcelain") == "M  README.md"


def test_a_commit_holds_what_was_shown_and_nothing_written_since(repo):
    file = repo.entry(repo.add("Shown"))["file"]
    git = repo.memory().git
    shown = git.pending()
    repo.write(file, repo.read(file) + "Slipped in\n")
    repo.write(".memory/scopes/unseen.md", "Slipped in\n")
    git.commit(shown, "Memory")
    assert not repo.git("grep", "Slipped", "HEAD", check=False)
    assert sorted(repo.git("status", "--porcelain").splitlines()) == [
        f" M {file}",
        "?? .memory/scopes/unseen.md",
    ]


def test_a_commit_is_refused_if_head_has_moved_since_it_was_shown(repo):
    repo.add("Shown")
    git = repo.memory().git
    shown = git.pending()
    repo.write("README.md", "Theirs\n")
    repo.git("commit", "-qm", "Theirs", "README.md")
    with pytest.raises(Refusal, match="HEAD has moved"):
        git.commit(shown, "Memory")
    assert repo.git("show", "HEAD:README.md") == "Theirs"


def test_links_in_the_store_are_neither_read_nor_written_through(repo, tmp_path):
    (tmp_path / "outside/deep").mkdir(parents=True)
    for name in ("outside/a.md", "outside/deep/b.md"):
        (tmp_path / name).write_text("secret\n")
    repo.add("real")
    (repo.root / ".memory/scopes/web").symlink_to(tmp_path / "outside")
    (repo.root / ".memory/scopes/link.md").symlink_to(tmp_path / "outside/a.md")
    assert repo.slice("web/deep/x.py") == repo.bodies("list") == ["real"]
    assert "symbolic link" in repo.refused("add", "x", "--scope", "web")


def test_an_exported_fork_that_was_settled_comes_back_in_one_approval(repo, tmp_path):
    heads = {".archive/old": "old", ".archive/loser": "loser", "winner": "winner"}
    for name, id in heads.items():
        replaces = "" if id == "old" else "supersedes: [old]\n"
        repo.write(f".memory/scopes/{name}.md", f"---\nid: {id}\n{replaces}---\nThe {id}\n")
    repo.run("export", "--format", "jsonl", "-o", str(tmp_path / "all.jsonl"))
    other = repo.init(tmp_path / "other")
    other.run("import", str(tmp_path / "all.jsonl"))
    other.run("approve", "--all")
    assert (other.inbox(), other.slice()) == ([], ["The winner"])


def test_approving_says_what_was_replaced_and_a_skill_is_found_by_name(repo):
    old = repo.add("Tag it", "--type", "skill", "--title", "Release-Steps")
    assert repo.entry("release-steps")["id"] == old
    new = repo.propose("Tag it, then push", "--supersedes", old)
    assert "replacing “Release-Steps”" in repo.run("approve", new).stderr


def test_new_words_for_a_rule_keep_it_enforced_and_dropping_that_is_said(repo):
    old = repo.add("Generated", "--scope", "web", "--forbid-edit", "--priority", "high")
    repo.run("approve", new := repo.propose("Generated, never edit", "--supersedes", old))
    assert [repo.entry(new)[key] for key in ("forbid", "priority")] == [{"edit": True}, "high"]
    loose = repo.propose("Was generated", "--supersedes", new, "--type", "fact")
    assert "enforces nothing" in repo.inbox()[0]["gate"]["sensitivity"]["reason"]
    assert "what replaces it is not" in repo.run("approve", loose).stderr


def test_an_entry_that_was_broken_by_hand_is_still_found_by_its_id(repo):
    id = repo.add("Use uv")
    repo.write(repo.entry(id)["file"], f"---\nid: {id}\ntitle: a: b\n---\nUse uv\n")
    assert repo.entry(id)["status"] == "withheld"


def test_undoing_the_first_step_takes_the_set_up_files_too(repo):
    repo.add("Be brief.")
    repo.run("undo")
    assert not (repo.root / ".memory").exists()
    repo.run("redo")
    repo.write(".memory/notes.txt", "Mine.")
    repo.run("undo")
    assert (repo.root / ".memory/config.toml").exists()
