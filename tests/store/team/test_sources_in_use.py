"""A source as its upstream changes, and beside sync, sharing and the team's branches."""

import pytest

from memtui.store.errors import Refusal
from memtui.store.formats import host_text, managed_block
from memtui.store.formats.block_items import Item
from memtui.store.text import links
from support.repo import Repo
from support.sources import CENTS, NO_PRINT, VAT, copied, organisation, put
from support.team import Team

GUIDE = "# Org\n\n## Commits\n\nSign off.\n\n## Tests\n\nRun make test.\n"


@pytest.fixture
def org(repo):
    org = organisation(repo)
    org.write("AGENTS.md", GUIDE)
    org.commit()
    repo.run("source", "add", "org", "../conventions")
    repo.commit()
    return org


def updated(repo, org, guide):
    org.write("AGENTS.md", guide)
    org.commit()
    return repo.run("source", "update").stdout


@pytest.mark.parametrize("scope", [".", "services/billing", "web"])
def test_a_share_keeps_the_source_in_the_synced_files(repo, org, scope):
    repo.run("sync", "--to", "agents", "--to", "cursor")
    team = Team(repo)
    repo.run("share", id := repo.add("Ours.", "--scope", scope), "-y")
    team.land(f"memtui/{id}")
    team.pull()
    assert "(from org) Money" in repo.read("AGENTS.md")
    assert "(from org) VAT" in repo.read("services/billing/AGENTS.md")
    repo.run("sync", "--check")


@pytest.mark.parametrize(
    ("text", "here"),
    [
        ("See @README.md.", "See `@source:org/web/README.md`."),
        ("**@package.json** and @~/.env", "**`@package.json`** and `@~/.env`"),
        ("[a](../x.md#y) ![b](/i.png)", "[a](source:org/x.md#y) ![b](source:org/i.png)"),
        *((same, same) for same in ("a@b.md `@c.md`", "[a](https://x/@y) [b](#c)", "```\n@a\n```")),
    ],
)
def test_foreign_text_leads_to_no_local_file(text, here):
    assert links.foreign(text, "web", "source:org/") == here


def test_no_part_of_an_entry_includes_a_local_file(repo, org):
    put(org, CENTS, "Read @README.md", keys="title: See @README.md\nwhy: As @README.md says\n")
    updated(repo, org, GUIDE + "\nFollow @README.md and [this](docs/a.md).\n")
    repo.run("sync", "--to", "claude")
    text = repo.read("CLAUDE.md")
    assert "[this](source:org/docs/a.md)" in text
    assert host_text.includes("CLAUDE.md", text) == []


def test_an_override_follows_a_section_by_its_text_or_its_heading(repo, org):
    (id,) = [e["id"] for e in repo.json("list", "--origin", "org") if e["body"] == "Sign off."]
    repo.add("Never.", "--supersedes", id, "--why", "A bot does.")
    assert "overridden" in repo.run("show", id).stdout
    renamed = GUIDE.replace("Commits", "Messages") + "\n## Commits\n\nKeep them small.\n"
    for guide in (renamed, renamed.replace("Sign off.", "Sign off twice.")):
        assert "still holds" in updated(repo, org, guide)
        assert "Keep them small." in repo.slice()
        assert not any("Sign off" in body for body in repo.slice())
    said = updated(repo, org, renamed.replace("Messages", "Signing"))
    assert "New text applies beside the override: “Signing”" in said


def test_what_cannot_be_read_upstream_keeps_its_pinned_copy(repo, org):
    before = repo.slice()
    put(org, NO_PRINT, "Log.", keys="<<<<<<< HEAD\n")
    put(org, VAT, "x " * 600_000, "services/billing")
    org.git("rm", "-q", f".memory/scopes/{CENTS}.md")
    org.commit()
    said = repo.run("source", "update").stdout
    assert ": 1 retired" in said and said.count("The pinned copy") == 2
    (org.root / "AGENTS.md").write_bytes(b"# Org\n\xff\xfe\x00")
    org.commit()
    assert "no entry changes" in repo.run("source", "update").stdout
    assert repo.slice() == [body for body in before if "cents" not in body]
    assert repo.entry(NO_PRINT)["forbid"] and repo.json("check") == []


def test_a_hand_edit_can_be_approved_and_a_deleted_line_comes_back(repo, org):
    repo.run("sync", "--to", "agents")
    text = repo.read("AGENTS.md")
    repo.write("AGENTS.md", text.replace("- (from org) Log, never print.\n", ""))
    done = repo.run("sync")
    assert "supersede it and say why" in done.stdout + done.stderr
    assert repo.read("AGENTS.md") == text and repo.inbox() == []
    repo.write("AGENTS.md", text.replace("integer cents", "integer mills"))
    repo.run("sync")
    repo.run("approve", "--all")
    assert "Money is integer mills." in repo.slice() and "cents" not in repo.read("AGENTS.md")


def test_a_folders_override_says_in_its_file_what_it_replaces(repo, org):
    repo.add("Decimals.", "--supersedes", CENTS, "--scope", "web", "--why", "Fuel.")
    repo.run("sync", "--to", "agents")
    assert "replaces “Money is integer cents” from org" in repo.read("web/AGENTS.md")
    repo.run("sync", "--check")


@pytest.mark.parametrize("scope", [".", "web"])
def test_a_shared_override_goes_on_shadowing_the_source(repo, org, scope):
    repo.run("sync", "--to", "agents")
    team = Team(repo)
    why = ("--supersedes", NO_PRINT, "--type", "fact", "--why", "CLI", "--scope", scope)
    id = repo.add("Print.", *why)
    before = [sorted(repo.slice(path)) for path in (".", "web")]
    done = repo.run("share", id, "-y")
    assert "still enforced" in done.stdout + done.stderr
    assert [sorted(repo.slice(path)) for path in (".", "web")] == before
    assert repo.git("status", "--porcelain") == ""
    team.land(f"memtui/{id}")
    team.pull()
    assert [sorted(repo.slice(path)) for path in (".", "web")] == before
    repo.run("sync", "--check")


def test_an_override_is_not_shared_ahead_of_its_source(repo):
    Team(repo)
    organisation(repo)
    repo.run("source", "add", "org", "../conventions")
    id = repo.add("Decimals.", "--supersedes", CENTS, "--why", "Fuel.")
    assert "origin/main lacks" in repo.refused("share", id, "-y")


@pytest.mark.parametrize("has_remote", [True, False])
def test_a_proposal_on_a_branch_is_settled_by_its_id(repo, has_remote):
    def work(clone):
        return [clone.propose(text, "--shared") for text in ("Yes.", "No.")], clone.add("A fact.")

    repo.commit()
    if has_remote:
        (yes, no), fact = Team(repo).push("memtui/x", work)
        repo.run("fetch")
    else:
        repo.git("switch", "-qc", "memtui/x")
        (yes, no), fact = work(repo)
        repo.commit()
        repo.git("switch", "-q", "main")
    assert len(repo.json("list", "--status", "shared")) == 3
    assert f"memtui use {fact}" in repo.refused("approve", fact)
    repo.run("use", yes)
    repo.run("approve", yes)
    repo.run("reject", no)
    assert repo.bodies("list") == repo.slice() == ["Yes."] and repo.inbox() == []
    assert repo.bodies("list", "--status", "shared") == ["A fact."]
    if has_remote:
        repo.run("share", yes, "-y")


def test_mistakes_and_repairs_are_named(repo, org):
    assert "this repository" in repo.refused("source", "add", "self", ".")
    assert "whole hash" in repo.refused("source", "update", "--ref", "abc1234")
    Repo.init(repo.root.parent / "empty")
    assert "has no commit" in repo.refused("source", "add", "empty", "../empty")
    copied(repo, CENTS).unlink()
    assert "1 entry withheld or missing" in repo.run("source", "list").stdout
    assert "no entry changes" in repo.run("source", "update").stdout
    assert repo.git("status", "--porcelain", ".memory/sources") == ""
    repo.git("worktree", "add", "-q", str(linked := repo.root.parent / "deep/linked"))
    assert "up to date" in Repo(linked).run("source", "update").stdout
    repo.run("source", "remove", "org", "-y")


@pytest.mark.parametrize("roles", ["obstooso", "bootbsoo"])
def test_a_conflict_with_a_block_that_lost_entries_is_no_hand_edit(repo, roles):
    """Each item is in both blocks, only ours, only theirs, or was stripped from theirs."""
    items = [Item.of("", f"- Text {n}.").signed(f"id{n:06}", f"{n:06}") for n in range(8)]
    for name, has in (("ours", "bso"), ("base", "bs"), ("theirs", "bt")):
        own = [item for item, role in zip(items, roles, strict=True) if role in has]
        repo.write(name, managed_block.write("", own))
    merged = repo.git("merge-file", "-p", "ours", "base", "theirs", check=False) + "\n"
    current = {item.token for item in items}
    assert managed_block.is_conflicted(merged)
    assert managed_block.read(merged, current=current) == []
    with pytest.raises(Refusal, match="hand edit"):
        managed_block.read(merged.replace("Text", "My text"), current=current)
