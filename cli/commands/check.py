"""The `memtui check` command, which prints Health's findings."""

import os

import click

from memtui.cli import printing
from memtui.cli.opening import memory_here
from memtui.store.health.finding import Finding, Level
from memtui.store.text.plain import count

_MOST_NAMED = 8


@click.command()
@click.option(
    "--fix", is_flag=True, help="File proposals for what can be repaired. Nothing else changes."
)
@click.option(
    "--diff", "span", metavar="RANGE", help="Also apply the rules to a range, such as main...HEAD."
)
@click.option("--staged", is_flag=True, help="Also apply the rules to what is staged.")
@click.option("--github", is_flag=True, help="Print annotations. The default in GitHub Actions.")
@printing.json_option
def check(fix: bool, span: str | None, staged: bool, github: bool, as_json: bool) -> None:
    """List what has gone wrong or stale. Exits 1 on errors; advice is only listed."""
    is_github = github or os.environ.get("GITHUB_ACTIONS") == "true"
    # What a range or a CI job prints is read by the whole team.
    memory = memory_here(mine=not (span or is_github or os.environ.get("CI"))).pinned()
    findings: list[Finding] = []
    changes: list[str] = []
    if span or staged:
        findings, changes = memory.health.in_diff(span)
    if span and staged:
        findings += [found for found in memory.health.in_diff(None)[0] if found not in findings]
    findings += memory.health.findings()
    findings.sort(key=lambda finding: finding.rank)
    if as_json:
        printing.array(map(_record, findings))
    else:
        for finding in findings:
            printing.result(_annotation(finding) if is_github else _described(finding))
        if changes:
            printing.result("\n".join(["", "## How the memory in effect changes", "", *changes]))
    errors = sum(finding.level == Level.ERROR for finding in findings)
    printing.message(f"{count(errors, 'error')}, and {len(findings) - errors} for advice.")
    if fix:
        printing.message(f"Filed {count(len(memory.health.propose_fixes(findings)), 'proposal')}.")
    if errors:
        raise SystemExit(1)


def _record(finding: Finding) -> dict[str, object]:
    about = {
        key: getattr(finding, key)
        for key in ("level", "kind", "message", "file", "line", "evidence", "commit")
    }
    ids = [entry.id for entry in finding.entries]
    return about | {
        "id": next(iter(ids), None),
        "ids": ids,
        "fixes": [fix.label for fix in finding.fixes],
    }


def _described(finding: Finding) -> str:
    where = f"{finding.file}:{finding.line}: " if finding.line else ""
    headline = f"{finding.level:6}  {finding.kind}: {where}{finding.message}"
    if finding.is_committed:
        headline += f" (in {finding.commit[:7]})"
    lines = [headline, *finding.evidence]
    lines += [
        f"{entry.id}  {printing.whose(entry)}{entry.label}"
        for entry in finding.entries[:_MOST_NAMED]
    ]
    if len(finding.entries) > _MOST_NAMED:
        lines.append(f"and {len(finding.entries) - _MOST_NAMED} more")
    return "\n        ".join(lines)


def _annotation(finding: Finding) -> str:
    def escaped(text: str, also: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%\r\n{also}" else c for c in text)

    where = f"file={escaped(finding.file, ':,')},line={finding.line or 1}," if finding.file else ""
    level = "error" if finding.level == Level.ERROR else "warning"
    text = "\n".join([finding.message, *finding.evidence])
    return f"::{level} {where}title=memtui%3A {finding.kind}::{escaped(text)}"
