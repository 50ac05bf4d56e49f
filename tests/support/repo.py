"""A real git repository, and memtui's command line run in it."""

import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from memtui.cli.group import memtui
from memtui.store.api import Memory

PROGRAM = str(Path(sys.executable).with_name("memtui"))


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def init(cls, root):
        Path(root).mkdir(parents=True)
        repo = cls(root)
        repo.git("init", "-q")
        return repo

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout.rstrip("\n")

    def commit(self, message="Work"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def run(self, *arguments, status=0, cwd="", input=None):
        with chdir(self.root / cwd):
            done = CliRunner().invoke(memtui, arguments, input=input, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    def spawn(self, *arguments, **options):
        """The installed program, as a process of its own."""
        options = {"capture_output": True, "text": True, "cwd": self.root, "input": "", **options}
        return subprocess.run([PROGRAM, *arguments], **options)

    def diverge(self, ours, theirs):
        """Do one thing on main, and another on the branch `theirs`."""
        self.commit()
        self.git("switch", "-qc", "theirs")
        theirs()
        self.commit()
        self.git("switch", "-q", "main")
        ours()
        self.commit()

    def refused(self, *arguments):
        return self.run(*arguments, status=1).stderr

    def add(self, *arguments):
        return self.run("add", *arguments).stdout.strip()

    def propose(self, *arguments):
        return self.run("propose", *arguments).stdout.strip()

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def entry(self, id):
        return self.json("show", id)[0]

    def bodies(self, *arguments):
        return sorted(entry["body"] for entry in self.json(*arguments))

    def slice(self, path="."):
        return self.bodies("slice", path)

    def inbox(self):
        return self.json("list", "--status", "proposed")

    def memory(self):
        return Memory.open(self.root)

    def store(self):
        return self.memory().store

    def catalog(self):
        return self.memory().catalog()

    def entry_files(self):
        """The bytes of every entry and proposal, tracked or private."""
        return {
            str(path.relative_to(self.root)): path.read_bytes()
            for top in (".memory", ".git/memtui")
            for path in (self.root / top).rglob("*.md")
            if path.name != "README.md"
        }

    def everything_stored(self):
        return b"".join(
            os.fsencode(path) + path.read_bytes()
            for top in (".memory", ".git/memtui")
            for path in (self.root / top).rglob("*")
            if path.is_file()
        ).decode(errors="replace")
