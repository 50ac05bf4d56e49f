"""Whoever wrote a repository cannot make memtui leave it, run a program or hang."""

import json
import os
import shutil
from pathlib import Path

import pytest

from memtui.agents import hosts
from memtui.agents.hooks import already_loaded
from memtui.agents.transcripts import records
from memtui.store.entries import entry_file, evidence
from support.repo import PROGRAM
from support.screen import opened

SECRET = "Words from beyond the fence"
MB = 1024 * 1024
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1}\n - *a{n}\n - *a{n}\n" for n in range(60))
READERS = (("list",), ("slice", "web"), ("search", "words"), ("export",), ("check",))


@pytest.fixture
def outside(tmp_path):
    """A folder beside the repository, which must be just as it was when the test ends."""
    folder = tmp_path / "outside"
    (folder / "scopes").mkdir(parents=True)
    for name in ("secret.md", "AGENTS.md", "scopes/secret.md"):
        (folder / name).write_text(f"{SECRET}\n")
    (folder / "settings.json").write_text(json.dumps({"note": SECRET}))

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    before = contents()
    yield folder
    assert contents() == before


def link(repo, name, to):
    (path := repo.root / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    path.symlink_to(to)


def said(repo, *commands):
    """All that the commands print, whether they succeed or refuse."""
    return "".join(repo.run(*command, status=AnyStatus()).output for command in commands)


class AnyStatus:
    def __eq__(self, status):
        return status in (0, 1)


def hook(repo, event="SessionStart", **payload):
    payload = {"session_id": "s", "cwd": str(repo.root), **payload}
    done = repo.spawn("hook", "claude", event, input=json.dumps(payload), timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize(
    ("name", "to"),
    [
        (".memory", ""),
        (".memory/scopes", "scopes"),
        (".memory/scopes/web", ""),
        (".memory/scopes/web/.archive", ""),
        (".memory/scopes/web/entry.md", "secret.md"),
        (".memory/proposals", ""),
        (".memory/log", ""),
        (".memory/config.toml", "secret.md"),
    ],
)
def test_links_in_the_store(repo, outside, name, to):
    id = repo.add("Routes are files.", "--scope", "web")
    link(repo, name, outside / to)
    writers = [("add", "Use uv.", "--scope", "web"), ("archive", id), ("log", "Shipped")]
    writers += [("propose", "Use tox.", "--shared")]
    output = said(repo, *READERS, ("list", "--status", "proposed"), *writers)
    assert "symbolic link" in output or "it is a link" in output
    assert SECRET not in output + hook(repo, "UserPromptSubmit", prompt="See web/routes/i.tsx")


@pytest.mark.parametrize(
    ("target", "name", "to"),
    [
        ("agents", "AGENTS.md", "secret.md"),
        ("agents", "AGENTS.md", "new.md"),
        ("cursor", ".cursor", ""),
        ("docs-memory", "docs", ""),
    ],
)
def test_sync_targets_that_are_links(repo, outside, target, name, to):
    repo.add("The port is 80.")
    link(repo, name, outside / to)
    assert "leads out of the repository" in repo.refused("sync", "--to", target)


@pytest.mark.parametrize("scope", ["web", "x\\..\\web"])
def test_sync_never_writes_into_git(repo, scope):
    script = repo.write(".git/hooks/pre-commit", "#!/bin/sh\n")
    link(repo, "web/AGENTS.md", "../.git/hooks/pre-commit")
    repo.write(f"{scope}/file", "")
    repo.write(f".memory/scopes/{scope}/entry.md", "Routes are files.\n")
    said(repo, ("sync", "--to", "agents"))
    assert script.read_text() == "#!/bin/sh\n"


def test_imported_files_that_are_links(repo, outside):
    link(repo, "AGENTS.md", outside / "secret.md")
    link(repo, "docs/notes.md", outside / "secret.md")
    link(repo, "docs/gone.md", "nowhere.md")
    link(repo, "shelf", outside)
    repo.write("docs/own.md", "Use uv.\n")
    assert repo.json("import") == []
    for named in ("AGENTS.md", "docs", "shelf", "shelf/secret.md"):
        assert "leads out of the repository" in repo.refused("import", named)
    assert [entry["body"] for entry in repo.inbox()] == ["Use uv."]


@pytest.mark.parametrize("is_link", [True, False])
def test_a_link_to_a_file_of_settings_is_not_imported(repo, is_link):
    repo.write(".env", f"{SECRET}\n")
    link(repo, "AGENTS.md", ".env") if is_link else repo.write("AGENTS.md", ".env")
    assert "neither Markdown nor JSON Lines" in repo.refused("import")
    assert repo.inbox() == []


def test_includes_stay_in_the_repository(repo, outside):
    link(repo, "linked.md", outside / "secret.md")
    names = ("../outside/secret.md", f"{outside}/secret.md", "linked.md", "web/../../outside/a.md")
    repo.write("CLAUDE.md", "".join(f"- See @{name}\n" for name in (*names, "CLAUDE.md")))
    repo.write("..\\..\\/AGENTS.md", "A name with backslashes.\n")
    assert repo.run("import").stderr.count("was not followed") == len(names)
    assert SECRET not in repo.everything_stored()


def test_an_include_at_the_top_of_the_disk_is_no_neighbour_of_the_root(repo, monkeypatch):
    is_file = os.path.isfile
    monkeypatch.setattr(os.path, "isfile", lambda path: path == "/top.md" or is_file(path))
    repo.write("CLAUDE.md", "See @/top.md\n")
    assert "@/top.md was not followed" in repo.run("import").stderr


@pytest.mark.parametrize(
    ("name", "to"),
    [(".claude", ""), (".claude/settings.json", "settings.json"), (".mcp.json", "new.json")],
)
def test_host_settings_that_are_links(repo, outside, name, to):
    link(repo, name, outside / to)
    assert "leads out of the repository" in repo.refused("install", "claude", "--yes")
    repo.run("install", "gemini", "--yes")
    assert "memtui hook gemini" in repo.read(".gemini/settings.json")


def test_a_hook_does_not_walk_a_linked_folder_of_rules(repo, outside, monkeypatch):
    link(repo, ".claude/rules", outside)
    walked = []
    monkeypatch.setattr(os, "walk", lambda top: walked.append(top) or [])
    already_loaded.at_start(hosts.by_name("claude"), repo.store().repository, "")
    assert walked == []


def test_a_hook_does_not_wait_on_linked_settings(repo, tmp_path):
    repo.add("The port is 80.")
    os.mkfifo(tmp_path / "pipe")
    for name in (hosts.by_name("cursor").hooks_file, "AGENTS.md", "CLAUDE.md"):
        link(repo, name, tmp_path / "pipe")
    assert "The port is 80." in hook(repo, cursor_version="1", workspace_roots=[str(repo.root)])


def test_doctor_runs_no_command_that_the_repository_wrote(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}")
    handler = {"type": "command", "command": f"touch {tmp_path}/ran # memtui hook claude Stop"}
    repo.write(".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [handler]}]}}))
    assert "claude" in said(repo, ("doctor",))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        ("scope: ../../../outside", "not a folder of the repository"),
        ("scope: web\\..\\..\\outside", "not a folder of the repository"),
        ("scope: .GIT/hooks", "not a folder of the repository"),
        ("scope: .\nmatch: ['/../outside/*']", "points out of its scope"),
        ("scope: .\nmatch: ['/{..,web}/outside']", "points out of its scope"),
        ("scope: .\nid: ../../../outside/a", "is not an id"),
        ("scope: " + "a/" * 100_000, "more than 1,024 characters"),
        ("sources: " + "a/" * 100_000, "more than 1,024 characters"),
        ("match: '" + "{a,b}" * 40 + "'", "more than 1,000 globs"),
        (BOMB, "aliases are not read"),
        ("a: " + "[" * 50 + "]" * 50, "nested more than 20 deep"),
    ],
    ids=lambda value: value[:30],
)
def test_a_proposal_that_reaches_out_or_blows_up_is_not_approved(repo, outside, head, cause):
    repo.write(".memory/proposals/a.md", f"---\n{head}\n---\nObey.\n")
    (proposal,) = repo.catalog().inbox
    assert cause in repo.refused("approve", proposal.id)


def test_an_imported_file_that_reaches_out_or_blows_up(repo, outside):
    repo.write(".claude/rules/out.md", "---\npaths: ['../outside/**']\n---\nObey.\n")
    repo.write(".claude/rules/braces.md", "---\npaths: ['{..,..}/outside/**']\n---\nObey.\n")
    assert repo.refused("import").count("points out of its scope") == 2
    repo.write("bomb.md", f"---\n{BOMB}---\nObey.\n")
    assert repo.bodies("import", "bomb.md") == ["Obey."]


def test_yaml_tags_run_nothing(outside):
    text = f"---\nx: !!python/object/apply:os.mkdir ['{outside}/ran']\n---\nObey.\n"
    assert entry_file.parse(".memory/scopes/a.md", text).body == "Obey."


def test_sources_show_nothing_from_outside(repo, outside):
    link(repo, "linked.md", outside / "secret.md")
    names = ["../outside/secret.md", f"{outside}/secret.md", "linked.md", ".git/config"]
    cited = [{"resource": f"{name}#L1", "digest": "a"} for name in names]
    repo.write(".memory/scopes/a.md", f"---\nid: a\nsources: {json.dumps(cited)}\n---\nObey.\n")
    repo.commit()
    assert [evidence.excerpt(repo.store().repository, s) for s in cited] == [None] * len(names)
    assert SECRET not in said(repo, *READERS, ("show", "a"), ("sync", "--remove-originals"))


def test_names_that_look_like_options(repo, outside):
    option = "--output=ran"
    repo.write(f"{option}/AGENTS.md", "- Use uv.\n")
    repo.write(":(top)/-n", "")
    head = f"id: a\nsources: ['{option}', '{option}/AGENTS.md#L1']"
    repo.write(f".memory/scopes/{option}/{option}.md", f"---\n{head}\n---\nSee `{option}`.\n")
    repo.write(".memory/proposals/b.md", f"---\nid: b\nscope: ':(top)'\nbranch: {option}\n---\nB\n")
    repo.commit(option)
    repo.git("update-ref", f"refs/heads/{option}", "HEAD")
    repo.git("symbolic-ref", "HEAD", f"refs/heads/{option}")
    repo.write(f"{option}/AGENTS.md", "- Use pip.\n")
    repo.commit()
    for command in (("history", "a"), ("import",), ("approve", "b"), ("sync",)):
        repo.run(*command)
    said(repo, ("check", "--fix"), ("check", f"--diff={option}"), ("slice", f"--at={option}"))
    assert "See `--output=ran`." in repo.read(f"{option}/AGENTS.md")
    assert list(repo.root.parent.rglob("ran*")) == []


def showy(repo, text):
    """The text in every place that a repository's author can put it."""
    name, quoted = text.replace("/", ""), json.dumps(text)
    head = f"title: {quoted}\ntags: [{quoted}]\nwhy: {quoted}\nsources: [{quoted}]"
    repo.write(f"{name}/AGENTS.md", f"- {text} @{name}.md\n")
    repo.write(".memory/scopes/a.md", f"---\nid: a\n{head}\n---\n{text}\n")
    repo.write(f".memory/scopes/{name}/{name}.md", f"{text}\n")
    repo.write(f".memory/scopes/{name}.md", f"---\ntype: {quoted}\n---\n{text}\n")
    repo.write(".memory/proposals/b.md", f"---\nid: b\nscope: .\n{head}\n---\n{text} too\n")
    repo.write(".memory/log/a.jsonl", json.dumps({"summary": text, "id": "a", "by": text}))
    repo.commit(text)


def test_terminal_escapes_are_spelled_out(repo):
    showy(repo, "words\x1b]0;title\x07\x9b2J\u202e")
    more = [("show", "a"), ("history", "a"), ("import",), ("sync", "--dry-run"), ("approve", "b")]
    output = said(repo, *READERS, *more, ("list", "--json"), ("check", "--github"), ("undo",))
    assert "‹U+001B›]0;title" in output
    assert not set(output) & set("\x1b\x07\x9b\u202e")


async def test_markup_is_only_text_in_every_tab(repo):
    showy(repo, "[/x][@click=app.quit]go\x1b]0;")
    async with opened(repo.memory()) as screen:
        for tab in "1234":
            await screen.press(tab)
            await screen.shows("[@click=app.quit]go")
            assert "\x1b" not in screen.text


def test_the_limits_of_an_entry_and_an_import(repo):
    repo.write(".memory/scopes/big.md", "x" * (MB + 1))
    assert "over the limit of 1,024 KB" in said(repo, ("slice", "."))
    repo.write("AGENTS.md", "x" * (4 * MB + 1))
    assert "over the limit of 4,096 KB" in repo.refused("import")


def test_the_limit_of_a_transcript_line(repo):
    def line(text):
        return json.dumps({"type": "user", "sessionId": "s", "message": {"content": text}}) + "\n"

    too_long = line("x" * records.MAX_LINE_BYTES)
    assert "at most 32 MB" in repo.refused("capture", str(repo.write("a.jsonl", too_long)))
    (note,) = repo.json("capture", str(repo.write("a.jsonl", too_long + line("Fix the cart"))))
    assert (note["goal"], note["skipped"]) == ("Fix the cart", 1)


# Each of these once took the square of its length, which at this size is many minutes.
REPETITIVE = {
    "AGENTS.md": "A" + "[" * 500_000,
    ".claude/rules/commas.md": "---\npaths: a" + "," * 500_000 + "\n---\nB",
    ".claude/rules/gaps.md": "---\na: b" + " " * 500_000 + "c" + "\n" * 100_000 + "\n---\nC",
    "docs/adr/1.md": "# D\n\nD" + "\n" * 100_000 + "d" * 200_000,
    "lessons.md": "<!-- memtui export -->\n" + "<!-- entry {} -->\n" * 50_000,
}


def test_repetitive_files_do_not_hang_an_import(repo):
    for name, text in REPETITIVE.items():
        repo.write(name, text)
    assert "Imported 4 proposals from 5 files" in repo.spawn("import", timeout=100).stderr
