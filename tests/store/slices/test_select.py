import os

import pytest

from memtui.store.repo import globs

BILLING = "services/billing"


@pytest.fixture
def filled(repo):
    repo.add("root")
    repo.add("billing", "--scope", BILLING)
    repo.add("sql", "--scope", "services", "--match", "*.sql")
    repo.add("route", "--scope", "web/routes/[id].tsx")
    return repo


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (".", ["root"]),
        (BILLING, ["root", "sql", "billing"]),
        (f"{BILLING}/pricing.py", ["root", "billing"]),
        (f"{BILLING}/not/yet.sql", ["root", "sql", "billing"]),
        ("Services/BILLING/pricing.py", ["root", "billing"]),
        ("services/billing-export/job.py", ["root"]),
        ("web/routes/[id].tsx", ["root", "route"]),
        ("web/routes/i.tsx", ["root"]),
    ],
)
def test_what_applies_root_first(filled, path, expected):
    for spelling in (path, str(filled.root / path)):
        assert [entry["body"] for entry in filled.json("slice", spelling)] == expected


def test_a_folder_labels_narrowed_entries_and_counts_those_below(filled):
    text = filled.run("slice", ".", cwd="services").stdout
    assert "(only `*.sql`) sql" in text
    assert "1 more entry in folders below" in text


def test_decomposed_and_composed_names_are_one_scope(repo):
    repo.add("x", "--scope", "cafe\u0301/")
    assert repo.slice("caf\u00e9/a.py") == ["x"]


def test_skills_and_task_entries_are_offered_by_name(repo):
    repo.add("the steps", "--type", "skill", "--title", "Release")
    repo.add("the checks", "--when", "review", "--title", "Reviewing")
    text = repo.run("slice", ".").stdout
    assert "Release" in text and "Reviewing" in text
    assert "the steps" not in text and "the checks" not in text
    assert "the checks" in repo.run("slice", ".", "--task", "Review").stdout


def test_a_stale_entry_is_delivered_with_a_mark(repo):
    repo.add("x", "--stale-after", "Jan 5, 2020")
    assert "stale: due for review since 2020-01-05" in repo.run("slice", ".").stdout


def test_a_budget_is_kept_with_whole_entries_and_the_rest_is_counted(repo):
    repo.add("vital " * 10, "--priority", "high")
    repo.add("near " * 10, "--scope", BILLING)
    for number in range(6):
        repo.add(f"far{number} 日本語 " * 10)
    for budget in range(0, 1200, 41):
        text = repo.run("slice", BILLING, "--budget", str(budget)).stdout
        assert len(text.encode()) <= budget
    text = repo.run("slice", BILLING, "--budget", "290").stdout
    assert (text.count("vital"), text.count("near")) == (10, 10)
    assert "6 entries left out" in text


def test_an_edit_that_keeps_size_and_time_is_seen(repo):
    file = repo.write(".memory/scopes/a.md", "one\n")
    assert repo.slice() == ["one"]
    before = file.stat()
    file.write_text("two\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert repo.slice() == ["two"]


def test_a_damaged_or_unwritable_index_changes_nothing(filled):
    expected = filled.slice(BILLING)
    (index,) = (filled.root / ".git/memtui").glob("index-*")
    index.write_bytes(b"garbage" * 1000)
    assert filled.slice(BILLING) == expected
    index.unlink()
    index.mkdir()
    assert filled.slice(BILLING) == expected


def test_negated_globs():
    assert [globs.fits(["*.py", "!gen/"], p) for p in ("a.py", "gen/a.py")] == [True, False]
    assert [globs.fits(["!*.md"], p) for p in ("a.py", "a.md")] == [True, False]
    assert not globs.fits(["/src/*.py"], "docs", is_folder=True)
