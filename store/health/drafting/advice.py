"""Health's findings about drafted rules: those to accept, and those whose words have gone."""

import re
from collections.abc import Callable, Iterator

from memtui.store.curation import describing
from memtui.store.entries.entry import Entry
from memtui.store.health.drafting import drafts
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction
from memtui.store.repo.repository import Repository
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import shorten


def to_accept(
    repository: Repository, catalog: Catalog, pause: Callable[[], object]
) -> Iterator[Finding]:
    for draft in drafts.unsettled(repository, catalog, pause):
        rule = draft.rule
        fixes = [
            Fix(FixAction.ACCEPT_RULE, "make it warn", draft=draft),
            Fix(FixAction.DISMISS_RULE, "dismiss", draft=draft),
        ]
        message = f"“{shorten((rule.title or rule.body).replace('**', ''), 100)}” can be checked"
        evidence = describing.reach(rule)
        yield Finding(FindingKind.DRAFTED_RULE, message, [draft.source], fixes, evidence)


def outdated(catalog: Catalog) -> Iterator[Finding]:
    """Yield a finding for each accepted rule whose words no entry says any more."""
    for rule in catalog.live:
        if not rule.drafted_words or rule.is_from_source or rule.borrowed:
            continue
        entries = (*catalog.sections, *catalog.live)
        if not any(
            _says(entry, rule.drafted_words) for entry in entries if not entry.drafted_words
        ):
            fixes = [
                Fix(FixAction.ARCHIVE, "archive", [rule]),
                Fix(FixAction.DETACH, "keep, and tell agents", [rule]),
            ]
            message = "the words that this rule was drafted from have changed or gone"
            yield Finding(FindingKind.OUTDATED_RULE, message, [rule], fixes)


def _says(entry: Entry, words: str) -> bool:
    """Whether the entry has these words, and nothing has been added to their sentence."""
    parts = words.split()
    if not all(part in entry.body for part in parts):
        return False
    pattern = r"\s+".join(map(re.escape, parts)) + r"(?:(?<=[.!?])|(?<=[.!?]\*\*)|[ \t\r]*$)"
    return bool(re.search(pattern, entry.body, re.MULTILINE))
