import os

PAGE = (
    "---\ndate: 2026-01-02\n---\n# Nodes\n\nA node routes data.\n\n## 1. Create one\n\n- By type\n"
    "\n```yaml\nstatus: accepted\n```\n"
)


def files_imported(repo, *named):
    return {p["sources"][0]["resource"].partition("#")[0] for p in repo.json("import", *named)}


def test_pages_that_share_a_name_are_imported_only_when_named(repo):
    names = ["gemini", "Claude", "agents", "rules", "lessons", "decision"]
    pages = [f"{folder}/{name}.md" for folder in ("docs", "docs/api") for name in names]
    pages += ["docs/graph/decisions.md", "docs/skills/a/skill.md", "docs/a/decisions/01-intro.md"]
    pages += ["prompts/claude.md", ".claude/commands/gemini.md", "docs/memory-bank/setup.md"]
    for page in pages:
        repo.write(page, PAGE)
    repo.write("docs/api/conf.py", "")
    repo.write("web/data/memory.jsonl", '{"rss": 1}\n')
    assert files_imported(repo) == set()
    assert files_imported(repo, "docs/gemini.md") == {"docs/gemini.md"}


def test_a_teams_files_are_found_by_place_or_by_text(repo):
    files = {
        "agents.md": "- Use uv.",
        "services/billing/Claude.md": "- Money is cents.",
        "docs/api/AGENTS.md": "- Keep pages short.",
        "docs/decisions.md": "- Postgres.",
        "web/DECISIONS.md": "- React.",
        "web/adr/0001-vite.md": "# Vite\n\nIt is fast.",
        "docs/a/decisions.md": "- 2026-09-30 · One queue",
        "docs/b/decisions.md": "## D-1 Two queues\n\nOne was slow.",
        "docs/c/decisions/0001-a.md": "# Three queues\n\n## Status\n\nAccepted",
        "docs/lessons.md": "- 2026-03-04: Retries double-charge.",
        "docs/rules.md": "- Never push to main.\n- Always rebase.",
    }
    for path, text in files.items():
        repo.write(path, f"{text}\n")
    assert files_imported(repo) == set(files)


def test_sync_leaves_what_no_host_reads(repo):
    kept = ["docs/realtime/gemini.md", ".github/instructions/README.md", "web/Claude.md"]
    for path in kept:
        repo.write(path, f"- Said in {path}.\n")
    if os.path.exists(repo.root / "web/CLAUDE.md"):  # Where case is ignored, hosts read it.
        kept.pop()
    repo.write("AGENTS.md", "@docs/realtime/gemini.md\n")
    repo.write(".claude/rules/gemini.md", "- Pin the model.\n")
    repo.run("import")
    repo.run("approve", "--all")
    repo.run("sync", "--remove-originals")
    assert all((repo.root / path).read_text() == f"- Said in {path}.\n" for path in kept)
    assert not (repo.root / ".claude/rules/gemini.md").exists()
    assert not (repo.root / "GEMINI.md").exists()


def test_what_a_skills_folder_holds_belongs_to_the_skill(repo):
    skill = "web/.agents/skills/forms"
    repo.write(f"{skill}/SKILL.md", "---\nname: forms\n---\nRead the guide.\n")
    repo.write(f"{skill}/AGENTS.md", "- Label every field.\n")
    repo.write(f"{skill}/more/LESSONS.md", "- 2026-03-04: Fields lose focus.\n")
    repo.write("web/.agents/skills/AGENTS.md", "- Keep skills short.\n")
    assert files_imported(repo) == {f"{skill}/SKILL.md", "web/.agents/skills/AGENTS.md"}
    assert files_imported(repo, f"{skill}/AGENTS.md") == {f"{skill}/AGENTS.md"}
    repo.run("approve", "--all")
    repo.run("sync", "--remove-originals")
    assert repo.read(f"{skill}/AGENTS.md") == "- Label every field.\n"
