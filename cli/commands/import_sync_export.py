"""Commands for outside formats: import, sync and export."""

import os
import sys
from functools import partial
from typing import TYPE_CHECKING

import click

from memtui.cli import printing
from memtui.cli.opening import store_at
from memtui.store.entries.json_record import record
from memtui.store.errors import Refusal
from memtui.store.repo import git
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.repository import Repository
from memtui.store.slices.select import at_or_below
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import count

if TYPE_CHECKING:
    from memtui.store.sync.syncing import SyncPlan


@click.command("import")
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path())
@click.option("--split", is_flag=True, help="Propose each at the narrowest scope that is safe.")
@printing.json_option
def import_files(files: tuple[str, ...], split: bool, as_json: bool) -> None:
    """Turn instruction and memory files into proposals (default: all that are found)."""
    from memtui.store.adopt import importer
    from memtui.store.formats import discovery, dispatch

    store, _ = store_at(None)
    tree = Tree(git.files(store.repository))
    named = [
        original for path in files for original in dispatch.originals_at(store.repository, path)
    ]
    originals = named if files else discovery.discover(store.repository, tree.files)
    report = importer.run(store, tree, originals, split=split)
    if as_json:
        printing.array(record(store.repository, entry) for entry in report.outcome.entries)
    for problem in report.problems:
        printing.message(f"Left out: {problem}")
    printing.outcome(report.outcome)
    if report.failed:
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
    from memtui.store.sync import syncing as syncing

    store, _ = store_at(None)
    if check and not to and store.sync_targets is None:
        printing.message("No sync targets are chosen, so nothing can be out of step.")
        return
    kept = () if "none" in to else store.sync_targets or ()
    tree, chosen = Tree(git.files(store.repository)), [*kept, *to] if to else None
    run = partial(syncing.run, store, tree, chosen, remove_originals=remove_originals)
    applies = not (check or dry_run)
    if applies and remove_originals and not yes and sys.stdin.isatty():
        _ask_about(store.repository, run(apply=False))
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


def _ask_about(repository: Repository, plan: "SyncPlan") -> None:
    from memtui.store.storage import transaction

    if not plan.files:
        return
    for line in plan.diff():
        printing.result(line)
    printing.confirm("Make these changes?")
    for name, (before, _) in plan.files.items():
        if transaction.current(repository, name) != before:
            raise Refusal(f"{name} has changed since it was read; nothing was changed")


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
def export(path: str | None, format: str, output: str | None, force: bool) -> None:
    """Write the store, or what bears on PATH, as one document."""
    from memtui.store.adopt import exporter

    format = "markdown" if format == "md" else format
    if format == "okf" and not output:
        raise click.UsageError("A bundle is a folder: name it with --output.")
    if output and os.path.isfile(output) and not force:
        raise Refusal(f"{output} exists; add --force to replace it")
    store, repo_path = store_at(path)
    catalog = Catalog.read(store)
    if output and format == "okf":
        exporter.write_bundle(store, catalog, repo_path, output)
    elif output:
        exporter.write_file(output, exporter.document(store, catalog, repo_path, format))
    else:
        printing.result(exporter.document(store, catalog, repo_path, format), newline=False)
    printing.withheld(at_or_below(catalog, repo_path, "withheld"))
