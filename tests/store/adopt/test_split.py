import pytest

from memtui.store.adopt.split import narrowing
from memtui.store.repo import git
from memtui.store.repo.file_tree import Tree

FILLER = "A long line of no consequence.\n" * 140
BILLING = "services/billing"
BOTH = f"{BILLING}, {BILLING}-export"


def moves(repo, text, file="AGENTS.md"):
    """Where each section of a file that is read in place would go, by its own heading."""
    for name in ("services/testing/x.py", "tests/test_a.py", "Swift/a.swift", "b.swift", "run.sh"):
        repo.write(name, "")
    repo.write(f"{BILLING}/pricing.py", "def apply_discount(): ...\n")
    repo.write("web/package.json", '{"name": "@shop/web"}')
    repo.write("web/a.ts", "")
    repo.write(file, text + "\n")
    repo.commit()
    return {s.entry.title.rpartition(" › ")[2]: str(s.place) for s in suggested(repo)}


def suggested(repo):
    return repo.memory().files.narrower_scopes()


@pytest.mark.parametrize(
    ("section", "place"),
    [
        ("## Billing\nRound in `pricing.py`.", BOTH),
        ("## Billing\nDiscounts come first in `apply_discount`.", BOTH),
        ("## In `services/search/`\nNever cache.", "services/search"),
        ("## `services/search/` の規則\nキャッシュしない。", "services/search"),
        ("## @shop/web\nNo warnings.", "web"),
        ("## Web\nNo warnings.", "web"),
        ("## Swift\nSee `Swift/a.swift`.", "the root (*.swift)"),
        ("## TypeScript conventions\nNo `any`.", "the root (*.ts, *.tsx)"),
        ("## Python environment\nUse uv.", None),
        ("## Rust\nThere is none here.", None),
        ("## Bash\nQuote everything.", None),
        ("## Search\nPrefer ripgrep.", None),
        ("## Testing\nNever mock.", None),
        ("## Tests\nRun `tests/test_a.py`.", None),
        ("## Money\nIn `services/billing`, use cents.", None),
        ("## Billing\nSee `web/a.ts`, `query.py` and `pricing.py`.", None),
        ("## All new pages now go to `web/routes`\nNot elsewhere.", None),
        ("## README.md and web/routes\nKeep them in step.", None),
        ("## Step 1: Test\nRun them.\n## Step 2: Build `web/`\nWith npm.", None),
        ("## 1. Test\nRun them.\n## 2. Build `web/`\nWith npm.", None),
        (f"## Releases\nOnly on Mondays:\n### In `web/`\nBump it.\n### Rest\n{FILLER}", None),
        (f"## Parts\n### In `web/`\nBump it.\n### Rest\n{FILLER}", "web"),
    ],
)
def test_only_a_heading_that_says_where_moves_a_section(repo, section, place):
    found = moves(repo, f"# Shop\nA shop.\n## General\nBe brief.\n{section}")
    assert list(found.values()) == [place] * bool(place)


def test_all_that_is_under_a_heading_is_one_move(repo):
    text = f"# Shop\n## In `web/`\nFirst.\n### Step 1\n{FILLER}### Step 2: `tests/`\nRun them."
    assert moves(repo, text) == dict.fromkeys(["In web/", "Step 1", "Step 2: tests/"], "web")
    assert len({suggestion.move for suggestion in suggested(repo)}) == 1


@pytest.mark.parametrize("more", ["", "# Other\n## Things\nMore."])
def test_a_files_title_moves_nothing(repo, more):
    assert moves(repo, f"# Web\nSee `web/a.ts`.\n## Commits\nSign them.\n{more}") == {}


def test_a_language_in_a_nested_file_keeps_its_folder(repo):
    found = moves(repo, "# Notes\n## Python\nType it all.", "services/AGENTS.md")
    assert found == {"Python": "services (*.py)"}


def test_a_name_takes_in_the_folders_that_begin_with_it(repo):
    found = moves(repo, "# Shop\n## Billing\nRound in `pricing.py`.\n## Other\nMore.")
    assert found == {"Billing": BOTH}


def test_a_section_still_reaches_a_file_that_it_names_elsewhere(repo):
    found = moves(repo, "# Shop\n## In `web/`\nKeep `schema.sql` in step.")
    assert found == {"In web/": f"{BILLING}/schema.sql, web"}


def test_a_move_names_its_savings_and_who_loses_it(repo):
    moves(repo, "# Shop\n## Python\nType it all.\n## In `web/`\nNo warnings.")
    python, web = both = suggested(repo)
    entries = [suggestion.entry for suggestion in both]
    elsewhere, there = narrowing.savings(entries, [python])
    assert elsewhere[0] == "elsewhere in the root" and elsewhere[2] < elsewhere[1]
    assert there[0] == "*.py" and there[1] == there[2]
    losing = narrowing.files_losing(Tree(git.files(repo.memory().repository)), web)
    assert "README.md" in losing and "web/a.ts" not in losing
    assert "codex" in narrowing.hosts_losing(web) and "claude" not in narrowing.hosts_losing(web)
    assert "gemini" in narrowing.hosts_losing(python)


def test_import_applies_the_moves_but_leaves_a_skill(repo):
    repo.write("AGENTS.md", "# Shop\nA shop.\n## In `web/`\nNo warnings.\n")
    repo.write(".claude/skills/web/SKILL.md", "---\nname: web\n---\n## In `web/`\nOpen it.\n")
    found = {(p["type"], p["scope"]) for p in repo.json("import", "--split")}
    assert found == {("guide", ""), ("guide", "web"), ("skill", "")}
    assert repo.json("import") == []
