"""`check --diff` lists what a range does to the sections of the team's own files."""

import re

import pytest

from support.documents import GUIDE, committed, id_of


@pytest.mark.parametrize("span", ["HEAD~..HEAD", "HEAD~"])
def test_sections_that_came_went_moved_or_were_reworded_are_listed(repo, span):
    committed(repo, {"CLAUDE.md": GUIDE, "services/CLAUDE.md": "## Money\n\nCents.\n"})
    repo.run("edit", id_of(repo, "Style"), "--text", "Use spaces.")
    repo.run("archive", id_of(repo, "Never"))
    repo.run("rescope", id_of(repo, "Release"), "--to", "services")
    committed(repo, {"CLAUDE.md": repo.read("CLAUDE.md") + "\n## Tests\n\nRun them.\n"})
    said = repo.run("check", "--diff", span).stdout.partition("in effect changes")[2]
    moved = "(moved from `CLAUDE.md` to `services/CLAUDE.md`)"
    assert [re.sub(r" guide \w+|Shop › ", "", line) for line in said.split("\n") if line] == [
        "### `the root`",
        "- changes (reworded in `CLAUDE.md`): `Style`",
        "- loses (in `CLAUDE.md`): `Never`",
        f"- loses {moved}: `Release`",
        "- gains (in `CLAUDE.md`): `Tests`",
        "### `services`",
        f"- gains {moved}: `Release`",
    ]


def test_other_markdown_changes_no_section(repo):
    committed(repo, {"CLAUDE.md": GUIDE})
    committed(repo, {"docs/plan.md": "## Plan\n\nShip.\n"})
    assert "in effect" not in repo.run("check", "--diff", "HEAD~").stdout
