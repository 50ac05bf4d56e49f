import re

from support.screen import opened


async def test_import_by_name_split_and_sync(repo):
    repo.write("notes.md", "- Use uv.\n\n## `services/billing`\n\n- No floats.\n")
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("I")
        await screen.type("notes.md")
        await screen.press("enter", "S")
        for text in ("→ services/billing", "elsewhere in the root: ~", "the heading"):
            assert text in screen.text
        await screen.press("a", "A", "A", "W")
        assert "2 files would change" in screen.text
        await screen.press("enter")
    assert "No floats" in repo.read("services/billing/AGENTS.md")
    assert "No floats" not in repo.read("AGENTS.md")


async def test_copies_that_disagree_stand_side_by_side(repo):
    repo.write("AGENTS.md", "At most 100 characters.\n")
    repo.write("GEMINI.md", "At most 120 characters.\n")
    async with opened(repo.memory()) as screen:
        await screen.press("i", "enter")
        assert any(
            "100 char" in row and "120 char" in row[60:] and "100" in row[60:]
            for row in screen.text.split("\n")
        )


async def test_export_in_another_format(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with opened(shop.memory()) as screen:
        await screen.press("Y", "tab", "enter", "end", "enter", "ctrl+s")
    assert "okf_version" in (tmp_path / "memory-bundle/index.md").read_text()


async def test_instruction_files_come_first_and_skills_stand_together(repo):
    repo.write("AGENTS.md", "- Use uv.\n")
    for name in ("deploy", "release", "triage"):
        skill = f"---\nname: {name}\ndescription: How to {name}\n---\nThe steps to {name}.\n"
        repo.write(f".agents/skills/{name}/SKILL.md", skill)
    async with opened(repo.memory(), size=(80, 24)) as screen:
        assert "FILE     AGENTS.md" in screen.cursor
        assert "files to import" in screen.text and "SKILL    release" in screen.text
        await screen.press("i", "enter")
        assert "Use uv" in screen.cursor
        await screen.press("j")
        assert "3 proposals from skills" in screen.text


async def test_a_narrow_tree_gives_up_counts_before_a_name(repo):
    for number in range(51):
        repo.write(f".memory/scopes/services/billing/{number}.md", f"Point {number}\n")
    repo.propose("Another", "--scope", "services/billing")
    async with opened(repo.memory(), "services/billing", size=(80, 24)) as screen:
        assert re.search(r"billing +\+1 over", screen.cursor)
