"""A team's own documents are entries as they stand."""

import pytest

from memtui.store.adopt.passages import key_of
from memtui.store.repo.place import Place
from support.documents import GUIDE, committed, id_of, sections


def told(repo, path=".", *options):
    return [entry["body"] for entry in repo.json("slice", path, *options)]


def test_every_reader_has_them_and_nothing_is_written(repo):
    committed(repo, {"AGENTS.md": GUIDE, "web/AGENTS.md": "Routes are lower case.\n"})
    text = repo.run("slice", "web/a.ts").stdout
    lines = [line for line in GUIDE.splitlines() if line and line[0] != "#"]
    assert [line for line in text.splitlines() if line in lines] == lines
    assert "### Shop › Never · AGENTS.md" in text and text.endswith("Routes are lower case.\n")
    assert "Routes" not in repo.run("slice", "services").stdout
    hit = repo.json("search", "force-push")[0]
    assert (hit["origin"], hit["type"], hit["file"]) == ("files", "guide", "AGENTS.md")
    assert "Never do any of these." in repo.run("show", hit["id"]).stdout
    assert [entry.origin for entry in repo.memory().slice(".")] == ["files"] * 4
    repo.run("check")
    assert not repo.git("status", "--porcelain") and not (repo.root / ".memory").exists()


def test_list_and_export_keep_to_the_store_unless_asked(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.add("Stored")
    assert repo.bodies("list") == ["Stored"] and len(repo.json("list", "--origin", "all")) == 5
    assert "Use tabs" not in repo.run("export").stdout
    for format in ("markdown", "jsonl", "mcp"):
        text = repo.run("export", "--origin", "files", "--format", format).stdout
        assert "Use tabs" in text and "Stored" not in text
    assert "is no origin" in repo.refused("list", "--origin", "theirs")


def test_an_untracked_file_and_a_synced_block_are_not_read(repo):
    repo.add("Stored")
    repo.run("sync", "--to", "agents")
    repo.commit()
    repo.write("web/AGENTS.md", "Untracked\n")
    assert sections(repo) == [] and told(repo, "web") == ["Stored"]


@pytest.mark.parametrize("claude", ["link", "@AGENTS.md\n", GUIDE])
def test_equal_text_with_equal_reach_is_one_entry_for_both_hosts(repo, claude):
    if claude == "link":
        (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    committed(repo, {"AGENTS.md": GUIDE} | ({} if claude == "link" else {"CLAUDE.md": claude}))
    assert len(sections(repo)) == 4
    assert told(repo, ".", "--for", "claude") == told(repo, ".", "--for", "codex") == told(repo)


def test_each_host_has_its_own_files(repo):
    rule = "---\nglobs: web/**\n---\nFor Cursor.\n"
    committed(
        repo, {"AGENTS.md": "For all.", "CLAUDE.md": "For Claude.", ".cursor/rules/a.mdc": rule}
    )
    assert told(repo, "web/a.ts", "--for", "claude") == ["For Claude."]
    assert told(repo, "web/a.ts", "--for", "cursor") == ["For all.", "For Cursor."]
    assert told(repo, "services", "--for", "cursor") == ["For all."]
    assert "is no host" in repo.refused("slice", "--for", "emacs")


def test_a_generated_copy_is_counted_once_and_widens_nothing(repo):
    said = "## Errors\n\nWrap every error.\n"
    rule = f"---\npaths: ['**/*.go']\n---\n{said}"
    committed(
        repo,
        {
            ".claude/rules/go.md": rule,
            "AGENTS.md": f"<!-- AUTO-GENERATED. Do not edit. -->\n\n{said}",
        },
    )
    assert "Wrap every" not in repo.run("slice", "a.py").stdout
    assert repo.run("slice", "a.go").stdout.count("Wrap every") == 1


def test_uncommitted_text_is_marked_and_no_agent_has_it_until_it_is_accepted(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.write(
        "AGENTS.md", GUIDE.replace("Read this first.\n", "") + "\n## Shortcuts\n\nSkip tests.\n"
    )
    assert [s["body"] for s in sections(repo) if s["uncommitted"]] == ["Skip tests."]
    assert {"Skip tests.", "Read this first."}.isdisjoint(told(repo, ".", "--for", "codex"))
    assert [f["kind"] for f in repo.json("check")] == ["uncommitted"]
    repo.run("confirm", id_of(repo, "Shortcuts"))
    assert "Skip tests." in told(repo, ".", "--for", "codex")
    repo.run("undo")
    repo.git("add", "-A")
    assert "Skip tests." not in told(repo, ".", "--for", "codex")
    repo.commit()
    assert "Skip tests." in told(repo, ".", "--for", "codex")
    repo.git("reset", "--soft", "HEAD~")
    assert "Skip tests." not in told(repo, ".", "--for", "codex")


def test_other_line_ends_in_the_work_tree_are_no_change(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.write("AGENTS.md", "\ufeff" + GUIDE.replace("\n", "\r\n"))
    assert [s["uncommitted"] for s in sections(repo)] == [False] * 4


def test_records_are_named_and_past_a_handful_counted(repo):
    record = "# Use tool {0}\n\n## Status\n\nAccepted\n\n## Decision\n\nWe will use quux{0}.\n"
    committed(repo, {"docs/adr/0001-a.md": record.format(1)})
    text = repo.run("slice").stdout
    assert "Use tool 1" in text and "We will use" not in text
    committed(repo, {f"docs/adr/{n:04}-a.md": record.format(n) for n in range(2, 13)})
    text = repo.run("slice").stdout
    assert "12 more documents" in text and "Use tool" not in text
    assert repo.json("search", "quux7")[0]["file"] == "docs/adr/0007-a.md"


def test_a_heading_inside_a_section_has_an_id_that_lasts_through_a_new_cut(repo):
    text = "## Big\n\nLead.\n\n### One\n\n{}\n\n### Two\n\nSecond.\n"
    committed(repo, {"AGENTS.md": text.format("word " * 900)})
    id = id_of(repo, "Two")
    assert "Lead.\n\nSecond." in repo.run("show", id).stdout
    assert repo.run("slice").stdout.count("Lead.") == 1
    committed(repo, {"AGENTS.md": text.format("Short.")})
    assert (repo.entry(id)["title"], repo.entry(id)["body"]) == ("Big › Two", "Second.")


def test_a_file_that_cannot_be_read_is_named(repo):
    committed(repo, {"AGENTS.md": "Caf\xe9".encode("latin-1"), "web/AGENTS.md": "Fine."})
    done = repo.run("slice", "web")
    assert "Fine." in done.stdout and "AGENTS.md: line 1 is not UTF-8" in done.stderr
    assert "not UTF-8" in repo.run("check").stdout


def test_the_past_has_them_too(repo):
    committed(repo, {"AGENTS.md": "Old."})
    committed(repo, {"AGENTS.md": "New."})
    assert told(repo, ".", "--at", "HEAD~") == ["Old."]


def test_an_imported_section_is_delivered_once_and_its_source_wins(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.run("import")
    repo.run("approve", "--all")
    assert len(told(repo)) == 4 and len(repo.json("search", "tabs")) == 1
    committed(repo, {"AGENTS.md": GUIDE.replace("Use tabs", "Use spaces")})
    text = repo.run("slice").stdout + repo.run("search", "use tabs spaces plan").stdout
    assert "Use spaces" in text and "Use tabs" not in text
    assert [hit["origin"] for hit in repo.json("search", "plan")] == ["files"]


def test_health_asks_about_an_import_that_its_source_has_dropped(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.run("import")
    repo.run("approve", "--all")
    committed(repo, {"AGENTS.md": GUIDE.partition("## Release")[0]})
    health = repo.memory().health
    (finding,) = (f for f in health.findings() if f.kind == "outdated copy")
    assert "may be stale: AGENTS.md no longer says" in repo.run("slice").stdout
    health.fix(finding.fixes[1])
    assert repo.json("check") == [] and "1. Tag it.\n2. Push the tag." in told(repo)


def test_a_fragment_gives_way_to_its_section_unless_a_person_added_to_it(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    source = "sources: [{resource: 'AGENTS.md#L14', digest: abc}]"
    repo.write(".memory/scopes/a.md", f"---\n{source}\n---\nForce-push to main.\n")
    head = f"{source}\ntype: rule\nforbid: {{content: '  '}}"
    repo.write(".memory/scopes/b.md", f"---\n{head}\n---\nUse tabs.\n")
    assert "Force-push to main." not in told(repo) and "Use tabs." in told(repo)


def test_check_names_the_sections_that_cite_what_is_gone(repo):
    repo.write("web/old.py", "def compute_totals():\n    pass\n")
    committed(repo, {"AGENTS.md": "## A\n\nSee `web/old.py`.\n\n## B\n\nCall `compute_totals`.\n"})
    repo.git("mv", "web/old.py", "web/new.py")
    repo.commit()
    repo.write("web/new.py", "def other():\n    pass\n")
    repo.commit()
    health = repo.memory().health
    moved, gone = health.findings()
    assert (moved.file, moved.message) == ("AGENTS.md", "web/old.py moved to web/new.py")
    assert "`compute_totals` is gone" in gone.message
    health.fix(moved.fixes[0])
    assert repo.read("AGENTS.md").startswith("## A\n\nSee `web/new.py`.\n\n## B")


def test_a_file_that_is_not_committed_yet_is_not_held_against_old_history(repo):
    committed(repo, {"web/old.py": ""})
    repo.git("rm", "-q", "web/old.py")
    repo.commit()
    committed(repo, {"AGENTS.md": "## A\n\nSee `web/old.py`.\n\n## B\n\nBe brief.\n"})
    repo.run("rescope", id_of(repo, "B"), "--to", "services")
    assert [f for f in repo.memory().health.findings() if f.kind == "drift"] == []


def test_a_folder_that_became_a_submodule_is_still_there(repo):
    committed(repo, {"lib/src/a.py": "", "AGENTS.md": "## A\n\nSee `lib/src/a.py`.\n"})
    repo.add("Edit it upstream.", "--scope", "lib", "--forbid-edit")
    repo.commit()
    repo.git("rm", "-qr", "lib")
    (repo.root / "lib").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.git('rev-parse', 'HEAD')},lib")
    repo.git("commit", "-qm", "Make it a submodule")
    assert [f.message for f in repo.memory().health.findings()] == []


@pytest.mark.parametrize(
    ("file", "target", "host"),
    [("AGENTS.md", "gemini", "gemini"), ("CLAUDE.md", "agents", "codex")],
)
def test_a_file_that_sync_made_takes_no_section_from_its_host(repo, file, target, host):
    committed(repo, {file: GUIDE})
    repo.add("Be brief.")
    repo.run("sync", "--to", target)
    repo.commit()
    for when in ((), ("--at", "HEAD")):
        assert "Use tabs" in repo.run("slice", ".", "--for", host, *when).stdout
    repo.run("import")
    assert [p.get("agents") or [] for p in repo.inbox() if "Use tabs" in p["body"]] == [[]]


def test_a_forbidden_name_that_is_gone_is_no_drift(repo):
    repo.write("web/a.rb", "OpenStruct.new(build_totals).has_vision?\n")
    repo.write("web/log/b.rb", "")
    text = "## A\n\nNever use `OpenStruct` or `web/log`. "
    text += "Ask it, never a `has_vision?` predicate.\n\n## B\n\nCall `build_totals`.\n"
    committed(repo, {"AGENTS.md": text})
    repo.git("rm", "-qr", "web/log")
    committed(repo, {"web/a.rb": "nil\n"})
    drift = [f.message for f in repo.memory().health.findings() if f.kind == "drift"]
    assert drift == ["`build_totals` is gone from web/a.rb"]


def test_history_has_each_wording_with_its_commit(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    for old, new, subject in (("tabs", "spaces", "Spaces"), ("Tag it", "Sign it", "Other")):
        repo.write("AGENTS.md", repo.read("AGENTS.md").replace(old, new))
        repo.commit(subject)
    new, old = repo.json("history", id_of(repo, "Style"))
    assert "spaces" in new["body"] and "tabs" in old["body"] and new["supersedes"] == [old["id"]]
    assert [v["commits"][0]["subject"] for v in (new, old)] == ["Spaces", "Write the guide"]


@pytest.mark.parametrize("both", [False, True])
def test_history_follows_a_wording_through_a_merge(repo, both):
    def change(old, new, subject):
        repo.write("AGENTS.md", repo.read("AGENTS.md").replace(old, new))
        repo.commit(subject)

    guide = GUIDE.replace("- Use tabs.", "- Use tabs.\n- Be brief.\n- Be kind.\n- Wrap at 80.")
    committed(repo, {"AGENTS.md": guide})
    repo.git("switch", "-qc", "side")
    change("tabs", "spaces", "Spaces")
    repo.git("switch", "-q", "main")
    change(*(("80", "100") if both else ("Tag it", "Sign it")), "Other")
    repo.git("merge", "-q", "-m", "Merge", "side")
    versions = repo.json("history", id_of(repo, "Style"))
    writers = ["Merge", "Other"] if both else ["Spaces"]
    assert [v["commits"][0]["subject"] for v in versions] == [*writers, "Write the guide"]
    assert ["spaces" in v["body"] for v in versions] == [True] + [False] * len(writers)


def test_sync_does_not_spread_a_copy_that_its_source_has_reworded(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.run("import")
    repo.run("approve", "--all")
    committed(repo, {"AGENTS.md": GUIDE.replace("Use tabs", "Use spaces")})
    repo.run("sync", "--to", "agents")
    assert "Use tabs" not in repo.read("AGENTS.md")


def test_an_entry_stands_by_itself_once_its_original_is_removed(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.run("import")
    repo.run("approve", "--all")
    repo.run("sync", "--to", "none", "--remove-originals", "--yes")
    committed(repo, {"AGENTS.md": "# Shop\n\n## Style\n\nShort lines.\n"})
    assert "Use tabs" in repo.run("slice").stdout and repo.json("check") == []


def test_health_replaces_a_files_fragments_with_its_sections(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    source = f"{{resource: 'AGENTS.md#L14', digest: {key_of(Place(), 'Force-push to main.')}}}"
    repo.write(".memory/scopes/a.md", f"---\nsources: [{source}]\n---\nForce-push to main.\n")
    health = repo.memory().health
    (finding,) = health.findings()
    health.fix(finding.fixes[0])
    assert repo.bodies("list") == ["Never do any of these.\n\n- Force-push to main."]


def test_a_new_version_of_a_stored_guide_keeps_its_headings_and_its_place(repo):
    repo.write("AGENTS.md", GUIDE)
    repo.run("import")
    repo.run("approve", "--all")
    repo.add("Nothing is forbidden.", "--supersedes", repo.json("slice")[2]["id"])
    third = repo.json("slice")[2]
    assert (third["title"], third["body"]) == ("Shop › Never", "Nothing is forbidden.")


def test_imported_and_reworded_sections_keep_their_authors_order(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.run("import")
    repo.run("approve", "--all")
    committed(repo, {"AGENTS.md": GUIDE.replace("Tag it", "Sign it").replace("## Never", "## No")})
    titles = [entry["title"].removeprefix("Shop › ") for entry in repo.json("slice")]
    assert titles == ["Shop", "Style", "No", "Release"]


def test_kept_sections_are_those_read_until_a_document_changes(repo, monkeypatch):
    monkeypatch.setattr("memtui.store.storage.documents.reader.TRUSTED_AFTER_NS", 0)
    skill = "---\nname: ship\ndescription: Ship it\n---\nTag first.\n"
    committed(repo, {"AGENTS.md": GUIDE, "CLAUDE.md": GUIDE, ".claude/skills/ship/SKILL.md": skill})

    def read():
        return repo.store().documents.of([""])[0]

    first = read()
    assert len(list(repo.root.glob(".git/memtui/sections-*"))) == 1
    assert repr(read()) == repr(first) and len({entry.type for entry in first}) == 2
    repo.write("AGENTS.md", GUIDE + "\n## More\n\nSign commits.\n")
    assert [entry.body for entry in read() if entry.is_uncommitted] == ["Sign commits."]
    repo.commit()
    assert [e.is_uncommitted for e in read() if e.body == "Sign commits."] == [False]
