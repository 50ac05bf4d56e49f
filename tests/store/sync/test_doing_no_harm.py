import os

import pytest


def adopt(repo, *options):
    repo.commit()
    repo.run("import")
    repo.run("approve", "--all")
    return repo.run("sync", "--remove-originals", *options).stderr


@pytest.mark.parametrize(
    ("beside", "folder", "home"),
    [
        ("app/AndroidManifest.xml", "app/res/values", "app"),
        ("site/astro.config.mjs", "site/src/pages", "site/src"),
        ("mkdocs.yml", "docs/guide", ""),
        ("web/a.ts", "web/public/img", "web"),
        ("ios/a.swift", "ios/Art.xcassets", "ios"),
        ("web/.gitignore", "web/out", "web"),
    ],
)
def test_an_entry_for_a_built_folder_is_written_above_it(repo, beside, folder, home):
    repo.write(beside, "out/\n")
    repo.write(f"{folder}/a.txt", "")
    id = repo.add("Keep it small.", "--scope", folder)
    repo.run("sync", "--to", "agents")
    path = os.path.join(home, "AGENTS.md")
    assert f"(only `{os.path.relpath(folder, home or '.')}/`) Keep it small." in repo.read(path)
    repo.add("Neighbour", "--scope", home or ".")
    repo.run("edit", id, "--text", "Keep it tiny.")
    assert "tiny" in repo.read(path) and not (repo.root / folder / "AGENTS.md").exists()
    repo.run("sync", "--check")


def test_each_hosts_rules_stay_its_own(repo):
    files = {"AGENTS.md": "Codex", "CLAUDE.md": "Claude", "GEMINI.md": "Gemini"}
    for path, host in files.items():
        repo.write(path, f"Only for {host}.\n")
    repo.write(".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nOnly for Cursor.\n")
    adopt(repo)
    for path, host in files.items():
        text = repo.read(path)
        assert text.count("Only for") == 1 and host in text and "@AGENTS" not in text
    [rule] = (repo.root / ".cursor/rules").iterdir()
    assert rule.read_text().count("Only for") == 1 and "Cursor" in rule.read_text()


def test_a_rule_that_no_target_takes_stays(repo):
    repo.write(".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nOnly for Cursor.\n")
    adopt(repo, "--to", "agents")
    assert "Cursor" in repo.read(".cursor/rules/a.mdc") and not (repo.root / "AGENTS.md").exists()


def test_a_generated_file_and_its_sources_stay(repo):
    repo.write(".claude/rules/go.md", "Wrap errors.\n")
    repo.write("AGENTS.md", "<!-- AUTO-GENERATED. Do not edit. -->\n\nWrap errors.\n")
    repo.add("New")
    assert "AGENTS.md is generated" in adopt(repo, "--to", "agents,claude")
    assert repo.git("diff", "--name-only", "--", ":!.memory") == ""
    assert "Wrap" not in repo.read("CLAUDE.md")


def test_nothing_moves_into_an_ignored_file(repo):
    repo.write(".gitignore", "CLAUDE.md\n")
    repo.write(".claude/rules/go.md", "Wrap errors.\n")
    assert "Git ignores CLAUDE.md" in adopt(repo)
    assert repo.read(".claude/rules/go.md") and not (repo.root / "CLAUDE.md").exists()


@pytest.mark.parametrize(
    ("path", "text"),
    [("CLAUDE.md", "Read `.claude/rules/a.md`."), ("web/x.md", "[a](../.claude/rules/a.md#top)")],
)
def test_a_file_that_something_points_to_stays_and_is_not_repeated(repo, path, text):
    repo.write(path, text)
    repo.write(".claude/rules/a.md", "Never mock.\n")
    repo.add("Other")
    assert f"{path} points to it" in adopt(repo)
    assert repo.read(".claude/rules/a.md") == "Never mock.\n" and "mock" not in repo.read(
        "CLAUDE.md"
    )


def test_links_follow_their_text(repo):
    repo.write(".claude/rules/a.md", "See [it](../../README.md#top), not `[x](y)`.\n")
    adopt(repo)
    assert "See [it](README.md#top), not `[x](y)`." in repo.read("CLAUDE.md")
    repo.run("rescope", repo.json("list")[0]["id"], "--to", "web")
    assert "[it](../README.md#top)" in repo.read("web/CLAUDE.md")


def test_a_skill_is_copied_and_removed_with_its_folder(repo):
    repo.write(".claude/skills/tidy/SKILL.md", "---\nname: tidy\n---\nRun `bin/tidy`.\n")
    repo.write(".claude/skills/tidy/bin/tidy", "#!/bin/sh\n").chmod(0o755)
    adopt(repo, "--to", "skills")
    copy = repo.root / ".agents/skills/tidy/bin/tidy"
    assert os.access(copy, os.X_OK)
    repo.run("archive", repo.json("list")[0]["id"])
    assert not copy.exists() and repo.read(".claude/skills/tidy/bin/tidy")
