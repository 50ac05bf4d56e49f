"""Replays agents' real shell commands against rules, and lists the denials. Nothing is run.

    python -P tests/benchmarks/shell.py DATA [--name NAME]

Each folder in DATA stands for one repository, and holds:

    commands.jsonl   {"command", "cwd"} on each line, with /REPO for the checkout's path
    files.txt        its paths, which are made as empty files
    rules.json       a list of arguments for `memtui add`

Each verdict goes to verdicts-VERSION.jsonl beside them, or to the name that `--name` gives, to be
labelled. Run it with another installation's Python to measure that version.
"""

import argparse
import io
import json
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from importlib import import_module, metadata, util
from pathlib import Path


def checkout(folder, root):
    for name in (folder / "files.txt").read_text().splitlines():
        if not (root / name).is_dir() and not any(p.is_file() for p in (root / name).parents):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()
    git = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    program = str(Path(sys.executable).with_name("memtui"))
    rules = [[program, "add", *rule] for rule in json.loads((folder / "rules.json").read_text())]
    for command in ([*git, "init"], *rules, [*git, "add", "-A"], [*git, "commit", "-m", "Files"]):
        subprocess.run(command, cwd=root, check=True, capture_output=True)


def denial(root, command, cwd):
    """Return the hook's reason to deny a command, asked in this process to save the start-up."""
    is_current = util.find_spec("memtui.agents.hooks")
    hook = import_module("memtui.agents.hooks.main" if is_current else "memtui.agents.hook")
    folder = Path(cwd.replace("/REPO", str(root)))
    payload = {
        "session_id": "replay",
        "cwd": str(folder),
        "tool_name": "Bash",
        "tool_input": {"command": command.replace("/REPO", str(root))},
    }
    sys.stdin = io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))
    with redirect_stdout(io.TextIOWrapper(printed := io.BytesIO())) as output:
        hook.main(["claude", "PreToolUse"])
        output.flush()
        answer = json.loads(printed.getvalue() or "{}")
    return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def replay(folder, name):
    rows = [json.loads(line) for line in (folder / "commands.jsonl").read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        root = Path(scratch).resolve()
        checkout(folder, root)
        verdicts = [row | {"denial": denial(root, row["command"], row["cwd"])} for row in rows]
    (folder / f"verdicts-{name}.jsonl").write_text("".join(f"{json.dumps(v)}\n" for v in verdicts))
    print(f"{folder.name}: {sum(bool(v['denial']) for v in verdicts)} of {len(rows)} denied")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Replay shell commands against rules.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--name", default=metadata.version("memtui"))
    options = parser.parse_args()
    for commands in sorted(options.data.resolve().glob("*/commands.jsonl")):
        replay(commands.parent, options.name)
