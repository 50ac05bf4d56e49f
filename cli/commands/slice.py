"""`memtui slice`. Its own module, so that the command run most often loads the least."""

import sys
from collections.abc import Callable, Sequence

import click

from memtui.cli import printing
from memtui.cli.opening import store_at
from memtui.store.entries.entry import Entry
from memtui.store.entries.json_record import record
from memtui.store.errors import Refusal
from memtui.store.repo.pathname import RepoPath
from memtui.store.search.for_task import for_task
from memtui.store.slices import slice_text
from memtui.store.slices.select import read_slice, slice_of
from memtui.store.storage.store import Store
from memtui.store.text.plain import count

_EntriesIn = Callable[[str], Sequence[Entry]]


@click.command("slice")
@click.argument("path", default=".", type=click.Path())
@click.option("--prompt", default="", help="The task at hand: decides what a budget keeps.")
@click.option("--task", default="", help="Also spell out the entries for this kind of task.")
@click.option("--budget", metavar="BYTES", type=click.IntRange(min=0), help="Default: no limit.")
@click.option("--at", metavar="REV", help="As it was at a revision or on a date.")
@click.option("--why", is_flag=True, help="Say why each entry is in or out, in place of the slice.")
@click.option("--copy", is_flag=True, help="Also copy it to the clipboard.")
@printing.json_option
def print_slice(
    path: str,
    prompt: str,
    task: str,
    budget: int | None,
    at: str | None,
    why: bool,
    copy: bool,
    as_json: bool,
) -> None:
    """Print what applies to PATH, as Markdown. PATH need not exist yet."""
    store, repo_path = store_at(path)
    entries_in: _EntriesIn = store.entries_in
    if at is None:
        found = read_slice(store, repo_path)
    else:
        repo_path, entries_in = _in_the_past(store, repo_path, at)
        found = slice_of(repo_path, entries_in)
    found, hits = for_task(store, found, prompt, task, budget)
    text = slice_text.render(found, budget)
    if why:
        from memtui.store.search.slice_reasons import explained

        _print_verdicts(store, explained(entries_in, found, hits), as_json)
    elif as_json:
        printing.array(
            record(store.repository, entry._replace(body="") if found.is_offered(entry) else entry)
            for entry in found.entries
        )
    else:
        printing.result(text, newline=False)
    printing.withheld(found.withheld)
    if found.left_out and (as_json or not text):
        printing.message(f"{count(len(found.left_out), 'entry')} left out for size.")
    if copy:
        _copy(text)


def _in_the_past(store: Store, repo_path: RepoPath, at: str) -> tuple[RepoPath, _EntriesIn]:
    from memtui.store.repo import git, layout, pathname
    from memtui.store.storage import revisions

    revision = revisions.find(store.repository, at)
    commit = revision.commit
    if not git.run(store.repository, "ls-tree", commit, layout.MEMORY):
        printing.message(f"There was no memory at {revision}.")
    repo_path = revisions.as_it_was(store.repository, commit, repo_path)
    return repo_path, revisions.catalog(
        store.repository, commit, pathname.ancestors(repo_path.folder)
    ).entries_in


def _print_verdicts(
    store: Store, verdicts: Sequence[tuple[Entry, str, str]], as_json: bool
) -> None:
    if as_json:
        printing.array(
            record(store.repository, entry) | {"outcome": outcome, "reason": reason}
            for entry, outcome, reason in verdicts
        )
    else:
        for entry, outcome, reason in verdicts:
            printing.result(f"{entry.id}  {outcome:9}  {entry.label}\n{'':21}{reason}")


def _copy(text: str) -> None:
    from memtui.tui import clipboard

    if not text:
        raise Refusal("not copied: nothing applies there")
    if to_terminal := sys.stderr.isatty():
        sys.stderr.write(clipboard.osc52(text))
    worked, said = clipboard.copy(text, "the slice", sent_to_terminal=to_terminal)
    if not worked:
        raise Refusal(said)
    printing.message(said)
