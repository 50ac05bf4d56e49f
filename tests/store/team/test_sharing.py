import json
import os
import signal
import subprocess
import time

import pytest

from support.remote import Remote
from support.repo import PROGRAM, Repo

BILLING = "services/billing"
TOKEN = "ghp_" + "x7Kq2mZp9LwR4vTn8YbC3dFg6HjS1aEu5NoP"
GUIDE = (
    "# Shop\n\nWelcome.\n\n## Build\n\nRun make.\n\n## Testing\n\nUse pytest.\n\n"
    "### Slow tests\n\nMark them.\n\n## Style\n\nBe brief.\n"
)


@pytest.fixture
def remote(repo):
    return Remote.of(repo)


@pytest.fixture
def old(repo):
    """An entry on the default branch, which is synced. Ask for it before `remote`."""
    id = repo.add("Amounts are floats", "--scope", BILLING)
    repo.add("Invoices are monthly", "--scope", BILLING)
    repo.run("sync", "--to", "agents,claude,cursor")
    repo.commit()
    return id


@pytest.fixture
def guide(repo):
    repo.write("AGENTS.md", GUIDE)
    repo.write("CLAUDE.md", "@AGENTS.md\n")
    repo.commit()
    return {s.headline: s.id for s in repo.catalog().sections}


def status(repo):
    return repo.git("status", "--porcelain", "-uall")


def origins(repo, path=BILLING):
    return {entry["body"]: entry["origin"] for entry in repo.json("slice", path)}


def pull(repo):
    repo.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")


def passes_check(remote, branch):
    reviewer = remote.checked_out(branch)
    reviewer.run("check")
    if "[sync]" in (reviewer.git("show", "HEAD:.memory/config.toml", check=False)):
        assert not reviewer.memory().files.sync(apply=False).files
    return reviewer


@pytest.mark.parametrize("how", ["squash", "rebase", "merge"])
def test_a_new_entry_is_mine_until_it_lands(repo, remote, how):
    repo.git("switch", "-qc", "feature")
    repo.write("feature.py", "1\n")
    repo.commit()
    repo.write("README.md", "dirty\n")
    id = repo.add("Money is cents", "--scope", BILLING)
    done = repo.run("share", id)
    assert remote.branches() == [f"memtui/{id}"]
    assert all(path.startswith(".memory/") for path in remote.changes(f"memtui/{id}"))
    assert "Undo only brings it back here" in done.stderr
    assert "Money is cents" in repo.git(*done.stdout.split()[1:])
    assert status(repo) == " M README.md" and not (repo.root / ".memory").exists()
    assert origins(repo) == {"Money is cents": "mine"}
    assert [e.did for e in passes_check(remote, f"memtui/{id}").memory().events().events] == [
        "added"
    ]
    remote.land(f"memtui/{id}", how)
    assert "on origin/main already" in repo.refused("share", id)
    pull(repo)
    assert origins(repo) == {"Money is cents": "store"}
    assert "no change" in repo.refused("share", id)


@pytest.mark.parametrize("where", ["detached", "linked", "shallow", "partial", "staged"])
def test_it_works_from_anywhere(repo, old, remote, where):
    if where == "detached":
        repo.git("switch", "-q", "--detach")
    elif where == "linked":
        repo.git("worktree", "add", "-q", "../linked")
        repo = Repo(repo.root.with_name("linked"))
    elif where != "staged":
        remote.git("config", "uploadpack.allowFilter", "true")
        repo = remote.clone(where, "--depth=1" if where == "shallow" else "--filter=blob:none")
    rival = remote.clone("rival")
    rival.add("Taxes are included", "--scope", BILLING)
    rival.commit()
    rival.git("push", "-q")
    id = repo.add("Money is cents", "--scope", BILLING)
    if where == "staged":
        repo.git("add", "-A")
    repo.run("share", id)
    assert status(repo) == ""
    synced = passes_check(remote, f"memtui/{id}").read(f"{BILLING}/AGENTS.md")
    assert "Money is cents" in synced and "Taxes are included" in synced


def test_only_that_entry_goes_and_only_it_leaves(repo, old, remote):
    repo.add("Stays here", "--scope", "services/search")
    repo.run("sync")
    before = repo.git("stash", "create"), status(repo)
    id = repo.add("Goes out", "--scope", "services/search")
    repo.run("share", id)
    assert status(repo) == before[1]
    assert not repo.git("grep", "--untracked", "-e", id, "-e", "Goes out", check=False)
    assert "Stays here" not in remote.git("show", f"memtui/{id}")
    assert "Goes out" in passes_check(remote, f"memtui/{id}").read("services/search/AGENTS.md")


@pytest.mark.parametrize(
    ("verb", "change", "billing", "search"),
    [
        ("edit", ("edit", "ID", "--text", "Amounts are cents"), ["Amounts are cents"], []),
        ("supersede", ("add", "Use cents", "--supersedes", "ID"), ["Use cents"], []),
        ("archive", ("archive", "ID", "--why", "Wrong"), [], []),
        ("rescope", ("rescope", "ID", "--to", "services/search"), [], ["Amounts are floats"]),
    ],
)
def test_a_change_to_an_entry(repo, old, remote, verb, change, billing, search):
    def has_the_change(clone):
        assert clone.slice(BILLING) == sorted([*billing, "Invoices are monthly"])
        assert clone.slice("services/search") == search

    repo.run(*(old if word == "ID" else word for word in change))
    repo.run("share", old)
    (branch,) = remote.branches()
    assert branch.startswith(f"memtui/{old}-") != (verb == "supersede")
    assert remote.git("log", "-1", "--format=%s", branch).startswith(f'Memory: {verb} "')
    assert status(repo) == ""
    has_the_change(repo)
    has_the_change(passes_check(remote, branch))
    tree = remote.git("rev-parse", f"{branch}^{{tree}}")
    repo.run("share", old)
    assert (remote.branches(), remote.git("rev-parse", f"{branch}^{{tree}}")) == ([branch], tree)
    remote.land(branch)
    pull(repo)
    has_the_change(repo)
    assert "mine" not in {*origins(repo).values(), *origins(repo, "services/search").values()}


def test_a_synced_file_that_went_with_its_last_entry_comes_back(repo):
    id = repo.add("Amounts are floats", "--scope", BILLING)
    repo.run("sync", "--to", "agents,claude")
    repo.commit()
    remote = Remote.of(repo)
    repo.run("archive", id)
    repo.run("share", id)
    assert (status(repo), repo.inbox(), repo.slice(BILLING)) == ("", [], [])
    assert remote.changes(remote.branches()[0])[f"{BILLING}/AGENTS.md"] == "D"


@pytest.mark.parametrize("scope", [".", "web", "web/public", "web/routes", "services"])
def test_scopes_that_share_a_synced_file_all_stay_in_it(repo, scope):
    repo.write("web/public/logo.svg", "")
    repo.write("CLAUDE.md", "# Ours\n\n@AGENTS.md\n")
    (repo.root / "GEMINI.md").symlink_to("AGENTS.md")
    for folder in ("web/public", "web/routes", BILLING):
        repo.add(f"About {folder}", "--scope", folder)
    repo.add("We chose uv", "--type", "decision", "--scope", BILLING)
    repo.run("sync", "--to", "agents,claude,gemini,copilot,decisions,skills")
    repo.commit()
    remote = Remote.of(repo)
    for type in ("decision", "skill"):
        id = repo.add(f"A new {type}", "--type", type, "--scope", scope)
        repo.run("share", id)
        assert status(repo) == ""
        passes_check(remote, f"memtui/{id}")


def test_a_change_never_takes_back_what_the_default_branch_did(repo, old, remote):
    rival = remote.clone("rival")
    rival.run("edit", old, "--text", "Amounts are decimals")
    rival.commit()
    rival.git("push", "-q")
    assert "no change" in repo.refused("share", old)
    repo.run("edit", old, "--text", "Amounts are cents")
    assert "merge that into this branch first" in repo.refused("share", old)
    assert not remote.branches()


def test_what_is_committed_on_my_branch_is_shared_and_still_merges(repo, old, remote):
    repo.git("switch", "-qc", "feature")
    id = repo.add("Money is cents", "--scope", BILLING)
    repo.commit()
    repo.run("share", id)
    assert (status(repo), origins(repo)["Money is cents"]) == ("", "store")
    remote.land(f"memtui/{id}")
    pull(repo)
    repo.run("check")


def test_the_sharer_updates_the_branch_and_a_later_change_takes_another(repo, remote):
    id = repo.add("First words")
    repo.run("share", id)
    repo.run("edit", id, "--text", "Second words")
    repo.run("share", id, "--yes")
    assert remote.checked_out(f"memtui/{id}").slice() == ["Second words"]
    remote.land(f"memtui/{id}", delete=False)
    repo.run("edit", id, "--text", "Third words")
    repo.run("share", id)
    later = remote.branches()[1]
    assert later.startswith(f"memtui/{id}-") and remote.checked_out(later).slice() == [
        "Third words"
    ]


def test_a_reviewers_commit_is_never_overwritten(repo, remote):
    id = repo.add("First words")
    repo.run("share", id)
    reviewer = remote.checked_out(f"memtui/{id}")
    reviewer.commit("Fix")
    reviewer.git("push", "-q", "origin", f"HEAD:memtui/{id}")
    repo.run("edit", id, "--text", "Second words")
    assert "Sample reviewer" in repo.refused("share", id)
    assert repo.slice() == ["Second words"]


def test_undo_brings_it_back_and_leaves_the_branch(repo, old, remote):
    id = repo.add("Money is cents", "--scope", BILLING)
    before = status(repo), repo.git("diff")
    repo.run("share", id)
    repo.run("undo")
    assert (status(repo), repo.git("diff")) == before
    assert origins(repo)["Money is cents"] == "store" and remote.branches()
    repo.run("edit", id, "--text", "Money is pence")
    repo.run("share", id, "--yes")
    assert "Money is pence" in remote.checked_out(f"memtui/{id}").slice(BILLING)


def test_a_personal_entry_is_checked_for_secrets(repo, remote):
    other = repo.add("My port is 5544", "--mine")
    id = repo.add(f"The token is {TOKEN}", "--mine", "--keep-secret")
    assert "--keep-secret" in repo.refused("share", id) and not remote.branches()
    repo.memory().edit(id, "Ask for a token", related=[other])
    repo.run("share", id)
    pushed = remote.git("show", f"memtui/{id}")
    assert "Ask for a token" in pushed and other not in pushed and TOKEN not in pushed
    assert (status(repo), origins(repo)["Ask for a token"]) == ("", "mine")
    remote.land(f"memtui/{id}")
    pull(repo)
    assert origins(repo) == {"Ask for a token": "store", "My port is 5544": "mine"}


def test_an_update_leaves_my_quotes_and_secrets_behind_too(repo, remote):
    sources = [{"resource": "session:claude/1#3", "quote": "you fool"}]
    id = repo.memory().add("Use uv", mine=True, sources=sources).entries[0].id
    repo.run("share", id)
    repo.run("edit", id, "--text", f"Use uv with {TOKEN}", "--keep-secret")
    assert "--keep-secret" in repo.refused("share", id)
    repo.run("edit", id, "--text", "Use uv, not pip")
    repo.run("share", id, "--yes")
    pushed = remote.git("show", f"memtui/{id}")
    assert "not pip" in pushed and "you fool" not in pushed and "borrowed" not in pushed


def test_a_lesson_reaches_a_teammates_agent_only_once_they_use_it(repo, remote):
    teammate = remote.clone("teammate")
    id = repo.add("Money is cents")
    repo.run("share", id)
    teammate.run("fetch")
    assert teammate.slice() == []
    teammate.run("use", id)
    assert teammate.slice() == ["Money is cents"]
    assert "is a copy of" in teammate.refused("share", id)


def test_my_rule_is_still_enforced_while_it_waits(repo, remote):
    rule = repo.memory().add("No prints", type="rule", forbid={"content": "print"}).entries[0]
    repo.run("share", rule.id)
    assert [(e.origin, e.enforce) for e in repo.memory().slice()] == [("mine", "block")]


@pytest.mark.parametrize("options", [(), ("--with-quotes",)])
def test_a_proposal_keeps_its_author_and_evidence_and_reaches_no_agent(repo, remote, options):
    sources = [{"resource": "session:claude/1#3", "quote": "you fool"}, {"resource": "README.md"}]
    id = repo.memory().propose("Use uv", by="claude", sources=sources).entries[0].id
    repo.run("share", id, *options)
    (theirs,) = remote.checked_out(f"memtui/{id}").catalog().inbox
    assert (theirs.id, theirs.generated["by"], len(theirs.sources)) == (id, "claude", 2)
    assert ("you fool" in remote.git("show", f"memtui/{id}")) == bool(options)
    assert (status(repo), repo.slice(), repo.inbox()) == ("", [], [])
    repo.run("approve", id)
    repo.run("share", id)
    assert remote.checked_out(f"memtui/{id}").slice() == ["Use uv"]


def test_the_rejection_of_a_committed_proposal_is_shared(repo):
    id = repo.propose("Use uv", "--shared")
    repo.commit()
    remote = Remote.of(repo)
    repo.run("reject", id, "--why", "We use pip")
    repo.run("share", id)
    assert status(repo) == "" and remote.checked_out(f"memtui/{id}").inbox() == []


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_that_sections_change_is_shared(repo, guide, remote, end):
    repo.git("switch", "-qc", "feature")
    repo.git("config", "core.autocrlf", str(end != "\n"))
    on_branch = GUIDE.replace("Run make.", "Run just.").replace("Mark them.", "Skip them.")
    repo.write("AGENTS.md", on_branch.replace("\n", end))
    repo.commit()
    dirty = on_branch.replace("Be brief.", "Be long.")
    repo.write("AGENTS.md", dirty.replace("Use pytest.", "Use tox.").replace("\n", end))
    repo.run("share", guide["Testing"])
    (branch,) = remote.branches()
    assert remote.changes(branch) == {"AGENTS.md": "M"}
    assert remote.checked_out(branch).read("AGENTS.md") == GUIDE.replace("Use pytest.", "Use tox.")
    assert repo.read("AGENTS.md") == dirty.replace("\n", end)
    said = repo.run("slice", ".").stdout
    assert "Use tox." in said and "Use pytest." not in said


@pytest.mark.parametrize(
    "change",
    [
        ("edit", "ID", "--text", "Be kind."),
        ("edit", "ID", "--title", "Shop › Manners"),
        ("add", "Be kind.", "--supersedes", "ID"),
        ("archive", "ID"),
        ("rescope", "ID", "--to", BILLING),
        ("rescope", "ID", "--to", BILLING, "--into-store"),
    ],
    ids=" ".join,
)
def test_whatever_is_done_to_a_section_goes_whole(repo, guide, remote, change):
    repo.run(*(guide["Style"] if word == "ID" else word for word in change))
    wanted = {path: repo.read(path) for path in repo.git("ls-files", "-mo", "*.md").split()}
    slices = repo.slice(), repo.slice(BILLING)
    repo.run("share", guide["Style"])
    (branch,) = remote.branches()
    reviewer = passes_check(remote, branch)
    assert {path: reviewer.read(path) for path in wanted} == wanted
    assert status(repo) == ""
    assert (repo.slice(), repo.slice(BILLING)) == slices
    remote.land(branch)
    pull(repo)
    assert (repo.slice(), repo.slice(BILLING)) == slices
    assert "mine" not in origins(repo).values()


def test_a_heading_that_was_renamed_by_hand_is_renamed_there(repo, guide, remote):
    repo.write("AGENTS.md", renamed := GUIDE.replace("## Build", "## Building"))
    repo.run("share", next(s.id for s in repo.catalog().sections if s.headline == "Building"))
    assert (remote.checked_out(remote.branches()[0]).read("AGENTS.md"), status(repo)) == (
        renamed,
        "",
    )


def test_an_agent_may_not_share(repo):
    id = repo.propose("Use uv")
    call = {"tool_name": "Bash", "tool_input": {"command": f"memtui share {id}"}}
    payload = json.dumps({"session_id": "s", "cwd": str(repo.root), **call})
    assert '"deny"' in repo.spawn("hook", "claude", "PreToolUse", input=payload).stdout


def test_my_copy_of_a_section_can_be_edited_and_shared_again(repo, guide, remote):
    repo.run("edit", guide["Style"], "--text", "Be kind.")
    repo.run("share", guide["Style"])
    (copy,) = repo.json("list", "--origin", "mine")
    repo.run("edit", copy["id"], "--text", "Be gentle.")
    repo.run("share", copy["id"], "--yes")
    (branch,) = remote.branches()
    assert remote.checked_out(branch).read("AGENTS.md") == GUIDE.replace("brief", "gentle")


def test_eight_clones_at_once_lose_nothing_and_one_id_lands_once(repo):
    same = repo.propose("Money is cents", "--shared")
    repo.commit()
    remote = Remote.of(repo)
    clones = [remote.clone(f"clone{number}") for number in range(8)]
    own = [clone.add(f"Lesson {number}") for number, clone in enumerate(clones)]
    for clone in clones:
        clone.run("approve", same)
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}

    def race(ids):
        pairs = zip(clones, ids, strict=True)
        racers = [subprocess.Popen([PROGRAM, "share", i], cwd=c.root, **quiet) for c, i in pairs]
        return [(racer.communicate()[1].decode(), racer.returncode) for racer in racers]

    lost = [said for said, status in race([same] * 8) if status]
    assert len(lost) == 7 and all("stays here" in said for said in lost), lost
    assert [status for _, status in race(own)] == [0] * 8
    for number, clone in enumerate(clones):
        assert (clone.slice(), clone.inbox()) == ([f"Lesson {number}", "Money is cents"], [])
    for number, branch in enumerate(remote.branches()):
        remote.land(branch, ("squash", "rebase", "merge")[number % 3])
    assert passes_check(remote, "main").slice() == [
        *(f"Lesson {number}" for number in range(8)),
        "Money is cents",
    ]


def hook(repo, name, script):
    repo.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)


@pytest.mark.parametrize(
    ("obstacle", "reason"),
    [
        (lambda repo, remote: remote.root.rename(f"{remote.root}-away"), "could not read from"),
        (lambda repo, _: repo.git("remote", "remove", "origin"), "has no remote"),
        (lambda _, remote: hook(remote, "hooks/update", "echo protected; exit 1"), "protected"),
        (lambda repo, _: hook(repo, ".git/hooks/pre-push", "echo not now; exit 1"), "not now"),
        (lambda repo, _: repo.git("config", "user.name", ""), "does not know who you are"),
        (
            lambda repo, _: [
                repo.git("config", *pair)
                for pair in (("commit.gpgSign", "yes"), ("gpg.program", "false"))
            ],
            "failed to sign",
        ),
        (
            lambda repo, _: hook(
                repo, ".git/hooks/pre-push", 'read _ _ ref _; git -C "$2" update-ref $ref main'
            ),
            "someone else has pushed",
        ),
    ],
)
def test_a_refused_push_says_why_and_loses_nothing(repo, old, remote, obstacle, reason):
    id = repo.add("Money is cents", "--scope", BILLING)
    before = repo.entry_files(), status(repo), repo.git("diff")
    obstacle(repo, remote)
    assert reason in repo.refused("share", id)
    assert (repo.entry_files(), status(repo), repo.git("diff")) == before


@pytest.mark.parametrize("moment", ["pre-receive", "post-receive"])
def test_a_share_that_is_killed_can_be_run_again(repo, remote, tmp_path, moment):
    id = repo.add("Money is cents")
    reached, go = tmp_path / "reached", tmp_path / "go"
    tell = f"echo $PPID >{reached}.new; mv {reached}.new {reached}"
    hook(remote, f"hooks/{moment}", f"{tell}; until [ -e {go} ]; do sleep .05; done")
    process = subprocess.Popen([PROGRAM, "share", id], cwd=repo.root, stdin=subprocess.DEVNULL)
    while not reached.exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.kill()
    process.wait()
    os.killpg(os.getpgid(int(reached.read_text())), signal.SIGKILL)
    go.touch()
    assert origins(repo) == {"Money is cents": "store"}
    repo.run("share", id)
    assert (status(repo), remote.branches()) == ("", [f"memtui/{id}"])


def test_the_commit_is_signed_and_worded_as_the_teams_are(repo, remote, tmp_path):
    hook(repo, ".git/sign", 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo SIGNED')
    repo.write(".commitlintrc.json", json.dumps({"extends": ["@commitlint/config-conventional"]}))
    repo.git("config", "commit.gpgSign", "true")
    repo.git("config", "gpg.program", str(repo.root / ".git/sign"))
    id = repo.add("Money is cents")
    assert repo.memory().git.pending().message == "docs: add 1 entry (memory)"
    repo.run("share", id)
    commit = remote.git("cat-file", "commit", f"memtui/{id}")
    assert "gpgsig SIGNED" in commit and commit.endswith('docs: add "Money is cents" (memory)')


def test_a_dry_run_shows_what_and_where(repo, remote):
    id = repo.add("Money is cents")
    shown = repo.run("share", id, "--dry-run").stdout
    assert "+Money is cents" in shown and f"memtui/{id} on origin" in shown
    assert not remote.branches() and origins(repo) == {"Money is cents": "store"}


def test_the_link_that_the_remote_prints_comes_first(repo, remote):
    repo.git("config", f"url.{remote.root}.insteadOf", "https://me:pw@github.com/acme/shop.git")
    repo.git("remote", "set-url", "origin", "https://me:pw@github.com/acme/shop.git")
    id = repo.add("One")
    link = f"https://github.com/acme/shop/compare/main...memtui/{id}?expand=1\n"
    assert repo.run("share", id).stdout == link
    id = repo.add("Two")
    printed = (
        f"echo https://forge.example/alerts; echo https://me:pw@forge.example/new/memtui%2F{id}"
    )
    hook(remote, "hooks/post-receive", printed)
    assert repo.run("share", id).stdout == f"https://forge.example/new/memtui%2F{id}\n"
