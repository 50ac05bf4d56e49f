import os

import pytest

from memtui.store.curation import committing
from memtui.store.errors import Refusal

BILLING = "services/billing"
EVERY = "agents,claude,gemini,claude-rules,cursor,copilot,skills,decisions,docs-memory"


def work_tree(repo):
    return {
        str(path.relative_to(repo.root)): path.read_bytes()
        for path in repo.root.rglob("*")
        if path.is_file() and not {".git", ".memory"} & set(path.parts)
    }


def test_every_target_and_then_nothing_changes(repo):
    repo.add("Everywhere\n\n```py\nx = 1\n```", "--title", "Code")
    repo.add(
        "In cents", "--scope", BILLING, "--match", "*.py", "--type", "decision", "--why", "exact"
    )
    repo.add("1. Tag\n2. Push", "--type", "skill", "--title", "Cut a release")
    repo.run("sync", "--to", EVERY)
    files = {name: data.decode() for name, data in work_tree(repo).items()}
    assert "(only `*.py`) In cents\n  Why: exact" in files[f"{BILLING}/AGENTS.md"]
    assert "@AGENTS.md" in files["CLAUDE.md"] and "Everywhere" not in files["CLAUDE.md"]
    for folder, head in (
        (".claude/rules", f'paths:\n  - "{BILLING}/**/*.py"'),
        (".cursor/rules", f"globs: {BILLING}/**/*.py\nalwaysApply: false"),
        (".github/instructions", f'applyTo: "{BILLING}/**/*.py"'),
    ):
        assert any(n.startswith(folder) and head in text for n, text in files.items())
    assert files[".agents/skills/cut-a-release/SKILL.md"].startswith("---\nname: cut-a-release\n")
    assert "In cents" in files["DECISIONS.md"] and "Everywhere" in files["docs/memory/facts.md"]
    assert repo.json("import") == []
    assert "in step" in repo.run("sync").stderr
    repo.run("sync", "--check")
    repo.run("archive", *(entry["id"] for entry in repo.json("list")))
    repo.run("sync", "--check")
    assert repo.git("status", "--porcelain") == "?? .memory/"


def test_text_outside_the_block_modes_and_links_stay(repo):
    mine = "\ufeff# Mine\r\n\r\nodd  spacing \r\n"
    repo.write("AGENTS.md", mine).chmod(0o755)
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    id = repo.add("Shared <!-- memtui:end -->")
    repo.run("sync")
    text = repo.read("AGENTS.md")
    assert (
        text.startswith(mine) and text.count("Shared") == 1 and "\n" not in text.replace("\r\n", "")
    )
    assert (repo.root / "CLAUDE.md").is_symlink() and (
        repo.root / "AGENTS.md"
    ).stat().st_mode & 0o100
    repo.run("archive", id)
    assert repo.read("AGENTS.md") == mine
    repo.run("undo")
    assert repo.read("AGENTS.md") == text


def test_a_link_out_of_the_repository_is_not_written_through(repo, tmp_path):
    (outside := tmp_path / "outside.md").write_text("mine\n")
    (repo.root / "AGENTS.md").symlink_to(outside)
    repo.add("x")
    assert "leads out" in repo.refused("sync", "--to", "agents")
    assert outside.read_text() == "mine\n"


@pytest.mark.parametrize("target", ["agents", "claude", "gemini", "decisions"])
def test_a_page_that_differs_only_in_case_is_not_written_into(repo, monkeypatch, target):
    exact, page = f"{target.upper()}.md", f"{target}.md"
    repo.write(page, "- A page.\n")
    repo.run("import", page)
    repo.run("approve", "--all")
    repo.add("Chosen", "--type", "decision")
    # A disk that ignores case: the exact name opens the page, but is not in the listing.
    if not (repo.root / exact).exists():
        repo.write(".git/info/exclude", exact)
        os.link(repo.root / page, repo.root / exact)
    listdir = os.listdir
    monkeypatch.setattr(os, "listdir", lambda path: [n for n in listdir(path) if n != exact])
    said = repo.refused("sync", "--to", target, "--remove-originals")
    assert f"{exact}: this disk ignores letter case, so that would write into {page}" in said
    assert repo.read(page) == repo.read(exact) == "- A page.\n"


def test_a_page_that_differs_only_in_case_is_no_obstacle_where_case_matters(repo):
    repo.write("gemini.md", "A page.\n")
    if (repo.root / "GEMINI.md").exists():
        pytest.skip("this disk ignores case")
    repo.add("Chosen")
    repo.run("sync", "--to", "gemini")
    assert "Chosen" in repo.read("GEMINI.md") and repo.read("gemini.md") == "A page.\n"


def test_check_finds_drift_and_writes_nothing(repo):
    repo.add("one")
    repo.run("sync", "--to", "codex")
    repo.write(".memory/scopes/pulled.md", "two\n")
    before = work_tree(repo)
    assert repo.run("sync", "--check", status=1).stdout == "AGENTS.md\n"
    assert work_tree(repo) == before


@pytest.mark.parametrize("verdict", ["approve", "reject"])
def test_hand_edits_become_proposals_and_stay_until_settled(repo, verdict):
    edited = repo.add("Lines are at most 100 characters", "--title", "Width", "--why", "screens")
    deleted, archived = repo.add("Deleted by hand"), repo.add("Archived later")
    repo.run("sync", "--to", "agents")
    text = repo.read("AGENTS.md").replace("100", "120").replace("- Deleted by hand\n", "")
    repo.write(
        "AGENTS.md", text.replace("\n\n<!-- memtui:end", "\n* 新しい規則\n\n<!-- memtui:end")
    )
    repo.run("sync", "--check", status=1)
    repo.run("archive", archived)
    repo.run("sync")
    text = repo.read("AGENTS.md")
    assert "120" in text and "新しい規則" in text and "by hand" not in text and "later" not in text
    assert {(p["body"], p["target"], *p["supersedes"]) for p in repo.inbox()} == {
        ("Lines are at most 120 characters", None, edited),
        ("新しい規則", None),
        ("", deleted),
    }
    repo.run(verdict, *(proposal["id"] for proposal in repo.inbox()))
    repo.run("sync", "--check")
    text = repo.read("AGENTS.md")
    assert ["120" in text, "新しい" in text, "by hand" not in text] == [verdict == "approve"] * 3
    assert "**Width**" in text and "Why: screens" in text


def test_removing_originals_shortens_the_root_and_is_undone(repo):
    generated = "<!-- tool:start -->\n- Generated line\n<!-- tool:end -->\n"
    billing = "## Billing\n\n- Cents in `services/billing/pricing.py`.\n"
    billing += "- See `services/billing/schema.sql`.\n"
    kept = f"# Guide\n\n## Old\n\nNot wanted.\n\n## Tool\n\n{generated}\n"
    repo.write("AGENTS.md", f"{kept}## All\n\n- Use uv.\n\n{billing}")
    repo.write(".cursor/rules/web.mdc", "---\nglobs: web/**\n---\n# Web\n\n- Small pages.\n")
    repo.commit()
    before = work_tree(repo)
    found = {p["title"]: p["id"] for p in repo.json("import")}
    repo.run("reject", found["Guide › Old"])
    repo.run("approve", "--all")
    repo.run("rescope", found["Guide › Billing"], "--to", BILLING)
    assert "-## Billing" in repo.run("sync", "--remove-originals", "--dry-run").stdout
    assert work_tree(repo) == before
    repo.run("sync", "--remove-originals")
    own, _, block = repo.read("AGENTS.md").partition("<!-- memtui:begin")
    assert own == kept
    assert "Use uv" in block and not any(word in block for word in ("Cents", "Generated", "Guide"))
    assert "# Guide\n\n## Billing\n\n- Cents" in repo.read(f"{BILLING}/AGENTS.md")
    assert not (repo.root / ".cursor/rules/web.mdc").exists()
    assert repo.json("import") == []
    repo.run("undo")
    assert work_tree(repo) == before


@pytest.mark.parametrize(
    ("path", "is_listed"),
    [
        (".agents/skills/ship/SKILL.md", False),
        (".claude/skills/ship/SKILL.md", False),
        ("skills/ship/SKILL.md", True),
    ],
)
def test_a_skill_is_listed_only_if_no_host_finds_its_file(repo, path, is_listed):
    file = repo.write(path, "---\nname: ship\ndescription: ship\n---\nTag, then push.\n")
    repo.add("Kept")
    repo.run("import")
    repo.run("approve", "--all")
    repo.run("sync", "--to", "agents")
    assert ("Skill: ship" in repo.read("AGENTS.md")) == is_listed
    file.unlink()
    repo.run("sync")
    assert "Skill: ship" in repo.read("AGENTS.md")


def test_a_block_that_the_first_release_wrote_is_in_step(repo):
    entry = "---\nid: k7m2x9qd\ntitle: Tools › Python › Use uv\n---\nUse uv.\n"
    block = (
        "<!-- memtui:begin (from .memory/; an edit here becomes a proposal) -->\n\n"
        "### Tools › Python\n\n- Use uv.\n\n<!-- memtui:end k7m2x9qd:8f580e -->\n"
    )
    repo.write(".memory/scopes/uv.md", entry)
    repo.write("AGENTS.md", block)
    repo.run("sync", "--to", "agents")
    assert (repo.read("AGENTS.md"), repo.inbox()) == (block, [])


def test_rotation_reaches_docs_memory_and_size_limits_are_reported(repo):
    repo.write(".memory/config.toml", "format = 1 # ours\n[budgets]\nfacts = 1\n")
    repo.add("old fact", "--priority", "low")
    repo.add("word " * 7000)
    assert "Codex reads 32 KiB" in repo.run("sync", "--to", "agents,docs-memory").stderr
    assert "# ours" in repo.read(".memory/config.toml")
    repo.run("rotate", "--apply")
    assert '"type":"fact-archive","summary":"old fact"' in repo.read("docs/memory/memory-log.jsonl")
    assert "old fact" not in repo.read("docs/memory/facts.md")
    assert repo.json("import") == []


def test_a_commit_takes_synced_files_unless_they_hold_other_work(repo):
    repo.write("web/AGENTS.md", "Committed\n")
    repo.commit()
    repo.write("web/AGENTS.md", "Unfinished\n")
    repo.add("root")
    repo.add("web", "--scope", "web")
    repo.run("sync")
    pending = committing.pending(repo.store().repository)
    assert (pending.beside, pending.mixed) == (["AGENTS.md"], ["web/AGENTS.md"])
    repo.memory().git.commit(pending, "Memory")
    assert repo.git("status", "--porcelain") == " M web/AGENTS.md"


def test_a_refused_commit_leaves_the_index_as_it_was(repo):
    repo.add("staged")
    repo.write("README.md", "staged\n")
    repo.git("add", "-A")
    repo.write(".memory/scopes/intended.md", "intended\n")
    repo.git("add", "--intent-to-add", ".memory")
    repo.add("new", "--scope", "web/routes/[id].tsx")
    repo.run("sync", "--to", "agents")
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho not today\nexit 1\n").chmod(0o755)
    before = repo.git("ls-files", "--stage"), repo.git("status", "--porcelain")
    with pytest.raises(Refusal, match="not today"):
        repo.memory().git.commit(repo.memory().git.pending(), "Memory")
    assert (repo.git("ls-files", "--stage"), repo.git("status", "--porcelain")) == before


def test_an_archived_entrys_original_is_reported_and_unserved_originals_stay(repo):
    repo.write("AGENTS.md", "- Never log tokens.\n")
    repo.write("GEMINI.md", "- For Gemini.\n")
    repo.add("Kept")
    id = repo.json("import")[0]["id"]
    repo.run("approve", "--all")
    repo.run("sync", "--to", "agents")
    assert "AGENTS.md still says" in repo.run("archive", id).stderr
    repo.run("sync", "--check", status=1)
    assert "Kept" in repo.run("sync", "--remove-originals").stderr
    assert "tokens" not in repo.read("AGENTS.md") and "For Gemini" in repo.read("GEMINI.md")


def test_a_rescoped_entry_arrives_in_its_new_file_at_once(repo):
    id = repo.add("Moving")
    repo.run("sync", "--to", "agents")
    repo.run("rescope", id, "--to", "web")
    assert "Moving" in repo.read("web/AGENTS.md")


def test_a_skill_that_needs_more_than_its_text_is_not_copied(repo):
    repo.write(".claude/skills/a/SKILL.md", "---\nname: a\nallowed-tools: Read\n---\nx\n")
    repo.write(".claude/skills/b/SKILL.md", "---\nname: b\n---\ny\n")
    repo.run("import")
    repo.run("approve", "--all")
    repo.run("sync", "--to", "skills")
    assert [path.name for path in (repo.root / ".agents/skills").iterdir()] == ["b"]


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("edit", ["", "Use nine", "Kept", "# Mine"])
def test_a_merge_conflict_is_rewritten_unless_someone_wrote_in_it(repo, style, edit):
    repo.git("config", "merge.conflictStyle", style)
    repo.write("AGENTS.md", "# Mine\n")
    repo.add("Kept")
    id = repo.add("Use eight")
    repo.run("sync", "--to", "agents,claude")
    repo.write("AGENTS.md", repo.read("AGENTS.md") + "After  \n")
    repo.commit()
    repo.git("branch", "side")
    for branch, body in (("side", "Use ten"), ("main", "Use nine")):
        repo.git("switch", "-q", branch)
        repo.add(body, "--supersedes", id)
        if edit:
            old, new = ("- Kept\n", "") if edit == "Kept" else (edit, f"{edit} {branch}")
            repo.write("AGENTS.md", repo.read("AGENTS.md").replace(old, new))
        repo.commit()
    repo.git("merge", "side", check=False)
    before = repo.read("AGENTS.md")
    assert "<<<<<<<" in before
    said = repo.run("check", status=1).stdout
    assert "0 synced" not in said and ("merge conflict" in said) == bool(edit)
    repo.run("sync", status=int(bool(edit)))
    text = repo.read("AGENTS.md")
    if edit:
        assert text == before
    else:
        assert text.startswith("# Mine\n\n<!--") and text.endswith("-->\nAfter  \n")
        assert "nine" in text and "ten" in text and "=====" not in text and repo.inbox() == []
        repo.run("sync", "--check")


def test_notes_say_what_to_run_and_repeat_only_for_codex(repo):
    repo.add("word " * 7000)
    assert "Codex" in repo.run("sync", "--to", "agents").stderr
    assert "Codex" not in repo.run("sync").stderr
    repo.write(".codex/config.toml", "")
    assert "Codex" in repo.run("sync").stderr
    assert "Run `memtui sync`" in repo.run("add", "Small", "--scope", "web").stderr


def test_the_size_warning_names_three_folders(repo):
    for name in "abcd":
        repo.write(f"{name}/AGENTS.md", "word " * 7000)
        repo.add("Small", "--scope", name)
    assert "in a, b, c and 1 other folder." in repo.run("sync", "--to", "agents").stderr


def adopt(repo, *options):
    repo.run("import")
    repo.run("approve", "--all")
    return repo.run("sync", "--remove-originals", *options)


def test_a_claude_file_that_adopting_empties_includes_agents_at_once(repo):
    repo.write("AGENTS.md", "- Use uv.\n- Rebase.\n")
    repo.write("CLAUDE.md", "- Use uv.\n- Rebase.\n")
    adopt(repo, "--to", "agents", "--to", "claude")
    assert "@AGENTS.md" in repo.read("CLAUDE.md") and "Rebase" not in repo.read("CLAUDE.md")
    repo.run("sync", "--check")


def test_an_included_file_stays_if_no_target_serves_its_own_agent(repo):
    repo.write("AGENTS.md", "- Use uv.\n")
    repo.write("CLAUDE.md", "@AGENTS.md\n")
    adopt(repo, "--to", "claude")
    assert repo.read("AGENTS.md") == "- Use uv.\n"


def test_the_decisions_block_repeats_nothing_and_inlines_no_record(repo):
    repo.write("DECISIONS.md", "- 2026-09-30 · One queue, not two\n  why: order · ruled out: two\n")
    record = "Date: 2025-06-01\n\n## Status\n\nAccepted\n\n```sh\n# a comment\n```\n"
    repo.write("docs/adr/0002-rest.md", f"# 2. Use REST\n\n{record}")
    adopt(repo, "--to", "decisions")
    text = repo.read("DECISIONS.md")
    assert text.count("One queue") == 1 and "Accepted" not in text
    repo.run("sync", "--check")


def test_a_synced_file_whose_removal_is_staged_can_be_committed(repo):
    id = repo.add("Web fact", "--scope", "web")
    repo.run("sync", "--to", "agents")
    repo.commit()
    repo.run("archive", id)
    repo.git("add", "-A")
    assert committing.pending(repo.store().repository).beside == ["web/AGENTS.md"]


@pytest.mark.parametrize("folder", ["a,b", "a #b", "a---b"])
def test_no_rule_is_written_that_cursor_would_misread(repo, folder):
    repo.write(f"{folder}/a.py", "")
    repo.add("Here only", "--scope", folder)
    assert f"gets no rule for {folder}" in repo.run("sync", "--to", "cursor").stderr
    assert not (repo.root / ".cursor").exists()
    repo.run("sync", "--check")


@pytest.mark.parametrize(
    ("text", "is_repeated"),
    [("- Be brief.\n- Use uv.\n", False), ("## Never\n\n- Use uv.\n", True)],
)
def test_the_block_repeats_only_what_stands_under_another_heading(repo, text, is_repeated):
    repo.write("AGENTS.md", text)
    id = repo.add("Use uv.")
    repo.run("sync", "--to", "agents")
    assert (id in repo.read("AGENTS.md")) == is_repeated


def test_a_reason_given_to_an_imported_entry_reaches_the_block(repo):
    repo.write("AGENTS.md", "- Use uv.\n")
    id = repo.json("import")[0]["id"]
    repo.run("approve", "--all")
    repo.run("edit", id, "--why", "It locks")
    repo.run("sync", "--to", "agents")
    assert "Why: It locks" in repo.read("AGENTS.md")


def test_folders_with_decomposed_accents_are_found(repo):
    repo.write("cafe\u0301/a.py", "")
    repo.write(".memory/scopes/cafe\u0301/a.md", "From a Mac.\n")
    repo.add("From elsewhere.", "--scope", "caf\xe9")
    assert repo.slice("cafe\u0301/a.py") == ["From a Mac.", "From elsewhere."]
    repo.run("sync", "--to", "agents")
    assert repo.read("cafe\u0301/AGENTS.md").count("- From") == 2
