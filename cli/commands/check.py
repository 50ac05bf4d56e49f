"""The `memtui check` command, which prints Health's findings."""

import os
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, TextIO

import click

from memtui.agents import hosts
from memtui.agents.setup import no_hooks
from memtui.cli import printing
from memtui.cli.opening import memory_here
from memtui.store.api import Memory
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.health.finding import Finding, Level
from memtui.store.text.plain import count, fold

if TYPE_CHECKING:
    from memtui.agents.drafting.catches import Catches

_MOST_NAMED = 8
_MOST_CATCHES = 3


@click.command()
@click.option(
    "--fix",
    is_flag=True,
    help="File proposals for repairs and drafted rules. Nothing else changes.",
)
@click.option(
    "--diff", "span", metavar="RANGE", help="Also apply the rules to a range, such as main...HEAD."
)
@click.option("--staged", is_flag=True, help="Also apply the rules to what is staged.")
@click.option("--github", is_flag=True, help="Print annotations. The default in GitHub Actions.")
@click.option(
    "--summary",
    metavar="FILE",
    type=click.File("a", encoding="utf-8", errors="replace"),
    help="Also append the result to FILE as Markdown, as for a CI job's summary.",
)
@click.option(
    "--agent",
    type=click.Choice(hosts.NAMES),
    help="Instead, have your own agent CLI draft the harder rules, as proposals.",
)
@click.option("--dry-run", is_flag=True, help="Print what it would be sent, and send nothing.")
@printing.json_option
def check(
    fix: bool,
    span: str | None,
    staged: bool,
    github: bool,
    summary: TextIO | None,
    agent: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """List what has gone wrong or stale. Exits 1 on errors; advice is only listed."""
    if dry_run and not agent:
        raise click.UsageError("--dry-run goes with --agent; without one, nothing is sent.")
    if agent and (fix or span or staged or github or summary):
        raise click.UsageError("--agent goes only with --dry-run and --json.")
    if agent:
        _ask(agent, dry_run=dry_run, as_json=as_json)
        return
    is_github = github or os.environ.get("GITHUB_ACTIONS") == "true"
    # What a range or a CI job prints is read by the whole team.
    memory = memory_here(mine=not (span or is_github or summary or os.environ.get("CI")))
    memory = memory.using(cache(memory.catalog))
    # Drafts say nothing about a change. This comes first so that git works while a range is read.
    standing = memory.health.findings(with_drafts=fix or not (span or staged or is_github))
    findings: list[Finding] = []
    changes: list[str] = []
    if span or staged:
        findings, changes = memory.health.in_diff(span)
    if span and staged:
        findings += [found for found in memory.health.in_diff(None)[0] if found not in findings]
    findings += no_hooks.noted(memory.repository, standing)
    findings.sort(key=lambda finding: finding.rank)
    caught = _tried(memory, [finding.draft.rule for finding in findings if finding.draft])
    for at, finding in enumerate(findings):
        if finding.draft and not as_json:
            lines = caught[finding.draft.rule.id].lines(_MOST_CATCHES)
            findings[at] = finding._replace(evidence=[*finding.evidence, *lines])
    changed = ["", "## How the memory in effect changes", "", *changes] if changes else []
    if as_json:
        printing.array(_record(finding, caught) for finding in findings)
    else:
        for finding in findings:
            printing.result(_annotation(finding) if is_github else _described(finding))
        if changed:
            printing.result("\n".join(changed))
    errors = sum(finding.level == Level.ERROR for finding in findings)
    printing.message(tally := f"{count(errors, 'error')}, and {len(findings) - errors} for advice.")
    if summary:
        lines = ["## memtui check", "", tally, "", *map(_in_markdown, findings), *changed, "", ""]
        summary.write("\n".join(lines))
    if fix:
        printing.message(f"Filed {count(len(memory.health.propose_fixes(findings)), 'proposal')}.")
    if errors:
        raise SystemExit(1)


def _ask(host: str, *, dry_run: bool, as_json: bool) -> None:
    from memtui.agents.drafting import asking
    from memtui.store.curation import describing
    from memtui.store.entries.json_record import record

    memory, failures = memory_here(), list[str]()
    asked = asking.to_send(memory.store, memory.catalog())
    printing.message(asked.describe(host))
    if dry_run:
        printing.result(asked.text)
        return
    if asked.calls:
        printing.confirm("Send it?")
    done = asking.by_agent(memory.store, host, asked, failures.append)
    caught = _tried(memory, done.entries)
    if as_json:
        printing.array(
            record(memory.repository, rule) | {"caught": caught[rule.id].record()}
            for rule in done.entries
        )
    for rule in [] if as_json else done.entries:
        lines = [f"{rule.id}  {printing.whose(rule)}{rule.label}", *describing.reach(rule)]
        printing.result("\n        ".join([*lines, *caught[rule.id].lines(_MOST_CATCHES)]))
    printing.outcome(done)
    if failures:
        raise Refusal(failures[0])


def _tried(memory: Memory, rules: Sequence[Entry]) -> "dict[str, Catches]":
    if not rules:
        return {}
    from memtui.agents.drafting import catches

    return catches.of(memory.store, rules)


def _record(finding: Finding, caught: "dict[str, Catches]") -> dict[str, object]:
    about = {
        key: getattr(finding, key)
        for key in ("level", "kind", "message", "file", "line", "evidence", "commit")
    }
    if draft := finding.draft:
        keys = {key: getattr(draft.rule, key) for key in ("forbid", "scope", "match")}
        about["draft"] = {"words": draft.words, **keys, "caught": caught[draft.rule.id].record()}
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


def _in_markdown(finding: Finding) -> str:
    from memtui.store.health.diff_summary import quoted

    where = f"{finding.file}:{finding.line}" if finding.line else finding.file
    said = (f"`{quoted(fold(text))}`" for text in (where, finding.message) if text)
    kind = f"**{finding.kind}**" if finding.level == Level.ERROR else finding.kind
    return f"- {kind}: {' '.join(said)}"
