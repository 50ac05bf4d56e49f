"""A repository in which every kind of write can be made, and a table of those writes.

Each row reads what it needs, and returns the write itself, so that something can come in between.
"""

import os
import re
import shutil
from functools import partial

from memtui.agents.mcp import tokens
from memtui.agents.transcripts import capturing, sources
from memtui.store.entries.cases import Case
from memtui.store.health import for_milestones
from memtui.store.repo import layout
from memtui.store.storage import sessions
from support import transcripts
from support.documents import GUIDE
from support.remote import Remote
from support.repo import Repo
from support.sources import put

POINTS = "".join(f"- Point {n} says something that takes up a line.\n" for n in range(12))
MORE = f"\n## Commits\n\n{POINTS}\n## Old\n\nUse make.\n\n## Tools\n\nUse pnpm, not npm.\n"
EDIT = ("Edit", {"file_path": "web/a.py", "old_string": "a", "new_string": "b"}, "")


class World(Repo):
    """The repository, with its person's home, its remote and its source in the folder above."""

    @classmethod
    def build(cls, folder, monkeypatch):
        (folder / "home").mkdir()
        (folder / "home/.gitconfig").write_text(
            "[user]\nname = Ada Example\nemail = ada@example.com\n"
            "[init]\ndefaultBranch = main\ntemplateDir =\n[core]\nlogAllRefUpdates = false\n"
        )
        cls(folder / "shop").enter(monkeypatch)
        org, shop = Repo.init(folder / "org"), cls.init(folder / "shop")
        put(org, "org00001", "Money is cents.")
        org.commit()
        shop.write("AGENTS.md", GUIDE + MORE)
        shop.write("CLAUDE.md", "@AGENTS.md\n")
        shop.write("web/a.py", "a\n")
        shop.write(layout.EVALS, '[[case]]\nexpect = "Use tabs."\n')
        put(shop, "parts001", "- One part.\n- Another part.")
        put(shop, "plain001", "The port is 80.")
        put(shop, "warns001", "No force.", keys="type: rule\nforbid: {command: f}\nenforce: warn\n")
        shop.commit()
        memory = shop.memory()
        memory.archive(find(memory, "Use make."))
        memory.sources.add("org", "../org")
        shop.commit()
        put(org, "org00002", "Charts pin their images.")
        org.commit()
        shop.git("switch", "-qc", "theirs")
        put(shop, "offer001", "Queues are durable.")
        put(shop, "offer002", "Clocks drift.")
        shop.commit()
        shop.git("switch", "-q", "main")
        remote = Remote.of(shop)
        shop.git("branch", "-qD", "theirs")
        shop.git("remote", "set-url", "origin", "../remote.git")
        shop.git("remote", "set-head", "origin", "main")
        memory = shop.memory()
        memory.add("I like short answers.", mine=True)
        memory.add("Not yet shared.")
        memory.edit(find(memory, "Tag it."), "1. Tag it twice.")
        tokens.add("old", may_propose=False)
        for name in ("first", "second"):
            rows = transcripts.claude(f"The {name} wish", EDIT, session=name, cwd=shop.root)
            transcripts.write(folder / f"{name}.jsonl", rows)
        capture(memory, "first")()
        transcripts.write(folder / "first.jsonl", transcripts.claude("More", EDIT, session="first"))
        for repo in (org, shop, remote):  # Fewer files to copy.
            repo.git("gc", "-q", "--prune=now")
        return shop

    def enter(self, monkeypatch):
        monkeypatch.setenv("HOME", str(self.root.with_name("home")))
        return self

    def copy(self, folder):
        shutil.copytree(self.root.parent, folder, symlinks=True)
        return World(folder / self.root.name)

    def state(self):
        """All that was written, once the memory has been opened, without times and caches."""
        self.memory().catalog()
        private = (layout.MINE, layout.INBOX, layout.REJECTED, layout.UNDO_STEPS)
        private += (layout.MY_LOG, layout.DISMISSED, layout.SECTIONS)
        tops = [path for path in self.root.iterdir() if path.name != ".git"]
        tops += [*map(self.root.joinpath, private), self.root.with_name("home") / ".local"]
        files = {
            str(path.relative_to(self.root.parent)): _timeless(path.read_text())
            for top in tops
            for path in (top, *top.rglob("*"))
            if path.is_file() and not re.search(r"lock$|/\.gitignore$|pending|tokens", str(path))
        }
        files |= {name: "" for name in files if layout.UNDO_STEPS in name}
        repository = self.store().repository
        captured = {
            note.goal: ([*sessions.moments(repository, note)], [*sessions.edits(repository, note)])
            for note in sessions.notes(repository)
        }
        return files | captured | {"tokens": sorted(token.name for token in tokens.read())}


def _timeless(text):
    return re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", "", text)


def find(memory, words):
    catalog = memory.catalog()
    return next(entry for entry in (*catalog.sections, *catalog.entries) if words in entry.body)


def capture(memory, name):
    file = os.path.join(os.path.dirname(memory.repository.root), f"{name}.jsonl")
    return partial(capturing.capture, memory.repository, sources.opened(file))


def _drafted(memory):
    return next(draft for draft in memory.health.drafted_rules() if "pnpm" in draft.words)


def _when(memory):
    return next(for_milestones.findings(memory.store, memory.catalog())).fixes[0]


def _share(memory, words):
    return partial(memory.share, *memory.plan_share(find(memory, words)))


WRITES = {
    "edit a section": lambda m: partial(m.edit, find(m, "Use tabs."), "- Use spaces."),
    "supersede a section": lambda m: partial(m.add, "- Use both.", supersedes=find(m, "Use tabs.")),
    "archive a section": lambda m: partial(m.archive, find(m, "Use tabs.")),
    "restore a section": lambda m: partial(m.restore, find(m, "Use make.")),
    "move a section": lambda m: partial(m.rescope, find(m, "Use tabs."), to="web"),
    "store a section": lambda m: partial(m.rescope, find(m, "Use tabs."), into_store=True),
    "set when": lambda m: partial(m.health.fix, _when(m)),
    "cut": lambda m: partial(m.cut, m.get("parts001")),
    "merge": lambda m: partial(m.merge, m.get("parts001"), m.get("plain001")),
    "set keys": lambda m: partial(m.set_keys, m.get("parts001"), m.get("plain001"), tags=["a"]),
    "add mine": lambda m: partial(m.add, "I use vim.", mine=True),
    "add everywhere": lambda m: partial(m.add, "I use ed.", everywhere=True),
    "offer": lambda m: partial(m.offer, find(m, "short answers")),
    "withdraw": lambda m: partial(m.withdraw, m.get("plain001")),
    "share an entry": lambda m: _share(m, "Not yet shared."),
    "share a section": lambda m: _share(m, "Tag it twice."),
    "use": lambda m: partial(m.team.use, m.team.find("offer001")),
    "dismiss": lambda m: partial(m.team.dismiss, m.team.find("offer001")),
    "add a source": lambda m: partial(m.sources.apply, [m.sources.preview_add("two", "../org")]),
    "update a source": lambda m: partial(m.sources.apply, m.sources.preview("org")),
    "remove a source": lambda m: partial(m.sources.remove, "org"),
    "add a token": lambda m: partial(tokens.add, "new", may_propose=True),
    "revoke a token": lambda m: partial(tokens.revoke, "old"),
    "accept a rule": lambda m: partial(m.health.accept_rule, _drafted(m)),
    "dismiss a rule": lambda m: partial(m.health.dismiss_rule, _drafted(m)),
    "block": lambda m: partial(m.health.make_block, m.get("warns001")),
    "add a case": lambda m: partial(m.add_case, Case(prompt="Ports", expect=("plain001",))),
    "capture": lambda m: capture(m, "second"),
    "capture more": lambda m: capture(m, "first"),
}
