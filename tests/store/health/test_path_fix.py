"""“Update the path” rewrites only what is exactly the path that moved, and shows it first."""

import pytest

from memtui.store.entries.entry import Entry
from memtui.store.health.code.path_fix import respelled
from support.documents import committed

MOVES = [("src/a.ts", "apps/src/a.ts"), ("web/img", "web/art/img"), ("doc/old.md", "doc/new.md")]


def fixed(text, scope=""):
    return respelled(Entry("id", "file.md", "", scope, ())._replace(body=text), MOVES).body


@pytest.mark.parametrize(
    "text",
    [
        "`apps/<app>/src/a.ts`, `apps/[id]/src/a.ts`, `${ROOT}/src/a.ts`, `{a,b}/src/a.ts`",
        "apps/<app>/src/a.ts, apps/[id]/src/a.ts, apps/(x)/src/a.ts, ü/src/a.ts, **/src/a.ts",
        "`img/`, `a.ts`, `@/src/a.ts`, `src/a.ts.map`, `web/img/*.png`, web/img/[id].png",
        "[doc/old.md](https://example.com/doc/old.md) and [`doc/old.md`](other.md)",
        "[old.md](doc/old.md)",
        "[`doc/old.md`][1]\n\n[1]: doc/old.md",
        '<a href="x">see doc/old.md now</a>',
    ],
)
def test_what_is_not_exactly_the_path_stays(text):
    assert fixed(text) == text


@pytest.mark.parametrize(
    ("scope", "before", "after"),
    [
        ("", "See src/a.ts:3 (**web/img/**).", "See apps/src/a.ts:3 (**web/art/img/**)."),
        ("", "Run `cat ./src/a.ts`", "Run `cat ./apps/src/a.ts`"),
        ("web", "An img is in `img/`", "An img is in `art/img/`"),
        ("src", "`./a.ts`", "`apps/src/a.ts`"),
        ("", "[`doc/old.md`](doc/old.md#top)", "[`doc/new.md`](doc/new.md#top)"),
        ("web", "[../doc/old.md](../doc/old.md)", "[../doc/new.md](../doc/new.md)"),
        ("web", "[the guide](/doc/old.md)", "[the guide](/doc/new.md)"),
        ("web", "[doc/old.md](../doc/old.md)", "[doc/new.md](../doc/new.md)"),
    ],
)
def test_the_whole_path_is_rewritten(scope, before, after):
    assert fixed(before, scope) == after


def drift(repo):
    return [found for found in repo.json("check") if found["kind"] == "drift"]


def test_check_shows_the_words_that_the_fix_then_writes(repo):
    text = "# G\n\nThe list is `src/a.ts`.\nOverride it in `apps/<app>/src/a.ts`.\n"
    committed(repo, {"AGENTS.md": text, "src/a.ts": "export const a = 1\n"})
    repo.git("mv", "src", "web/src")
    shown = "before: The list is `src/a.ts`.\n        after:  The list is `web/src/a.ts`.\n"
    assert shown in repo.run("check").stdout
    (finding,) = repo.memory().health.findings()
    repo.memory().health.fix(finding.fixes[0])
    assert repo.read("AGENTS.md") == text.replace("`src/", "`web/src/")


def test_a_name_matched_by_its_ending_has_no_fix(repo):
    committed(repo, {"AGENTS.md": "# G\n\nNot `images/`.\n", "lib/images/a.go": "package a\n"})
    repo.git("mv", "lib/images", "lib/legacy")
    assert [found["fixes"] for found in drift(repo)] == [["edit", "archive"]]


def test_a_bare_name_that_exists_beneath_the_entry_is_no_drift(repo):
    files = {"data/a.sql": "a\n", "web/src/data/b.ts": "b\n", "web/AGENTS.md": "Use `data/`.\n"}
    committed(repo, files)
    repo.git("rm", "-qr", "data")
    repo.commit()
    assert drift(repo) == []


def test_a_folder_that_was_scattered_has_not_moved(repo):
    committed(repo, {"AGENTS.md": "See `lib/`.\n", "lib/a.py": "a = 1\n", "lib/b.py": "b = 2\n"})
    repo.git("mv", "lib/a.py", "web")
    repo.git("mv", "lib/b.py", "services")
    assert [f["message"] for f in drift(repo)] == ["lib is gone, and its files are in 2 places"]


def test_a_file_added_beside_a_deleted_one_under_another_ending_is_named(repo):
    files = {"docs/setup.md": "Old.\n", "docs/setup.png": "x"}
    committed(repo, files | {"AGENTS.md": "See `docs/setup.md`.\n"})
    repo.git("rm", "-q", "docs/setup.md")
    committed(repo, {"docs/setup.mdx": "All new.\n", "docs/other.md": "Other.\n"})
    (found,) = drift(repo)
    assert (found["message"], found["fixes"]) == ("docs/setup.md was deleted", ["edit", "archive"])
    assert found["evidence"] == [
        "docs/setup.mdx was added in the same change, and may be the new name."
    ]
