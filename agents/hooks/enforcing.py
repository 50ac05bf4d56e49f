"""Checks whether a tool call breaks a rule, or changes approved memory without a person."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from memtui.agents.calls.call import Call, Touch
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Enforcement, Status
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices import rules
from memtui.store.slices.select import Slice
from memtui.store.storage.store import Store
from memtui.store.text.plain import fold, shorten

_CURATING = (
    *("add", "approve", "reject", "archive", "restore"),
    *("rescope", "edit", "undo", "redo", "uninstall"),
)
_PROPOSE = (
    "Only a person changes approved memory. Suggest it instead, with the `propose` tool or "
    '`memtui propose "TEXT" --scope PATH`; add `--supersedes ID` to replace an entry.'
)
_MOST_BYTES = 8 * 1024 * 1024


class Breach(NamedTuple):
    rule: Entry
    deed: str
    words: str = ""
    """Those that match. They stay out of the usage record, as they may be a secret."""

    @property
    def blocks(self) -> bool:
        return self.rule.enforce == Enforcement.BLOCK

    def __str__(self) -> str:
        rule = self.rule
        deed = f"{self.deed} (`{shorten(self.words, 80)}`)" if self.words else self.deed
        said = rule.body if rule.body_leads else ": ".join(filter(None, (rule.title, rule.body)))
        why = f"\nWhy: {fold(rule.why)[:1000]}" if rule.why else ""
        return f"{deed} breaks the team's rule {rule.id}.\n{(said or rule.title)[:2000]}{why}"


def self_approval(call: Call, touched: Sequence[tuple[Touch, RepoPath]]) -> str:
    """Return the reason to deny a call that would change approved memory, or "".

    This stops accidents. Against a determined agent, the boundary is code review.
    """
    for touch, repo_path in touched:
        path = repo_path.path.lower()
        is_open = path.startswith((f"{layout.SHARED}/", f"{layout.LOG}/"))
        is_ours = pathname.within(path, layout.MEMORY) or pathname.within(path, layout.PRIVATE)
        if touch.writes and is_ours and not is_open:
            return _PROPOSE
    if "memtui" in call.command:
        from memtui.agents.calls.shell import commands

        for words, _ in commands(call.command):
            program = os.path.basename(words[0]).removesuffix(".exe") if words else ""
            if program == "memtui" and _curates(words[1:]):
                return _PROPOSE
    return ""


def _curates(arguments: list[str]) -> bool:
    while arguments and arguments[0].startswith("-C"):
        arguments = arguments[2 if arguments[0] == "-C" else 1 :]
    if not arguments or {"-h", "--help", "--dry-run"} & set(arguments):
        return False
    return arguments[0] in _CURATING or bool({"--apply", "--remove-originals"} & set(arguments))


class Rules:
    def __init__(
        self, store: Store, slice_at: Callable[[RepoPath], Slice], report: Callable[[str], object]
    ) -> None:
        self._store, self._slice_at, self._report = store, slice_at, report

    def broken_by(
        self, call: Call, touched: Sequence[tuple[Touch, RepoPath]], here: RepoPath
    ) -> list[Breach]:
        """Return a breach for each rule that the call breaks, at most one for a rule."""
        checks: list[tuple[Entry, Callable[[Entry], Breach | None]]] = []
        for touch, repo_path in touched:
            if touch.writes:
                check = partial(_by_write, touch, repo_path.path)
                checks += [(rule, check) for rule in self._for_write(touch, repo_path)]
        if call.command:
            places = (here, *(repo_path for _, repo_path in touched))
            commanding = {
                rule.id: rule
                for repo_path in places
                for rule in self._at(repo_path)
                # A folder's slice also holds what only might match beneath it.
                if not (repo_path.is_folder and rule.match)
            }
            by_command = partial(_by_command, call.command)
            checks += [(rule, by_command) for rule in commanding.values()]
        broken: dict[str, Breach] = {}
        for rule, check_of in checks:
            try:
                if rule.id not in broken and (breach := check_of(rule)):
                    broken[rule.id] = breach
            except rules.TooSlow:
                self._report(f"rule {rule.id} was skipped: its pattern is too slow")
        return list(broken.values())

    def _at(self, repo_path: RepoPath) -> list[Entry]:
        return [entry for entry in self._slice_at(repo_path).entries if entry.forbid]

    def _for_write(self, touch: Touch, repo_path: RepoPath) -> list[Entry]:
        if not repo_path.is_folder:
            return self._at(repo_path)
        any_file = RepoPath(pathname.join(repo_path.path, "\0"), False)
        covering = [rule for rule in self._at(repo_path) if rule.place.reaches(any_file)]
        return covering + self._for_contents(repo_path) if touch.goes else covering

    def _for_contents(self, folder: RepoPath) -> list[Entry]:
        """Return the rules that forbid editing something inside the folder."""
        scopes = [
            RepoPath(origin.scope_of(name), True)
            for origin in self._store.origins
            for name, entries in self._store.walk(origin.live_folder(folder.path))
            if any(entry.forbid and entry.status == Status.LIVE for entry in entries)
        ]
        found = (rule for scope in (folder, *scopes) for rule in self._at(scope))
        freezing = {rule.id: rule for rule in found if (rule.forbid or {}).get("edit")}.values()
        repository = self._store.repository

        def is_there(repo_path: RepoPath) -> bool:
            is_inside = pathname.within(repo_path.path, folder.path)
            return is_inside and os.path.lexists(repository.locate(repo_path.path))

        named = [rule for rule in freezing if any(map(is_there, _named_by(rule)))]
        if named or not any(rule.match for rule in freezing):
            return named
        from memtui.store.repo import git
        from memtui.store.repo.file_tree import Tree

        # Git's list leaves out the likes of node_modules, which would take too long to walk.
        tree = Tree(git.files(repository, folder.path))
        return [rule for rule in freezing if tree.reaches_any(rule.place)]


def _named_by(rule: Entry) -> list[RepoPath]:
    return rule.place.anchors() if rule.match else [RepoPath(rule.scope, True)]


def _by_write(touch: Touch, path: str, rule: Entry) -> Breach | None:
    forbid = rule.forbid or {}
    if forbid.get("edit"):
        return Breach(rule, f"Changing {path or 'the root'}")
    if touch.added and forbid.get("content"):
        words = rules.broken_by_text(rule, *_before_and_after(touch))
        return Breach(rule, f"What is added to {path}", words) if words else None
    return None


def _by_command(command: str, rule: Entry) -> Breach | None:
    if not (rule.forbid or {}).get("command"):
        return None
    from memtui.agents.calls import shell

    words = rules.broken_by_command(rule, *shell.as_run(command))
    return Breach(rule, "The command", words) if words else None


def _before_and_after(touch: Touch) -> tuple[str, str]:
    """Return the text before and after a write.

    It is the whole file where that can be worked out, since a match can begin outside the edit.
    """
    before = ""
    if os.path.isfile(touch.path):
        with open(touch.path, encoding="utf-8-sig", errors="replace") as file:
            before = file.read(_MOST_BYTES)
    added = touch.added.replace("\r\n", "\n")
    if touch.removed is None:
        return before, added
    if touch.removed and touch.removed in before:
        return before, before.replace(touch.removed, added)
    return touch.removed, added
