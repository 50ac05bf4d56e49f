"""`memtui import`."""

import click

from memtui.cli import printing
from memtui.store import git, importing
from memtui.store.formats.discovery import discover
from memtui.store.records import record
from memtui.store.store import Store
from memtui.store.tree import Tree


@click.command("import")
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path())
@printing.json_option
def import_files(files: tuple[str, ...], as_json: bool) -> None:
    """Turn instruction and memory files into proposals (default: all that are found)."""
    store = Store.open()
    tree = Tree(git.files(store.repository))
    named = [importing.named_original(store.repository, path) for path in files]
    report = importing.run(store, tree, named or discover(store.repository, tree.files))
    if as_json:
        printing.array(record(store.repository, entry) for entry in report.outcome.entries)
    for problem in report.problems:
        printing.message(f"Left out: {problem}")
    printing.outcome(report.outcome)
    if report.failed:
        raise SystemExit(1)
