"""Commands for outside formats: import, sync and export."""

import os
import sys
from functools import partial
from typing import TYPE_CHECKING

import click

from memtui.cli import printing
from memtui.cli.opening import memory_at, memory_here
from memtui.store.api import Memory
from memtui.store.entries.json_record import record
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal
from memtui.store.text.plain import count, write_file

if TYPE_CHECKING:
    from memtui.store.sync.plan import SyncPlan


@click.command("import")
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path())
@click.option("--split", is_flag=True, help="Propose each at the narrowest scope that is safe.")
@click.option(
    "--replace-fragments",
    is_flag=True,
    help="Instead, replace the pieces that an earlier memtui cut from a file with its sections.",
)
@printing.json_option
def import_files(
    files: tuple[str, ...], split: bool, replace_fragments: bool, as_json: bool
) -> None:
    """Turn instruction and memory files into proposals (default: all that are found)."""
    if split and replace_fragments:
        raise click.UsageError("Use --split after --replace-fragments, not with it.")
    memory = memory_here()
    named = [original for path in files for original in memory.files.at(path)] if files else None
    if replace_fragments:
        outcome = memory.files.replace_fragments(memory.files.fragments(named))
        problems, failed = list[str](), False
    else:
        outcome, problems, failed = memory.files.bring_in(named, split=split)
    if as_json:
        printing.array(record(memory.repository, entry) for entry in outcome.entries)
    for problem in problems:
        printing.message(f"Left out: {problem}")
    printing.outcome(outcome)
    if failed:
        raise SystemExit(1)


@click.command()
@click.option(
    "--to",
    metavar="TARGET",
    multiple=True,
    help="agents, claude, gemini, claude-rules, cursor, copilot, skills, decisions or docs-memory. "
    "Repeatable, and added to those kept in the config; `none` clears them.",
)
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if a file is out of step.")
@click.option(
    "--remove-originals",
    is_flag=True,
    help="Take approved text out of its source files. At a terminal, asks first.",
)
@click.option("--dry-run", is_flag=True, help="Change nothing, and print the diff.")
@printing.yes_option
def sync(
    to: tuple[str, ...], check: bool, remove_originals: bool, dry_run: bool, yes: bool
) -> None:
    """Write the store into marked blocks of the agents' own files."""
    memory = memory_here()
    if check and not to and memory.files.sync_targets is None:
        printing.message("No sync targets are chosen, so nothing can be out of step.")
        return
    kept = () if "none" in to else memory.files.sync_targets or ()
    chosen = [*kept, *to] if to else None
    run = partial(memory.files.sync, chosen, remove_originals=remove_originals)
    applies = not (check or dry_run)
    if applies and remove_originals and not yes and sys.stdin.isatty():
        _ask_about(memory, run(apply=False))
        plan = run(apply=True)
    else:
        plan = run(apply=applies)
        # Taking text out of someone's files is always shown in full.
        listed = plan.diff() if dry_run or remove_originals else plan.files
        for line in listed:
            printing.result(line)
    _report(plan, applied=applies)
    if plan.problems or (check and (plan.files or plan.hand_edited or plan.lingering)):
        raise SystemExit(1)


def _ask_about(memory: Memory, plan: "SyncPlan") -> None:

    if not plan.files:
        return
    for line in plan.diff():
        printing.result(line)
    printing.confirm("Make these changes?")
    memory.files.require_current(plan)


def _report(plan: "SyncPlan", *, applied: bool) -> None:
    for path in plan.hand_edited:
        printing.message(
            f"{path} was edited by hand; the edit stays until its proposal is settled."
        )
    for problem in plan.problems:
        printing.message(f"Not synced: {problem}")
    if applied:
        printing.outcome(plan.outcome)
        return
    for note in plan.lingering:
        printing.message(note)
    if plan.files or not plan.problems:
        printing.message(f"{count(len(plan.files), 'file')} out of step.")


@click.command()
@click.argument("path", required=False, type=click.Path())
@click.option(
    "--format",
    type=click.Choice(["markdown", "md", "jsonl", "mcp", "okf"], case_sensitive=False),
    default="markdown",
    help="jsonl keeps the history; mcp is a memory.jsonl; okf is a folder. Default: markdown.",
)
@click.option("--output", "-o", type=click.Path(), help="The file or folder. Default: stdout.")
@click.option("--force", is_flag=True, help="Replace the file if there is one.")
@printing.origin_option
def export(path: str | None, format: str, output: str | None, force: bool, origin: str) -> None:
    """Write the store, or what bears on PATH, as one document."""

    format = "markdown" if format == "md" else format
    if format == "okf" and not output:
        raise click.UsageError("A bundle is a folder: name it with --output.")
    if output and os.path.isfile(output) and not force:
        raise Refusal(f"{output} exists; add --force to replace it")
    memory, repo_path = memory_at(path)
    memory = memory.pinned()
    if output and format == "okf":
        memory.files.export_bundle(repo_path, output, origin)
    elif output:
        write_file(output, memory.files.export(repo_path, format, origin))
    else:
        printing.result(memory.files.export(repo_path, format, origin), newline=False)
    if mine := memory.files.left_out(repo_path, origin):
        printing.message(f"Left out {len(mine):,} of mine; --origin mine exports those.")
    printing.withheld(memory.entries(repo_path, Status.WITHHELD))
