"""`memory.health`: what has gone wrong or stale, and putting it right."""

from collections.abc import Callable, Iterable, Iterator

from memtui.store.api.reading import ReadOnlyMemory, Ref
from memtui.store.entries.drafted_rule import DraftedRule
from memtui.store.entries.entry import Entry
from memtui.store.health.finding import Finding, Fix
from memtui.store.repo.file_tree import Tree
from memtui.store.storage import drift_notes
from memtui.store.storage.outcome import Outcome


class Checks:
    def __init__(self, memory: ReadOnlyMemory) -> None:
        self._memory, self._store, self._repository = memory, memory.store, memory.repository

    def findings(
        self, pause: Callable[[], object] = lambda: None, *, with_drafts: bool = True
    ) -> Iterator[Finding]:
        """Every finding, the quickest first. `pause` is called between small pieces of work."""
        from memtui.store.health.code.file_history import FileHistory

        store = self._store.for_background(pause)
        store.check()
        pause()
        history = FileHistory.begun(self._repository)
        catalog = self._memory.catalog()
        from memtui.store.health import checking  # While git is at work.

        return checking.findings(store, catalog, pause, history=history, with_drafts=with_drafts)

    def in_diff(self, span: str | None) -> tuple[list[Finding], list[str]]:
        """Return the rules that a range of commits breaks, and how it changes the memory.

        With None for `span`, check what is staged.
        """
        from memtui.store.health import diff_rules

        parsed = diff_rules.parse_range(self._repository, span)
        return diff_rules.check(self._store, parsed, self._memory.catalog())

    def commits_matching(
        self, rules: Iterable[Entry], pause: Callable[[], object] = lambda: None
    ) -> dict[str, list[str]]:
        """By id, the latest commits that each rule on edits or content matches."""
        from memtui.store.health.drafting import trial

        on_files = [rule for rule in rules if set(rule.forbid or ()) - {"command"}]
        trials = trial.of(self._repository, on_files, pause)
        return {id: [*own.commits] for id, own in trials.items() if not own.problem}

    def rehearse(self, rule: Entry) -> list[str]:
        """The recent commits that a rule would have denied, a line each."""
        from memtui.store.health import diff_rules

        return diff_rules.rehearse(self._repository, rule)

    def drafted_rules(self) -> list[DraftedRule]:
        """The rules that can be drafted from approved words, and that nobody has settled."""
        from memtui.store.health.drafting import drafts

        return drafts.unsettled(self._repository, self._memory.catalog())

    def drafted_from(self, proposal: Entry, tree: Tree) -> list[DraftedRule]:
        """The rules that will be drafted from a proposal, once it is approved."""
        from memtui.store.health.drafting import drafts

        return drafts.of_proposal(self._repository, self._memory.catalog(), tree, proposal)

    def accept_rule(self, draft: DraftedRule) -> Outcome:
        """Add a drafted rule, which warns."""
        from memtui.store.curation import enforcing

        return enforcing.accept(self._store, draft)

    def dismiss_rule(self, draft: DraftedRule) -> Outcome:
        """Turn a drafted rule down for good."""
        from memtui.store.curation import enforcing

        return enforcing.dismiss(self._store, draft)

    def make_block(self, *rules: Ref) -> Outcome:
        """Make rules that warn block."""
        from memtui.store.curation import enforcing

        return enforcing.block(self._store, [self._memory.get(rule) for rule in rules])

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
