"""Repositories made from a data folder, which docs/benchmarks.md describes."""

import gzip
import json
import subprocess
import tarfile
from pathlib import Path

from benchmarks.stores import git
from benchmarks.timing import PROGRAM


def unpacked(data, name, scratch):
    with tarfile.open(Path(data) / f"{name}.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
    return sorted(path for path in (Path(scratch) / name).iterdir() if "__" in path.name)


def files_of(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not path.name.startswith("TREE.txt")
    }


def tree_of(project):
    return gzip.decompress((project / "TREE.txt.gz").read_bytes()).decode().splitlines()


def tasks_of(project):
    return [json.loads(line) for line in (project / "tasks.jsonl").read_text().splitlines()]


def repository(root, paths, files):
    """`paths` are empty, but for those that would be read as instructions."""
    root.mkdir(parents=True)
    git(root, "init", "-q")
    git(root, "config", "user.name", "Sample User")
    empty = {path: "" for path in paths if not path.endswith(("AGENTS.md", "CLAUDE.md"))}
    for name, text in (empty | files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    git(root, "add", "-Af")
    git(root, "commit", "-qm", "Sample")
    return root


def memtui(root, *arguments, input=""):
    done = subprocess.run(
        [PROGRAM, *arguments], cwd=root, input=input, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def holds(text, needle):
    return " ".join(needle.split()) in " ".join(text.split())
