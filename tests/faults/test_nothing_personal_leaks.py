"""No command puts a personal entry's words or id where git, or a teammate, would see them."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

from memtui.store.errors import Refusal
from memtui.store.health import fixing
from support.repo import Repo

WORD = "quokka"
TARGETS = "agents claude gemini claude-rules cursor copilot skills decisions docs-memory"


class Watched:
    """Runs commands, commits all that each leaves, and looks for anything personal."""

    def __init__(self, repo):
        self.repo, self.marks = repo, {WORD}

    def __call__(self, *arguments, status=0):
        done = self.repo.run(*arguments, status=status)
        self.look()
        return done.stdout.split()

    def look(self):
        memory = self.repo.memory()
        self.marks |= {e.id for e in memory.catalog().everything() if e.is_mine}
        if (pending := memory.git.pending()).files:
            memory.git.commit(pending, pending.message)
        self.repo.git("add", "--all", "--force", "--", ".", ":!CLAUDE.local.md")
        every_object = ["git", "cat-file", "--batch-all-objects", "--batch"]
        stored = subprocess.check_output(every_object, cwd=self.repo.root).decode("latin-1")
        self.assert_clean(stored + self.repo.git("ls-files"))

    def assert_clean(self, text):
        assert [mark for mark in self.marks if mark in text.lower()] == []


def test_nothing_personal_is_in_git_after_any_command(repo, monkeypatch):
    repo.write("AGENTS.md", "# Ours\n\nBe kind.\n")
    repo.write(".gitignore", "CLAUDE.local.md\n")
    repo.write(".memory/config.toml", "[budgets]\nfacts = 1\n")
    repo.commit()
    run, start = Watched(repo), repo.git("rev-parse", "HEAD")
    (team,) = run("add", "Prices are whole cents.")
    run("sync", *(f"--to={target}" for target in TARGETS.split()))
    (section,) = (entry["id"] for entry in repo.json("list", "--origin", "files"))

    for whose in ("--mine", "--everywhere"):
        (id,) = run("add", f"- A {WORD} one.\n- A {WORD} two.", "--title", WORD, whose)
        run("edit", id, "--why", WORD, "--stale-after", "2001-01-01")
        (id,) = run("add", f"- The {WORD} one.\n- The {WORD} two.", "--supersedes", id)
        run("archive", id, "--why", WORD)
        run("restore", id)
        run("rescope", id, "--to", "services")
        run("confirm", id)
        run("cut", id)
        parts = [e["id"] for e in repo.json("list", "--origin", "mine") if id in e["supersedes"]]
        run("merge", team, parts[0], status=1)
        run("add", f"{WORD} both", "--supersedes", team, "--supersedes", parts[0], status=1)
        run("merge", *parts)
        run("undo")
        run("redo")
    for type in ("skill", "decision", "rule"):
        (mine,) = run("add", f"A {WORD} {type}.", "--mine", "--type", type, "--match", "*.py")
    run("add", f"No {WORD}.", "--mine", "--forbid-content", "pricing")
    run("add", "Prices are whole cents.", "--mine", "--why", WORD)
    run("add", "Prices are whole cents.", "--mine", "--tag", WORD)
    (moving,) = run(
        "add", f"{WORD} in `services/search/query.py`", "--mine", "--scope=services/search"
    )

    # Links from the team's entries.
    repo.memory().edit(team, related=[mine])
    repo.memory().propose("Ship on Mondays.", related=[mine], shared=True)
    run("propose", f"{WORD} anew", "--supersedes", mine, "--shared", status=1)
    run("propose", f"{WORD} anew", "--supersedes", mine)
    (proposal,) = run("propose", f"{WORD} proposed", "--mine")
    run("approve", proposal, "--under", section, status=1)
    run("merge", run("propose", "Ship daily.")[0], proposal, status=1)
    run("reject", run("propose", f"{WORD} refused", "--mine")[0], "--why", WORD)
    run("approve", "--mine", run("propose", f"{WORD} was for the team")[0])

    home = Repo(Path.home())
    files = [
        repo.write("CLAUDE.local.md", f"# {WORD}\n\nIgnored {WORD}.\n"),
        home.write(
            f"{WORD}.md",
            "# Ours\n\nBe kind.\n\n" + "".join(f"# {n}\n\n{WORD} {n}\n\n" for n in range(25)),
        ),
        home.write("log.jsonl", json.dumps({"date": "2025-01-01", "summary": WORD}) + "\n"),
    ]
    run("import", "--split", "AGENTS.md", *map(str, files))
    run("approve", "--all")
    run("import", "--replace-fragments")
    run("rotate", "--apply")
    repo.memory().rotate(repo.add(f"{WORD} rotated", "--mine"))
    repo.git("mv", "services/search", "services/finding")
    repo.commit()
    assert moving in run("check", "--fix")
    run("approve", "--all")
    run("sync", "--remove-originals")

    fixes = [fix for found in repo.memory().health.findings() for fix in found.fixes]
    applied = 0
    for fix in fixes:
        if fix.action in fixing.ACTIONS and any(entry.is_mine for entry in fix.entries):
            with suppress(Refusal):
                repo.memory().health.fix(fix)
                applied += 1
            run.look()
    assert applied

    repo.add(f"Stale {WORD}.", "--mine", "--stale-after", "2001-01-01")
    for format in ("markdown", "jsonl", "mcp", "okf"):
        for origin in ("store", "all"):
            said = repo.run("export", "--format", format, "--origin", origin, "-o", format + origin)
            assert "of mine" in said.stderr
    run.look()
    for options in (["--github"], ["--diff", start], ["--diff", start, "--json"]):
        run.assert_clean(repo.run("check", *options).output)
    copied = []
    monkeypatch.setattr("pyperclip.copy", copied.append)
    monkeypatch.setattr("pyperclip.paste", lambda: copied[-1])
    assert "of mine" in repo.run("slice", "--copy").stderr
    run.assert_clean(copied[-1])

    # Asked for by name, they do come out.
    repo.run("slice", "--copy", "--with-mine")
    assert WORD in copied[-1]
    assert WORD in repo.run("export", "--origin", "mine", "--format", "jsonl").stdout
