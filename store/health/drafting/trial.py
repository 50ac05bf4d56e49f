"""Tries rules on the latest commits and on the files, in one walk for all of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.health import diff_rules
from memtui.store.repo import git
from memtui.store.repo.repository import Repository
from memtui.store.slices.rules import COMMENTS_TOO, spares_mentions
from memtui.store.storage import cache


class Trial(NamedTuple):
    """What a rule would have caught, a line each."""

    commits: Sequence[str] = ()
    files: Sequence[str] = ()
    """Those of HEAD that have a match, or for `edit`, that it reaches."""
    problem: str = ""
    spared_commits: int = 0
    spared_files: int = 0
    """How many more it would have caught, if it did not pass over mentions in comments."""


def key(rule: Entry) -> str:
    """Return all that a trial's result depends on in the rule."""
    return repr((rule.forbid, tuple(rule.place), rule.agents, spares_mentions(rule)))


def of(
    repository: Repository, rules: Sequence[Entry], pause: Callable[[], object] = lambda: None
) -> dict[str, Trial]:
    """Return each rule's trial, by id. Neither commits nor files show a command."""
    on_files = [rule for rule in rules if {"edit", "content"} & set(rule.forbid or ())]
    if not (on_files and (head := git.head(repository))):
        return {rule.id: Trial() for rule in rules}
    kept = cache.read(repository, "trials", head) or {}
    if new := [rule for rule in on_files if key(rule) not in kept]:
        files: dict[str, list[str]] = {}
        strict = {rule.id: _with_comments(rule) for rule in new if spares_mentions(rule)}
        tried = [*new, *strict.values()]
        try:
            files = diff_rules.in_files(repository, tried, pause)
            commits = diff_rules.in_latest_commits(repository, tried, pause)
        except Refusal as refusal:
            failed = {r.id: Trial((), files.get(r.id, ()), str(refusal)) for r in new}
            return {r.id: failed.get(r.id) or Trial(*kept.get(key(r), ())) for r in rules}
        for rule in new:
            wider = strict.get(rule.id, rule).id
            spared = (max(len(own[wider]) - len(own[rule.id]), 0) for own in (commits, files))
            kept[key(rule)] = (commits[rule.id], files[rule.id], "", *spared)
        cache.write(repository, "trials", kept, head)
    return {rule.id: Trial(*kept.get(key(rule), ())) for rule in rules}


def _with_comments(rule: Entry) -> Entry:
    forbid = rule.forbid or {}
    pattern = forbid["content"] + COMMENTS_TOO
    return rule._replace(id=rule.id + COMMENTS_TOO, forbid=forbid | {"content": pattern})
