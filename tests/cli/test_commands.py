import os
import subprocess
import sys

import pytest

from memtui.store.entries.kinds import TYPES


def test_outside_a_repository_it_says_so_in_one_line(repo, tmp_path):
    done = repo.spawn(cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, f"memtui: {tmp_path} is not in a git repository\n")


def test_looking_leaves_the_work_tree_alone(repo):
    for command in (["list"], ["slice", "."], ["log"], ["rotate"]):
        assert repo.json(*command) == []
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_paths_are_relative_to_the_current_folder_and_C_changes_it(repo, tmp_path):
    done = repo.spawn(
        "-C", str(repo.root), "-C", "services", "add", "x", "--scope", "billing", cwd=tmp_path
    )
    assert (len(done.stdout), done.stderr) == (9, "")
    assert repo.json("list", "billing", cwd="services")[0]["scope"] == "services/billing"
    assert repo.json("list", "services/billing-export") == []


def test_json_has_the_promised_keys(repo):
    repo.add("x")
    repo.propose("y")
    keys = {"id", "type", "status", "scope", "match", "title", "body", "supersedes", "file"}
    assert keys <= repo.json("list")[0].keys() & repo.json("slice", ".")[0].keys()
    assert keys | {"action", "target"} <= repo.inbox()[0].keys()
    assert (repo.root / repo.inbox()[0]["file"]).is_file()


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["add", " "], 1, "needs some text"),
        (["add", "x" * 2_000_000], 1, "at most"),
        (["add", "x", "--scope", "../elsewhere"], 1, "outside the repository"),
        (["add", "x", "--scope", ".git/hooks"], 1, ".git"),
        (["add", "x", "--forbid-content", "("], 1, "regular expression"),
        (["add", "x", "--type", "opinion"], 2, "opinion"),
        (["show", "zzzz"], 1, "no entry"),
        (["approve"], 2, "--all"),
        (["import", "missing.md"], 1, "not there"),
        (["browse"], 1, "needs a terminal"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(repo, arguments, status, words):
    assert words in repo.run(*arguments, status=status).stderr
    assert not (repo.root / ".memory").exists()


def test_an_ambiguous_prefix_lists_the_candidates(repo):
    for id in ("abc11111", "abc22222"):
        repo.write(f".memory/scopes/{id}.md", f"---\nid: {id}\n---\nx\n")
    assert "abc11111, abc22222" in repo.refused("show", "abc")
    assert repo.entry("ABC2")["id"] == "abc22222"


def test_escapes_never_reach_the_terminal(repo):
    id = repo.add("a\x1b]52;c;x\x07\u202e", "--why", "\x1b[2J", "--scope", "e\x1b/")
    for command in (["list"], ["show", id], ["slice", "e\x1b"], ["history", id], ["log"]):
        assert not {"\x1b", "\x07", "\u202e"} & set(repo.spawn(*command).stdout)


def test_edit_in_an_editor_keeps_the_text_when_it_is_invalid(repo, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    id = repo.add("before")
    monkeypatch.setenv("EDITOR", "sed -i.bak s/before/after/")
    repo.run("edit", id)
    monkeypatch.setenv("VISUAL", "sed -i.bak 's/^id:/type:/;s/after/precious/'")
    with open(repo.refused("edit", id).split()[-1]) as kept:
        assert "precious" in kept.read()
    for editor, cause in (("false", "status 1"), ("no-such-editor", "cannot run")):
        monkeypatch.setenv("VISUAL", editor)
        assert cause in repo.refused("edit", id)
    assert repo.slice() == ["after"]


def test_copy_does_not_claim_what_did_not_happen(repo):
    repo.add("x")
    done = repo.spawn("slice", ".", "--copy")
    assert ("not copied" in done.stderr) == (done.returncode == 1)


def test_a_warm_slice_loads_no_heavy_library(repo):
    repo.add("x", "--match", "*.py")
    repo.slice()
    done = repo.spawn("slice", "a.py", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "memtui.store.slices.select" in done.stderr
    assert not {"pydantic", "yaml", "git", "textual", "rich", "filelock"} & set(done.stderr.split())


def test_the_first_frame_waits_for_no_parser():
    code = "import sys, memtui.tui.app; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "textual" in done.stdout
    assert not {"pydantic", "yaml", "git", "filelock"} & set(done.stdout.split())


def test_the_shell_completes_commands_paths_and_the_ids_that_fit(repo, tmp_path):
    live = repo.add("Use uv")
    pending = repo.run("propose", "Pin every version").stdout.strip()

    def offered(line, **options):
        words = {"COMP_WORDS": f"memtui {line}", "COMP_CWORD": str(line.count(" ") + 1)}
        done = repo.spawn(env=os.environ | words | {"_MEMTUI_COMPLETE": "zsh_complete"}, **options)
        assert not done.stderr
        return done.stdout.split()

    assert offered("appr")[1] == "approve"
    assert offered("approve ") == ["plain", pending, "Pin", "every", "version"]
    assert offered(f"archive {live[:2]}") == ["plain", live, "Use", "uv"]
    assert offered("slice serv")[:2] == ["file", "serv"]
    assert offered("show ", cwd=tmp_path) == []
    assert live in offered(f"-C {repo.root} show ", cwd=tmp_path)


def test_a_list_shows_only_the_nearest_heading(repo):
    repo.write("AGENTS.md", "# Guide\n\n## Code\n\n### Width\n\n" + "Wrap at 100. " * 400)
    repo.run("import")
    assert repo.run("list", "--status", "proposed").stdout.endswith("  Code › Width\n")


def test_a_marked_row_shortens_its_heading_once(repo):
    id = repo.add("Wrap at 100.", "--title", "Guide › Formatting of the source code › Wrap lines")
    repo.run("archive", id)
    found = repo.run("search", "wrap", "--archived").stdout
    assert found.endswith("  [archived] Formatting of the source code › Wrap lines\n")


@pytest.mark.parametrize(
    ("editor", "left"),
    [
        ("true", 0),
        ("""sh -c 'echo More >> "$0"'""", 0),
        ("sh -c 'kill -INT $PPID; sleep 1'", 0),
        ("""sh -c 'echo More >> "$0"; kill -INT $PPID; sleep 1'""", 1),
    ],
)
def test_edit_leaves_a_scratch_file_only_for_unsaved_text(repo, tmp_path, editor, left):
    env = os.environ | {"EDITOR": editor, "TMPDIR": str(tmp_path)}
    done = repo.spawn("edit", repo.add("x"), env=env)
    assert len(list(tmp_path.glob("*.md"))) == done.stderr.count("Your text is kept") == left


@pytest.mark.parametrize(
    ("options", "answer", "status"), [([], b"n\n", 1), ([], b"y\n", 0), (["--yes"], b"n\n", 0)]
)
def test_removing_originals_asks_at_a_terminal(repo, options, answer, status):
    repo.write("AGENTS.md", "* Use uv.\n")
    repo.run("import")
    repo.run("approve", "--all")
    master, slave = os.openpty()
    os.write(master, answer)
    done = repo.spawn(
        "sync", "--to=none", "--remove-originals", *options, stdin=slave, input=None, timeout=60
    )
    os.close(master)
    os.close(slave)
    assert (done.returncode, done.stdout.count("-* Use uv.")) == (status, 1)
    assert ("Make these changes?" in done.stderr) == (not options)
    assert (repo.root / "AGENTS.md").exists() == (status == 1)


def test_only_a_new_entry_has_defaults(repo):
    assert "Default: fact." in " ".join(repo.run("add", "--help").stdout.split())
    assert "Default" not in repo.run("edit", "--help").stdout


def test_the_stores_readme_names_every_type(repo):
    repo.add("Money is integer cents")
    (line,) = (s for s in repo.read(".memory/README.md").split("\n") if s.startswith("type:"))
    assert [type for type in TYPES if type not in line] == []
