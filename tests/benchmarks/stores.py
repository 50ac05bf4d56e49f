"""Repositories to measure on: seeded, so that every run sees the same one."""

import json
import os
import random
import re
import subprocess
from pathlib import Path
from pydoc_data.topics import topics

from memtui.store.storage import scaffold

# Real English about code, from the interpreter's own help.
SENTENCES = sorted(
    {
        sentence
        for text in topics.values()
        for sentence in re.findall(r"[A-Z][\w ,()'-]{40,200}\.", " ".join(text.split()))
    }
)
WORDS = sorted({word for sentence in SENTENCES for word in re.findall(r"[a-z]{4,10}", sentence)})
# Every store has these, so that a timing can wait for known text.
FIRST = "Aardvarks come first"
DEEP = "apps/shop/src/billing/pricing.py"
QUERIES = [
    "how are keyword arguments evaluated?",
    "garbage collection",
    "what happens when an exception is raised in a generator",
    "descriptor",
    "make the debugger stop at the next breakpoint, then print the stack trace",
]


def use_scratch_home(folder):
    """No benchmark sees the settings or the agents of whoever runs it. The model stays in reach."""
    os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))
    for name in list(os.environ):
        if name.startswith(("CLAUDE_", "CODEX_", "COPILOT_", "XDG_", "MEMTUI_")):
            del os.environ[name]
    os.environ["HOME"] = str(folder)


def git(root, *arguments):
    identity = ["-c", "user.name=Sample User", "-c", "user.email=sample@example.com"]
    command = ["git", "-c", "gc.auto=0", *identity, *arguments]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def record(session, role, content):
    """A line of a Claude Code transcript."""
    message = {"role": role, "content": content}
    return json.dumps({"type": role, "sessionId": session, "message": message}) + "\n"


def made_up_paths(count, rng):
    folders = [f"{word}/" for word in rng.sample(WORDS, 20)]
    while len(folders) < count // 10:
        if (parent := rng.choice(folders)).count("/") < 8:
            folders.append(f"{parent}{rng.choice(WORDS)}/")
    suffixes = ["py", "ts", "md", "sql"]
    return [
        f"{rng.choice(folders)}{rng.choice(WORDS)}_{n}.{rng.choice(suffixes)}" for n in range(count)
    ]


def entry_text(number, rng, extra=""):
    body = " ".join(rng.sample(SENTENCES, 2)) + f" See `{rng.choice(WORDS)}_{number}()`."
    if number % 10 == 0:
        body += f"\n\n```python\ndef {rng.choice(WORDS)}_{number}(x):\n    return x + 1\n```"
    match = "match: ['*.py']\n" * (number % 7 == 0)
    return (
        f"---\nid: e{number:07}\ntype: {rng.choice(['fact', 'decision', 'lesson', 'rule'])}\n"
        f"title: {' '.join(rng.sample(WORDS, 5)).capitalize()}\n{match}{extra}"
        "verified: {by: 'human:Sample User', at: '2026-10-01T10:00:00Z'}\n"
        f"---\n{body}\n"
    )


def instruction_files(folders, rng):
    """A root AGENTS.md of 30 sections, and shorter ones above `DEEP` and in four folders."""

    def text(sections):
        parts = ["# Instructions\n"]
        for _ in range(sections):
            points = "".join(f"- {sentence}\n" for sentence in rng.sample(SENTENCES, 3))
            parts.append(f"## {' '.join(rng.sample(WORDS, 2)).capitalize()}\n\n{points}")
        return "\n".join(parts)

    nested = ["apps/shop", *rng.sample(folders, min(4, len(folders)))]
    return {"AGENTS.md": text(30)} | {f"{folder}/AGENTS.md": text(6) for folder in nested}


def build(root, entries, paths=None, *, in_one_scope=False):
    """The path `DEEP` inherits 40 stored entries at any size, unless all are put in its scope."""
    root, rng = Path(root), random.Random(entries)
    paths = [*(paths or made_up_paths(40_000, random.Random(0))), DEEP]
    folders = sorted({path.rpartition("/")[0] for path in paths} - {""})
    on_the_way = ["", "apps", "apps/shop", "apps/shop/src/billing"]
    elsewhere = [folder for folder in folders if not DEEP.startswith(folder + "/")]
    files = dict.fromkeys(paths, "") | scaffold.FILES
    files |= instruction_files(elsewhere, random.Random(0))
    for number in range(1, entries):
        scope = on_the_way[number % 4] if number < 40 else rng.choice(elsewhere)
        scope = on_the_way[-1] if in_one_scope else scope
        files[f".memory/scopes/{scope}/entry-e{number:07}.md"] = entry_text(number, rng)
    files[".memory/scopes/first.md"] = f"---\npriority: high\n---\n{FIRST}\n"
    for number in range(entries, entries + 300):
        scope = f"scope: '{elsewhere[number % 30 % len(elsewhere)]}'\n"
        files[f".git/memtui/inbox/e{number:07}.md"] = entry_text(number, rng, scope)
    root.mkdir(parents=True)
    git(root, "init", "-q")
    git(root, "config", "user.name", "Sample User")
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    git(root, "add", "-Af")
    git(root, "commit", "-qm", "Sample")
    return root
