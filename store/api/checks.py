"""`memory.health`: what has gone wrong or stale, and putting it right."""

from collections.abc import Callable, Iterable, Iterator

from memtui.store.api.reading import ReadOnlyMemory
from memtui.store.entries.entry import Entry
from memtui.store.health.finding import Finding, Fix
from memtui.store.storage import drift_notes
from memtui.store.storage.outcome import Outcome


class Checks:
    def __init__(self, memory: ReadOnlyMemory) -> None:
        self._memory, self._store, self._repository = memory, memory.store, memory.repository

    def findings(self, pause: Callable[[], object] = lambda: None) -> Iterator[Finding]:
        """Every finding, the quickest first. `pause` is called between small pieces of work."""
        from memtui.store.health import checking

        store = self._store.for_background()
        store.check()
        return checking.findings(store, self._memory.catalog(), pause)

    def in_diff(self, span: str | None) -> tuple[list[Finding], list[str]]:
        """Return the rules that a range of commits breaks, and how it changes the memory.

        With None for `span`, check what is staged.
        """
        from memtui.store.health import diff_rules

        parsed = diff_rules.parse_range(self._repository, span)
        return diff_rules.check(self._store, parsed, self._memory.catalog())

    def rehearse(self, rule: Entry) -> list[str]:
        """The recent commits that a rule would have denied, a line each."""
        from memtui.store.health import diff_rules

        return diff_rules.rehearse(self._repository, rule)

    def cause(self, finding: Finding) -> list[str]:
        """The commit behind a finding, and the lines of its diff."""
        from memtui.store.health import checking

        return checking.cause(self._repository, finding)

    def fix(self, fix: Fix, reason: str = "") -> Outcome:
        """Apply one of a finding's fixes."""
        from memtui.store.health import fixing

        return fixing.apply(self._store, fix, reason)

    def propose_fixes(self, findings: Iterable[Finding]) -> list[Entry]:
        """File the fixes that follow from the evidence as proposals."""
        from memtui.store.health import fixing

        return fixing.propose(self._store, findings)

    def drift_notes(self) -> drift_notes.DriftNotes:
        """What the last check found out of date."""
        return drift_notes.read(self._repository)
