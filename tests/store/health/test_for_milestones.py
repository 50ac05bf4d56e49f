import re

import pytest

from memtui.store.curation import deferring
from support.documents import committed, id_of

TEXT = "\n".join(f"- Point {n} says something that takes up a line." for n in range(12))
GUIDE = f"# Shop\n\n## Commits\n\n{TEXT}\n- A zebra.\n\n## Tests\n\nRun them.\n"
POINTER = (
    "Without memtui's hooks, read the unarchived entries under `.memory/scopes/` whose `when` has "
    "`commit` before a commit."
)
EARLY = "- Always use `git mv`.  \n- Append to CHANGELOG.md as you go.\n"


def suggested(repo):
    return [found for found in repo.memory().health.findings() if found.kind == "one task"]


def apply(repo, number):
    (finding,) = suggested(repo)
    return repo.memory().health.fix(finding.fixes[number])


def test_which_headings_get_which_when(repo):
    expected = {
        ("Commit message format", ""): "commit",
        ("3. Before Every Commit (REQUIRED)", ""): "commit",
        ("Commit & PR Guidelines", ""): "commit, pr",
        ("Git commits", "Then run `gh pr create`."): "commit, pr",
        ("Pull requests", "Check after `git commit`."): "commit, pr",
        ("Conventional commits", "So must pull-request titles."): "commit, pr",
        ("Releasing to the index", "```sh\nuv publish\n```"): "release",
        ("PR Messages - Required Structure", ""): "pr",
        ("Release builds", ""): "",
        ("Two-phase commit", ""): "",
        ("Testing and commits", "Run `git commit`."): "",
        ("Git workflow", "Run `git commit`."): "",
    }
    guide = "".join(f"## {heading}\n\n{TEXT}\n\n{more}\n\n" for heading, more in expected)
    own_subject = f"# Release\n\n## Layout\n\n{TEXT}\n"
    committed(repo, {"AGENTS.md": f"{guide}## PRs\n\nBe brief.\n", "web/AGENTS.md": own_subject})
    found = {
        f.entries[0].headline: ", ".join(deferring.when_of(f.fixes[0].parts))
        for f in suggested(repo)
    }
    assert found == {heading: when for (heading, _), when in expected.items() if when}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_fix_spares_what_it_says_and_leaves_a_way_to_the_text(repo, newline):
    guide = GUIDE.replace("\n", newline)
    committed(repo, {"AGENTS.md": guide, ".github/copilot-instructions.md": guide})
    (said,) = (found for found in repo.json("check") if found["kind"] == "one task")
    assert said["level"] == "advice" and "would no longer get it" in said["evidence"][1]
    before = len(repo.run("slice", ".").stdout.encode())
    (entry,) = apply(repo, 0).entries
    spared = before - len(repo.run("slice", ".").stdout.encode())
    assert abs(int(re.search(r"(\d+) bytes", said["message"])[1]) - spared) < 20
    left = GUIDE.replace(f"{TEXT}\n- A zebra.", POINTER).replace("\n", newline)
    assert repo.read("AGENTS.md") == repo.read(".github/copilot-instructions.md") == left
    assert "A zebra." in repo.read(entry.file) and entry.when == ("commit",)
    assert repo.json("check") == []
    repo.commit()
    assert repo.json("check") == []


def test_a_heading_with_sections_below_is_one_finding_and_one_step(repo):
    parts = "".join(f"### Part {n}\n\n{TEXT}\n- Word{n}.\n\n" for n in range(8))
    guide = f"# Shop\n\n## Releases\n\nRead on.\n\n{parts}## Tests\n\nRun them.\n"
    committed(repo, {"AGENTS.md": guide})
    moved = apply(repo, 0).entries
    assert "Point" not in repo.read("AGENTS.md") and "###" not in repo.read("AGENTS.md")
    assert len(moved) == 9 and repo.read("AGENTS.md").count("Without memtui") == 1
    told = repo.run("slice", ".", "--task", "release").stdout
    assert re.findall(r"Read on|Word\d", told) == ["Read on", *(f"Word{n}" for n in range(8))]
    assert suggested(repo) == []
    repo.run("undo")
    assert (repo.read("AGENTS.md"), repo.entry_files()) == (guide, {})


def test_a_stored_entry_says_who_loses_it(repo):
    id = repo.add(f"{TEXT}\n- A zebra.", "--title", "Pull requests")
    repo.add(TEXT, "--title", "Commits", "--priority", "high")
    repo.run("sync", "--to", "agents")
    assert "synced files" in suggested(repo)[0].evidence[1]
    apply(repo, 0)
    assert repo.entry(id)["when"] == ["pr"]
    assert "zebra" not in repo.read("AGENTS.md") and f"memtui show {id}" in repo.read("AGENTS.md")


def test_a_dismissal_can_be_undone_and_outlasts_edits_and_clones(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.run("check", "--fix")
    assert repo.inbox() == []
    apply(repo, 1)
    assert suggested(repo) == [] and repo.read("AGENTS.md") == GUIDE
    repo.run("undo")
    apply(repo, 1)
    repo.run("edit", id_of(repo, "Commits"), "--text", f"{TEXT}\n- An okapi.")
    repo.commit()
    repo.git("clone", "-q", ".", str(clone := repo.root.parent / "clone"))
    assert suggested(type(repo)(clone)) == []


def test_a_dismissal_can_be_undone_and_redone_once_it_is_committed(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.add("Use uv")
    apply(repo, 1)
    for is_committed in (True, False, True):
        for step, number in ((repo.memory().undo, 1), (repo.memory().redo, 0)):
            if is_committed:
                repo.commit()
            step()
            assert len(suggested(repo)) == number


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_parts_that_name_a_path_or_another_command_stay_byte_for_byte(repo, newline):
    checks = "Check it:\n\n```sh\nmake lint\n```"
    body = f"Keep to these:\n{TEXT}\n{EARLY}- Use `git commit -s`.\n\n{checks}\n\nA zebra."
    guide = "# Shop\n\n## Commits\n\n{}\n\n## Tests\n\nRun them.\n".format
    committed(repo, {"AGENTS.md": guide(body).replace("\n", newline), "CHANGELOG.md": "None.\n"})
    (finding,) = suggested(repo)
    doubts = [part.doubt for part in finding.fixes[0].parts if part.doubt]
    assert doubts == ["runs git mv", "names CHANGELOG.md", "runs make lint"]
    assert finding.message.startswith("Part of “Commits” might wait for a commit")
    before = len(repo.run("slice", ".").stdout.encode())
    (entry,) = apply(repo, 0).entries
    spared = before - len(repo.run("slice", ".").stdout.encode())
    assert abs(int(re.search(r"(\d+) bytes", finding.message)[1]) - spared) < 20
    left = guide(f"{POINTER}\n\nKeep to these:\n{EARLY}\n{checks}")
    assert repo.read("AGENTS.md") == left.replace("\n", newline)
    assert entry.body == f"Keep to these:\n{TEXT}\n\n- Use `git commit -s`.\n\nA zebra."
    assert suggested(repo) == []


def test_a_subheading_is_suggested_but_not_one_of_checks_to_run(repo):
    checks = "".join(f"- Run `make check{n}` and read what it says.\n" for n in range(12))
    guide = "## Work\n\nBe kind.\n\n### Commits\n\n{}\n\n### Before every PR\n\n" + checks
    committed(repo, {"AGENTS.md": guide.format(TEXT)})
    (entry,) = apply(repo, 0).entries
    assert (entry.title, entry.body) == ("Work › Commits", TEXT)
    assert repo.read("AGENTS.md") == guide.format(POINTER) and suggested(repo) == []


def test_a_stored_entry_is_cut_in_two(repo):
    repo.add(f"{TEXT}\n- Always use `git mv`.", "--title", "Commits")
    parts = [(entry.body, entry.when) for entry in apply(repo, 0).entries]
    assert parts == [(TEXT, ("commit",)), ("- Always use `git mv`.", ())]
    assert repo.json("check") == []


def test_the_line_that_is_left_outlasts_its_entry_and_is_reported_once_none_is_left(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    (entry,) = apply(repo, 0).entries
    newer = repo.add("Say why", "--supersedes", entry.id, "--when", "commit", "--scope", "web")
    repo.commit()
    assert repo.json("check") == []
    repo.run("archive", newer)
    (finding,) = repo.memory().health.findings()
    assert finding.message == "AGENTS.md points to entries for a commit, and none is left"
    repo.memory().health.fix(finding.fixes[0])
    assert repo.read("AGENTS.md") == "# Shop\n\n## Tests\n\nRun them.\n"


def test_it_says_when_no_hook_would_send_the_text(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    assert "run `memtui install`" in repo.run("check").stdout
    repo.run("install", "claude")
    assert "memtui install" not in repo.run("check").stdout


def test_a_pointer_that_comes_to_reach_another_host_is_dead_for_it(repo):
    committed(repo, {"GEMINI.md": "@CONTRIBUTING.md\n", "CONTRIBUTING.md": GUIDE})
    assert "It will be only for gemini" in suggested(repo)[0].evidence[-1]
    (waiting,) = apply(repo, 0).entries

    def dead():
        return [f["message"] for f in repo.json("check") if f["kind"] == "dead pointer"]

    assert dead() == []
    committed(repo, {"CLAUDE.md": "@CONTRIBUTING.md\n", "AGENTS.md": "Be brief.\n"})
    assert dead() == ["CONTRIBUTING.md points to entries for a commit, and none is for claude"]
    repo.run("edit", waiting.id, "--agent", "all")
    assert dead() == []
