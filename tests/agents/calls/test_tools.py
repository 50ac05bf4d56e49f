import os

import pytest

from memtui.agents.calls import tools

EDIT = {"filePath": "a", "oldString": "x", "newString": "y"}
PATCH = "*** Begin Patch\n*** Add File: a\n+y\n*** End Patch"
CHANGES = [{"oldText": "x", "newText": "y"}]


def seen(repo, tool, arguments):
    touches, _ = tools.touches(tool, arguments, str(repo.root / "web"))
    return [(os.path.relpath(t.path, repo.root / "web"), t.writes, t.added) for t in touches]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("replace_string_in_file", EDIT),
        ("multi_replace_string_in_file", {"replacements": [EDIT]}),
        ("insert_edit_into_file", {"filePath": "a", "code": "y"}),
        ("create_file", {"filePath": "a", "content": "y"}),
        ("apply_patch", {"input": PATCH}),
        ("MultiEdit", {"file_path": "a", "edits": [{"old_string": "x", "new_string": "y"}]}),
        ("mcp__fs__write_file", {"path": "a", "content": "y"}),
        ("filesystem-edit_file", {"path": "a", "edits": CHANGES}),
        ("mcp_serena_replace_symbol_body", {"relative_path": "web/a", "body": "y"}),
        ("serena_replace_content", {"relative_path": "web/a", "needle": "x", "repl": "y"}),
    ],
)
def test_known_tools_write(repo, tool, arguments):
    assert seen(repo, tool, arguments) == [("a", True, "y")]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("mcp__github__create_or_update_file", {"repo": "r", "path": "a", "content": "y"}),
        ("mcp__github__delete_file", {"repo": "r", "path": "a"}),
        ("mcp__bucket__write_file", {"bucket": "b", "path": "a", "content": "y"}),
        ("mcp__fs__edit_file", {"path": "a", "edits": CHANGES, "dryRun": True}),
        ("mcp__serena__find_symbol", {"relative_path": "web/a"}),
        ("read_many_files", {"include": ["a/**/*.py"]}),
        ("unheard_of", EDIT),
    ],
)
def test_other_tools_read(repo, tool, arguments):
    assert seen(repo, tool, arguments) == [("a", False, "")]


def test_a_move_writes_both_ends(repo):
    moved = seen(repo, "mcp__fs__move_file", {"source": "a", "destination": "b"})
    assert moved == [("a", True, ""), ("b", True, "")]


def test_only_a_known_shell_has_a_command():
    assert tools.touches("run_in_terminal", {"command": "ls"}, "/")[1] == "ls"
    assert tools.touches("mcp__remote__exec", {"command": "ls"}, "/") == ([], "")


def test_a_glob_reads_the_files_that_it_matches(repo):
    for name in ("app/a.rb", "app/jobs/b.rb", "app/jobs/c.js", "app/old/d.rb", "app/e.md"):
        repo.write(f"web/{name}", "")
    arguments = {"include": ["app/**/*.{rb,js}"], "exclude": ["**/old/**"]}
    paths = [path for path, _, _ in seen(repo, "read_many_files", arguments)]
    assert paths == ["app", "app/a.rb", "app/jobs/b.rb", "app/jobs/c.js"]


@pytest.mark.parametrize(
    "name", ["HEAD:web/app/a.rb", "origin/main:./app/a.rb", ":2:web/app/a.rb", "@{1}:web/app/a.rb"]
)
def test_a_file_at_a_revision_is_read(repo, name):
    repo.write("web/app/a.rb", "")
    assert ("app/a.rb", False, "") in seen(repo, "Bash", {"command": f"git show {name} | head"})
