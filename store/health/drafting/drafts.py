"""Lists the rules that can be drafted from the entries, and that nobody has settled."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from memtui.store.entries.drafted_rule import DraftedRule
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Action, Status
from memtui.store.health.drafting import prohibitions, spelling
from memtui.store.health.drafting.codebase import Codebase
from memtui.store.health.drafting.forbids import ClauseReader
from memtui.store.health.drafting.passages import PACKAGE_MANAGERS, passages
from memtui.store.repo import git
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository
from memtui.store.slices import rules
from memtui.store.storage import cache
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import digest, fold
from memtui.store.text.titles import CRUMB

_Found = tuple[str, str, dict[str, Any], str, tuple[str, ...], str, str, str, tuple[str, ...]]
"""The words, their lead-in, `forbid`, scope, globs, an example, their passage, what is unchecked
and what is left out."""


def standing(catalog: Catalog) -> list[Entry]:
    """Return the approved entries that may forbid something."""
    return [*_standing(catalog.sections), *catalog.picked(_standing)]


def _standing(entries: Sequence[Entry]) -> list[Entry]:
    live = (e for e in entries if e.status == Status.LIVE and not (e.is_uncommitted or e.borrowed))
    return [*filter(_may_forbid, live)]


def unsettled(
    repository: Repository, catalog: Catalog, pause: Callable[[], object] = lambda: None
) -> list[DraftedRule]:
    """Return a draft for each approved prohibition that no rule or proposal covers."""
    if not (entries := standing(catalog)):
        return []
    files = git.files(repository)
    around = _around(catalog)
    state = digest("\0".join([*files, *map(_key, around)]).encode(errors="replace"))
    was, kept = cache.read(repository, "drafts") or ("", dict[str, Any]())
    codebase = Codebase(repository, Tree(files), around)
    found: dict[str, list[_Found] | None] = {}
    for entry in entries:
        key = _key(entry)
        # An entry with no prohibition in its words has none whatever the files are.
        if key in kept and (was == state or kept[key] is None):
            found[key] = kept[key]
        else:
            pause()
            found[key] = _in_entry(codebase, entry)
    if (state, found) != (was, kept):
        cache.write(repository, "drafts", (state, found))
    pairs = [(entry, own) for entry in entries for own in found[_key(entry)] or ()]
    return _uncovered(catalog.everything(), codebase.tree, pairs)


def of_proposal(
    repository: Repository, catalog: Catalog, tree: Tree, proposal: Entry
) -> list[DraftedRule]:
    """Return the drafts that Health will offer once a proposal is approved."""
    if not _may_forbid(proposal) or proposal.action != Action.ADD:
        return []
    codebase = Codebase(repository, tree, [*catalog.sections, proposal])
    pairs = [(proposal, own) for own in _in_entry(codebase, proposal) or ()]
    return _uncovered(catalog.everything(), tree, pairs)


def of_former_words(
    repository: Repository, catalog: Catalog, entries: Sequence[Entry], pause: Callable[[], object]
) -> list[list[DraftedRule]]:
    """Return the drafts of each entry in words that it once had. Each wording is read only once.

    A rule that was accepted from an entry does not settle them, but any other does.
    """
    if not (wanted := {_key(entry): entry for entry in entries if _may_forbid(entry)}):
        return [[] for _ in entries]
    kept = cache.read(repository, "former_drafts") or {}
    codebase = Codebase(repository, Tree(git.files(repository)), _around(catalog))
    found: dict[str, list[_Found]] = {}
    for key, entry in wanted.items():
        if key not in kept:
            pause()
        found[key] = kept[key] if key in kept else _in_entry(codebase.having(entry), entry) or []
    if found != kept:
        cache.write(repository, "former_drafts", found)
    in_force = (Status.LIVE, Status.PROPOSED)
    others = [
        e
        for e in catalog.everything()
        if e.forbid and not (e.drafted_words and e.status in in_force)
    ]
    return [
        _uncovered([e for e in others if e.id != entry.id], codebase.tree, pairs) if pairs else []
        for entry in entries
        for pairs in [[(entry, own) for own in found.get(_key(entry), ())]]
    ]


def _around(catalog: Catalog) -> list[Entry]:
    """What one entry advises bears on what another forbids."""
    return [*catalog.sections, *catalog.picked(_standing)]


class Settled:
    """The rules that a person has written, accepted, retired or rejected, or has yet to judge."""

    def __init__(self, entries: Sequence[Entry], tree: Tree) -> None:
        self._rules = [e for e in entries if e.forbid and e.status != Status.APPROVED]
        self._tree = tree

    def add(self, rule: Entry) -> None:
        self._rules.append(rule)

    def covers(self, draft: DraftedRule, example: str) -> bool:
        """Whether one was drafted from the same words, or forbids the example in the same place."""
        rule = draft.rule
        for other in self._rules:
            if other.is_mine and other.status == Status.LIVE and not rule.is_mine:
                continue  # The team may still want it.
            if set(other.forbid or ()).isdisjoint(rule.forbid or ()):
                continue
            is_near = other.sources == rule.sources or other.scope == rule.scope
            if fold(other.drafted_words) == draft.words and is_near:
                return True
            if _forbids_too(other, rule, example) and self._holds(other.place, rule.place):
                return True
        return False

    def _holds(self, outer: Place, inner: Place) -> bool:
        reached = (RepoPath(path, False) for path in self._tree.reached_by(inner))
        return outer == inner or (
            self._tree.reaches_any(inner) and all(map(outer.reaches, reached))
        )


def _forbids_too(other: Entry, rule: Entry, example: str) -> bool:
    forbid = rule.forbid or {}
    if other.forbid == forbid or "edit" in forbid:
        return True
    try:
        if "command" in forbid:
            return bool(rules.broken_by_command(other, [(example, len(example))]))
        return bool(rules.broken_by_text(other, "", example))
    except rules.TooSlow:
        return False


def _may_forbid(entry: Entry) -> bool:
    """A skill or a record holds for one task, which no rule can say."""
    is_apart = entry.forbid or entry.is_on_request or entry.problem
    return not is_apart and bool(prohibitions.CUE.search(f"{entry.title} {entry.body}"))


def _key(entry: Entry) -> str:
    return f"{entry.digest} {entry.place} {entry.title}"


def _in_entry(codebase: Codebase, entry: Entry) -> list[_Found] | None:
    """Return what the entry's prohibitions forbid, or None if it has no prohibition."""
    title = entry.context if entry.body_leads and not entry.in_file else entry.title
    lead_in = entry.in_file.lead_in.rpartition("\n")[2] if entry.in_file else ""
    above = [lead_in] * lead_in.endswith(":") + title.split(CRUMB)
    clauses = [
        (ClauseReader(codebase, entry, passage), said, passage.around(said.words))
        for passage in passages(entry.body, above)
        for said in prohibitions.in_passage(passage)
        if said.words in fold(entry.body)  # Or a code block stands within its sentence.
    ]
    found: dict[object, _Found] = {}
    for reader, said, whole in clauses:
        for kind, patterns, place, example, unchecked, left_out in reader.forbidden_by(said):
            # One sentence has one rule of a kind, however many negations it has.
            if earlier := found.get(key := (said.words, kind, place)):
                patterns, left_out = [earlier[2][kind], *patterns], (*earlier[-1], *left_out)
            forbid = {kind: kind == "edit" or "|".join(dict.fromkeys(patterns))}
            caveats = (unchecked, left_out)
            found[key] = (said.words, said.lead_in, forbid, *place, example, whole, *caveats)
    for _, _, forbid, _, _, example, *_ in found.values():
        pattern = str(forbid.get("command", ""))
        # A package manager's name is also a package's, and a subcommand of its rivals.
        is_manager = re.fullmatch(rf"(?:{PACKAGE_MANAGERS}) install", example)
        has_others = pattern and (" " in pattern or not is_manager)
        if has_others and not spelling.tells_apart(pattern, codebase.shown_with(entry)):
            forbid["command"] = pattern + rules.ANY_SPELLING
    return [*found.values()] if clauses else None


def _uncovered(
    settling: Sequence[Entry], tree: Tree, found: Sequence[tuple[Entry, _Found]]
) -> list[DraftedRule]:
    settled, drafts = Settled(settling, tree), dict[str, DraftedRule]()
    for entry, (words, lead_in, forbid, scope, match, example, whole, unchecked, left_out) in found:
        place = Place(scope, match)
        draft = DraftedRule.of(entry, words, forbid, place, lead_in, unchecked, left_out, whole)
        if draft.rule.id not in drafts and not settled.covers(draft, example):
            drafts[draft.rule.id] = draft
    return list(drafts.values())
