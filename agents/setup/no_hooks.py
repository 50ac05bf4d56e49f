"""Says so where something counts on hooks, and they are not installed."""

from collections.abc import Iterable, Iterator

from memtui.store.health.finding import Finding, FindingKind
from memtui.store.repo.repository import Repository


def warning(repository: Repository) -> str:
    """Return a warning if no host has hooks, or else ""."""
    said = "No hooks are installed, so nothing would send it: run `memtui install` first."
    return "" if _hosts(repository) else said


def noted(repository: Repository, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Yield the findings, with that warning on each whose fix counts on hooks."""
    for finding in findings:
        said = finding.kind == FindingKind.ONE_TASK and warning(repository)
        yield finding._replace(evidence=[*finding.evidence, said]) if said else finding


def lacking(repository: Repository, hosts: Iterable[str]) -> list[str]:
    return sorted(set(hosts) - _hosts(repository))


def _hosts(repository: Repository) -> set[str]:
    from memtui.agents.setup import install

    return {name for user in (False, True) for name in install.installed(repository, user=user)}
