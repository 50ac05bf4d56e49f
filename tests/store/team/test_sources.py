"""Another repository's entries: copied, pinned, reviewed, verified and overridden."""

import shutil
import tomllib
from random import Random
from string import ascii_letters, digits

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtui.store.api import Memory
from memtui.store.errors import Refusal
from memtui.store.storage import pins
from memtui.store.team.sources import copying, fetching
from support.repo import Repo
from support.sources import CENTS, FAR, NO_PRINT, VAT, copied, organisation, put

PIN = ".memory/sources/org/pin.toml"
AT_ROOT = ["Log, never print.", "Money is integer cents."]


@pytest.fixture
def org(repo):
    org = organisation(repo)
    repo.run("source", "add", "org", "../conventions")
    repo.commit("Add org")
    return org


def errors(repo, *arguments):
    found = repo.json("check", *arguments, status=1)
    return [finding["message"] for finding in found if finding["level"] == "error"]


def test_entries_reach_every_reader_under_the_sources_name(repo, org):
    assert repo.slice("services/billing") == [*AT_ROOT, "VAT is rounded per line."]
    assert "- (from org) Money is integer cents." in repo.run("slice", ".").stdout
    assert [(e["id"], e["origin"]) for e in repo.json("search", "cents")] == [(CENTS, "org")]
    assert "[org] Money" in repo.run("search", "cents").stdout
    assert "the source org" in repo.run("show", CENTS).stdout
    assert "Add org" in repo.run("history", CENTS).stdout
    assert repo.json("list") == []
    assert len(repo.json("list", "--origin", "org")) == 4
    assert "integer cents" in repo.run("export", "--origin", "org").stdout
    assert "integer cents" not in repo.run("export").stdout
    head = org.git("rev-parse", "HEAD")
    assert [(s["url"], s["commit"]) for s in repo.json("source", "list")] == [
        ("../conventions", head)
    ]
    assert head[:7] in repo.run("source").stdout
    shutil.rmtree(org.root)
    assert repo.json("check") == []


def test_only_what_is_approved_and_committed_is_copied(repo):
    org = organisation(repo)
    org.write("AGENTS.md", "# Ours\n\n## Zebra\nFirst things.\n\n## Apple\nSecond things.\n")
    org.propose("A shared hunch.", "--shared")
    org.add("A private note.", "--mine")
    org.run("log", "A logged remark.")
    org.run("archive", VAT)
    put(org, "cited001", "Cited.", keys="sources: [{resource: 'session:1', quote: A quote}]\n")
    org.commit()
    put(org, "unsaved1", "Never committed.")
    repo.write("AGENTS.md", "# Ours\n\n## Zebra\nOur own zebra.\n")
    repo.commit()
    repo.run("source", "add", "org", str(org.root))
    stored = repo.everything_stored()
    for words in ("hunch", "private note", "logged remark", "per line", "Never comm", "A quote"):
        assert words not in stored
    text = repo.run("slice", ".").stdout
    assert "Our own zebra." in text
    assert text.index("First things.") < text.index("Second things.")


def test_a_folder_that_is_lacking_here_keeps_its_entries_waiting(repo):
    organisation(repo)
    repo.run("sync", "--to", "agents")
    assert "1 entry for folders" in repo.run("source", "add", "org", "../conventions").stdout
    repo.run("sync")
    assert repo.json("check") == []
    assert not (repo.root / "helm").exists()
    assert "Charts" not in repo.run("slice", ".").stdout + repo.read("AGENTS.md")
    assert "Charts pin their images." in repo.slice("helm/values.yaml")


def test_an_update_is_a_diff_and_one_step(repo, org):
    put(org, CENTS, "Money is integer mills.")
    put(org, "utc00001", "Times are UTC.")
    org.run("archive", VAT)
    org.commit()
    shown = repo.run("source", "update", "--dry-run").stdout
    for words in ("1 added, 1 edited, 1 retired", "+Times are UTC.", "-VAT is rounded per line."):
        assert words in shown
    assert "-Money is integer cents.\n+Money is integer mills." in shown
    assert repo.git("status", "--porcelain") == ""
    assert repo.run("source", "update", "org").stdout == shown
    assert repo.slice("services/billing") == [
        AT_ROOT[0],
        "Money is integer mills.",
        "Times are UTC.",
    ]
    repo.run("undo")
    assert repo.git("status", "--porcelain") == ""
    repo.run("redo")
    repo.commit("Update org")
    summary = repo.run("check", "--diff", "HEAD~..HEAD").stdout
    assert "of ../conventions`: 1 added, 1 edited, 1 retired" in summary
    assert f"loses fact {VAT} (from org)" in summary
    assert repo.bodies("slice", ".", "--at", "HEAD~") == AT_ROOT
    assert {"Add org", "Update org"} <= {c.subject for c in repo.memory().history(CENTS).commits}
    assert "up to date" in repo.run("source", "update").stdout
    assert repo.git("status", "--porcelain") == ""


def test_what_was_reviewed_is_what_is_written(repo, org):
    put(org, CENTS, "Reviewed.")
    org.commit()
    memory = repo.memory()
    reviewed = memory.sources.preview()
    put(org, CENTS, "Slipped in afterwards.")
    org.commit()
    memory.sources.apply(reviewed)
    assert "Reviewed." in repo.slice()
    with pytest.raises(Refusal, match="has changed since it was fetched"):
        memory.sources.apply(reviewed)


def test_it_follows_a_branch_a_tag_or_a_commit(repo, org):
    first = org.git("rev-parse", "HEAD")
    org.git("tag", "-am", "One", "v1")
    org.git("switch", "-qc", "next")
    put(org, CENTS, "Next.")
    org.commit()
    org.git("switch", "-q", "main")
    for ref, has_next in (("next", True), ("v1", False), (first, False), ("next", True)):
        repo.run("source", "update", "org", "--ref", ref)
        repo.run("source", "update")
        assert ("Next." in repo.slice()) == has_next
    assert "nothing was changed" in repo.refused("source", "update", "--ref", "nowhere")


def test_removing_leaves_nothing_and_can_be_undone(repo, org):
    assert repo.json("search", "cents")
    repo.run("source", "remove", "org")
    assert not (repo.root / ".memory/sources").exists()
    assert repo.slice() == repo.json("search", "cents") == []
    repo.run("undo")
    assert repo.slice() == AT_ROOT
    assert repo.git("status", "--porcelain") == ""


def test_an_open_memory_sees_a_source_come_and_go(repo):
    organisation(repo)
    memory = Memory.open(repo.root, stays_open=True, mine=False)
    assert memory.search("cents") == []
    repo.run("source", "add", "org", "../conventions")
    assert [e.id for e in memory.search("cents")] == [CENTS]
    assert len(memory.slice()) == 2
    repo.run("undo")
    assert memory.search("cents") == memory.slice() == memory.sources.all() == []


@pytest.mark.parametrize(
    "command",
    [
        ("edit", "--text", "No."),
        ("archive",),
        ("confirm",),
        ("withdraw",),
        ("rescope", "--to", "web"),
    ],
)
def test_they_are_read_only(repo, org, command):
    assert "only read here" in repo.refused(command[0], CENTS, *command[1:])
    assert repo.git("status", "--porcelain") == ""


def test_an_override_needs_a_reason_and_lasts_while_it_is_live(repo, org):
    assert "needs a reason" in repo.refused("add", "Decimals.", "--supersedes", CENTS)
    assert "cannot replace" in repo.refused(
        "add", "X.", "--supersedes", CENTS, "--mine", "--why", "Y"
    )
    ours = repo.add("Decimals.", "--supersedes", CENTS, "--why", "We trade fuel.")
    assert repo.slice() == ["Decimals.", AT_ROOT[0]]
    assert repo.bodies("search", "integer cents") == ["Decimals."]
    assert repo.git("status", "--porcelain", ".memory/sources") == ""
    newer = repo.add("Decimals, to four places.", "--supersedes", ours)
    assert repo.slice() == ["Decimals, to four places.", AT_ROOT[0]]
    assert repo.json("check") == []
    repo.run("archive", newer)
    assert repo.slice() == AT_ROOT
    assert repo.bodies("search", "integer cents") == [AT_ROOT[1]]


def test_an_override_without_a_reason_is_void(repo, org):
    assert "needs a reason" in repo.refused("propose", "Decimals.", "--supersedes", CENTS)
    repo.write(".memory/proposals/byhand02.md", f"---\nsupersedes: [{CENTS}]\n---\nDecimals.\n")
    assert "needs a reason" in repo.spawn("approve", "--all").stderr
    put(repo, "byhand01", "By hand.", keys=f"supersedes: [{NO_PRINT}]\n")
    assert repo.slice() == ["By hand.", *AT_ROOT]
    assert "needs a reason" in errors(repo)[0]


def test_an_override_in_a_folder_holds_only_there(repo, org):
    why = ("--supersedes", NO_PRINT, "--type", "fact", "--why", "Its output is its product.")
    assert "whole folder" in repo.refused("add", "No.", "--scope", "README.md", *why)
    repo.add("Print freely.", "--scope", "web", *why)
    repo.add("Print queries.", "--scope", "services/search", *why)
    repo.commit()
    assert repo.slice("web") == [AT_ROOT[1], "Print freely."]
    assert repo.slice() == AT_ROOT
    assert AT_ROOT[0] in repo.bodies("search", "never print")
    repo.write("web/a.py", "print(1)\n")
    repo.write("b.py", "print(1)\n")
    repo.git("add", "-A")
    found = repo.json("check", "--staged", status=1)
    assert [f["file"] for f in found if f["level"] == "error"] == ["b.py"]


def test_an_update_says_what_changes_under_an_override(repo, org):
    ours = [
        repo.add(f"Not {id}.", "--supersedes", id, "--why", "Ours.") for id in (CENTS, VAT, FAR)
    ]
    repo.commit()
    put(org, CENTS, "Mills.")
    org.run("archive", VAT)
    new = org.add("Charts pin digests.", "--supersedes", FAR)
    org.commit()
    shown = repo.run("source", "update").stdout
    assert f"({CENTS}), which {ours[0]} overrides. The override still holds" in shown
    assert f"({VAT}), which {ours[1]} overrides. The override may no longer" in shown
    assert f"({FAR}), which {ours[2]} overrides. {new} now applies" in shown
    assert "Mills." not in repo.slice()
    assert f"edits {CENTS}, which {ours[0]} overrides" in repo.run("check", "--diff", "HEAD").stdout


def test_ids_that_collide_do_no_harm(repo, org):
    put(repo, NO_PRINT, "Ours came later.")
    assert repo.slice() == [*AT_ROOT, "Ours came later."]
    assert [f["kind"] for f in repo.json("check")] == ["shared id"]
    put(repo, "ours0001", "Ours stays.", "web")
    put(org, "ours0001", "Theirs too.")
    put(org, "hostile1", "Takes over.", keys=f"supersedes: [{NO_PRINT}x, ours0002]\n")
    put(repo, "ours0002", "Deploys are on Mondays.")
    org.commit()
    repo.run("source", "update")
    repo.run("source", "add", "twin", "../conventions")
    assert repo.json("check") == []
    found = repo.json("slice", "web")
    assert len({entry["id"] for entry in found}) == len(found) == 3 + 4 + 4
    assert repo.entry("ours0001")["body"] == "Ours stays."
    assert repo.entry("org-ours0001")["body"] == "Theirs too."


def test_a_section_keeps_its_id_when_a_source_has_it_too(repo, org):
    repo.write("AGENTS.md", "# Tests\nRun them.\n")
    repo.commit()
    (section,) = repo.json("list", "--origin", "files")
    repo.git("rm", "-q", "AGENTS.md")
    put(org, section["id"], "Theirs.")
    org.commit()
    repo.run("source", "update")
    repo.git("checkout", "HEAD", "AGENTS.md")
    assert {"Run them.", "Theirs."} < set(repo.slice())
    assert repo.memory().pinned().get(section["id"]).body == "Run them."
    assert "Theirs." in repo.run("export", "--origin", "all").stdout


def test_changes_by_hand_are_withheld_found_offline_and_mended_by_an_update(repo, org):
    edited = copied(repo, CENTS)
    edited.write_text(edited.read_text().replace("integer cents", "smuggled"))
    copied(repo, VAT).unlink()
    repo.write(".memory/sources/org/web/new.md", "Also smuggled.")
    assert repo.slice("web") == [AT_ROOT[0]]
    assert repo.json("search", "smuggled") == []
    assert "smuggled" not in repo.run("export", "--origin", "all", "--format", "jsonl").stdout
    said = "\n".join(errors(repo))
    assert [said.count(w) for w in ("differs from", "is missing", "no such entry")] == [1, 1, 1]
    repo.commit()
    assert repo.bodies("slice", "web", "--at", "HEAD") == [AT_ROOT[0]]
    assert "by hand to 3 files" in repo.run("source", "update").stdout
    assert repo.json("check") == []
    assert repo.slice("web") == AT_ROOT
    assert len(errors(repo, "--diff", "HEAD~..HEAD")) == 2


@pytest.mark.parametrize("name", ["x.md", "mine/x.md", "Org/x.md", "unpinned/x.md"])
def test_a_stray_file_is_never_an_entry(repo, org, name):
    repo.write(f".memory/sources/{name}", "Smuggled.")
    assert repo.slice() == AT_ROOT
    assert "Smuggled." not in repo.bodies("list", "--origin", "all")
    assert len(errors(repo)) == 1


def test_a_crlf_checkout_is_no_change(repo, org):
    for path in (repo.root / ".memory/sources").rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert repo.slice() == AT_ROOT
    assert repo.json("check") == []
    assert "up to date" in repo.run("source", "update").stdout


def test_a_broken_pin_withholds_its_entries_until_it_is_mended(repo, org):
    good = repo.read(PIN)
    repo.write(PIN, "<<<<<<< ours\n" + good)
    assert repo.slice() == repo.json("search", "cents") == []
    assert "merge conflict" in errors(repo)[0]
    assert "merge conflict" in repo.refused("source", "update")
    repo.write(PIN, good)
    assert repo.bodies("search", "cents") == [AT_ROOT[1]]


@pytest.mark.parametrize(
    "url",
    [
        "ext::true",
        "--upload-pack=true",
        "ssh://-oOption/x",
        "git@-oOption:x",
        "fd::1",
        "other://example.invalid/x",
        "https://me:hunter2@example.invalid/x",
        "https://hunter2@example.invalid/x",
        "https://example.invalid/x?token=hunter2",
        "me:hunter2@example.invalid:x",
        "a\nb",
    ],
)
def test_an_unsafe_url_is_refused_before_git_sees_it(repo, org, url, monkeypatch):
    monkeypatch.setattr(fetching.unattended, "run", lambda *_, **__: pytest.fail("fetched"))
    assert "hunter2" not in repo.refused("source", "add", "other", "--", url)
    assert "hunter2" not in repo.everything_stored()
    pin = pins.parse(repo.read(PIN).encode())
    repo.write(PIN, pins.write(pin._replace(url=url)))
    assert "URL" in repo.refused("source", "update")
    assert "URL" in errors(repo)[0]


@pytest.mark.parametrize(
    "url", ["git@example.invalid:a/b.git", "ssh://git@[::1]:22/a-b", "https://example.invalid/a"]
)
def test_usual_urls_pass_but_no_ref_that_git_would_interpret(url):
    fetching.refuse_if_unsafe(url, "release/1.x")
    for ref in ("--all", "+main", "main:refs/heads/x", "refs/*", "a b"):
        with pytest.raises(Refusal, match="a branch, a tag"):
            fetching.refuse_if_unsafe(url, ref)


@pytest.mark.parametrize("name", ["store", "Files", "mine", "ALL", "Org", "org", "../x", "a/b", ""])
def test_names_that_clash_are_refused(repo, org, name):
    assert "source" in repo.refused("source", "add", name, "../conventions")
    assert repo.git("status", "--porcelain") == ""


def test_what_is_unsafe_to_copy_is_left_out_by_name(repo, org):
    token = "ghp_" + "".join(Random(1).choices(ascii_letters + digits, k=36))
    put(org, "secret01", f"Use {token}.")
    put(org, "badname1", "In a bad folder.", "a:b")
    put(org, "broken01", "Unreadable.", keys="type: nonsense\n")
    put(org, "large001", "x " * 600_000)
    put(org, "escape01", "Clears \x1b[2J the screen.")
    (org.root / ".memory/scopes/link.md").symlink_to("../../README.md")
    org.commit()
    shown = repo.run("source", "update").stdout
    assert shown.count("Left out") == 4
    assert "1 added" in shown and "\x1b" not in shown
    assert token not in shown + repo.everything_stored()


def test_limits_and_slow_patterns_refuse_the_whole_update(repo, org, monkeypatch):
    put(org, "slow0001", "Slow.", keys="type: rule\nforbid: {content: '(a+)+$'}\n")
    org.commit()
    assert "too slow" in repo.refused("source", "update")
    monkeypatch.setattr(copying, "MOST_ENTRIES", 4)
    assert "a source can hold 4" in repo.refused("source", "update")
    org.write("AGENTS.md", "x " * 600_000)
    org.commit()
    assert "over 1 MB" in repo.refused("source", "update")
    assert repo.git("status", "--porcelain") == ""


def test_a_repository_with_nothing_to_copy_is_refused(repo):
    Repo.init(repo.root.parent / "empty").commit()
    assert "no approved entry" in repo.refused("source", "add", "org", "../empty")
    assert not (repo.root / ".memory").exists()


def test_synced_files_follow_the_source_and_its_overrides(repo, org):
    repo.run("sync", "--to", "agents")
    repo.commit()
    assert "(from org) Money is integer cents." in repo.read("AGENTS.md")
    ours = repo.add("Decimals.", "--supersedes", CENTS, "--why", "Fuel.")
    assert "integer cents" not in repo.read("AGENTS.md")
    repo.run("archive", ours)
    assert "integer cents" in repo.read("AGENTS.md")
    put(org, CENTS, "Mills.")
    org.write("AGENTS.md", "# Reviews\nTwo people review.\n")
    org.commit()
    repo.run("source", "update")
    assert "(from org) Mills." in repo.read("AGENTS.md")
    assert "Reviews\n\n(from org)\n\nTwo people review." in repo.read("AGENTS.md")
    repo.run("sync", "--check")
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace("Mills.", "Mills, always."))
    repo.run("sync")
    assert [(p["body"], p["supersedes"]) for p in repo.inbox()] == [("Mills, always.", [CENTS])]
    repo.run("reject", repo.inbox()[0]["id"])
    repo.run("source", "remove", "org")
    assert not (repo.root / "AGENTS.md").exists() or "from org" not in repo.read("AGENTS.md")


_printable = st.text(max_size=30).filter(str.isprintable)


@settings(max_examples=60, derandomize=True)
@given(_printable.filter(bool), _printable, st.dictionaries(_printable, _printable, max_size=4))
def test_a_pin_reads_back_as_it_was_written(url, ref, files):
    pin = pins.Pin(url, ref, "a" * 40, files)
    assert pins.parse(pins.write(pin)) == pin
    assert tomllib.loads(pins.write(pin).decode())["files"] == files
