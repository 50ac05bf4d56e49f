"""`check --diff` gives one answer, however git is set up."""

import json

import pytest

from support.repo import Repo

FILLER = "".join(f"line {n}\n" for n in range(30))


def ruled(repo):
    repo.write("web/app.js", FILLER)
    repo.write("tools/old.js", FILLER.upper() + "console.log(1)\n")
    id = repo.add(
        *("No console.log", "--scope", "web", "--type", "rule"),
        *("--forbid-content", r"console\.log", "--enforce", "block"),
    )
    repo.commit()
    return id


def breaches(repo):
    repo.commit()
    found = json.loads(repo.run("check", "--diff", "HEAD~..HEAD", "--json", status=1).stdout)
    return [(finding["file"], finding["line"]) for finding in found]


def test_a_sha256_repository(tmp_path):
    repo = Repo(tmp_path / "long")
    repo.root.mkdir()
    repo.git("init", "-q", "--object-format=sha256")
    ruled(repo)
    repo.write("web/app.js", FILLER + "console.log(1)\n")
    assert breaches(repo) == [("web/app.js", 31)]


@pytest.mark.parametrize("attribute", ["-diff", "binary", "diff=blank"])
def test_no_attribute_hides_a_breach(repo, attribute):
    repo.write(".gitattributes", f"*.js {attribute}\n")
    repo.git("config", "diff.blank.textconv", "true")
    ruled(repo)
    repo.write("web/app.js", FILLER + "console.log(1)\n")
    assert breaches(repo) == [("web/app.js", 31)]


def test_a_file_moved_into_the_scope_is_new_to_the_rule(repo):
    ruled(repo)
    repo.git("mv", "tools/old.js", "web/old.js")
    assert breaches(repo) == [("web/old.js", 31)]
    repo.git("mv", "web/old.js", "web/older.js")
    repo.commit()
    repo.run("check", "--diff", "HEAD~..HEAD")


def test_changed_keys_are_told(repo):
    id = ruled(repo)
    repo.memory().edit(id, enforce="warn", priority="low")
    told = repo.run("check", "--diff", "HEAD").stdout
    assert "changes rule" in told and "enforce" in told and "priority" in told


SETTINGS = {
    "diff.noprefix": "true",
    "diff.mnemonicPrefix": "true",
    "diff.renames": "copies",
    "diff.renameLimit": "1",
    "diff.external": "false",
    "diff.context": "0",
    "diff.suppressBlankEmpty": "true",
    "diff.orderFile": "missing",
    "color.ui": "always",
    "core.quotePath": "true",
    "log.showSignature": "true",
    "log.showRoot": "false",
    "log.follow": "true",
    "log.date": "relative",
    "log.decorate": "full",
    "format.pretty": "oneline",
    "i18n.logOutputEncoding": "UTF-16",
    "status.showUntrackedFiles": "no",
    "status.renames": "false",
    "grep.patternType": "perl",
}


def test_no_setting_changes_an_answer(repo):
    id = ruled(repo)
    repo.write("web/café.js", "console.log(1)\n")
    repo.run("edit", id, "--why", "It is noisy")
    repo.commit("Déjà vu")
    repo.add("Uncommitted")

    def answers():
        pending = repo.memory().git.pending()
        return (
            repo.run("check", "--diff", "HEAD~..HEAD", "--json", status=1).stdout,
            repo.run("history", id).stdout,
            repo.run("slice", "web", "--at", "HEAD~").stdout,
            [(verb, file.path, file.lines()) for verb, file in pending.files],
        )

    before = answers()
    for name, value in SETTINGS.items():
        repo.git("config", name, value)
    assert answers() == before


def test_a_file_moved_out_of_the_scope_stays_under_the_rule(repo):
    ruled(repo)
    repo.git("mv", "web/app.js", "tools/app.js")
    repo.write("tools/app.js", FILLER + "console.log(1)\n")
    assert breaches(repo) == [("tools/app.js", 31)]


def test_only_new_matches_count_in_a_moved_folder_even_of_short_files(repo):
    repo.write("web/short.js", "a\n")
    repo.write("web/known.js", "console.log(0)\n")
    ruled(repo)
    repo.git("mv", "web", "app")
    repo.write("app/short.js", "a\nconsole.log(1)\n")
    assert [found for found in breaches(repo) if found[1]] == [("app/short.js", 2)]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_file_with_a_byte_order_mark_is_searched(repo, encoding):
    ruled(repo)
    repo.write("web/wide.js", "\ufeffa\r\nconsole.log(1)\r\n".encode(encoding))
    assert breaches(repo) == [("web/wide.js", 2)]


@pytest.mark.parametrize("option", ["--staged", "--diff=HEAD~..HEAD", "--diff=HEAD~"])
@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize(
    ("text", "kind"),
    [("Use ghp_" + "q7Rw2ZkP9xLm4VbT6nYc1HsD8fJg3KaE5uWo", "secret"), ("---\nid: [", "unreadable")],
)
def test_an_error_that_only_git_still_has(repo, option, is_deleted, text, kind):
    ruled(repo)
    file = repo.write(".memory/scopes/note.md", text)
    repo.git("add", "-A")
    if option != "--staged":
        repo.commit()
    assert [found["kind"] for found in repo.json("check", option, status=1)] == [kind]
    file.unlink() if is_deleted else file.write_text("Mended\n")
    repo.run("check")
    assert [found["kind"] for found in repo.json("check", option, status=1)] == [kind]
    assert "q7Rw" not in repo.run("check", option, status=1).output
