"""`memtui slice`. Its own module, so that the command run most often loads the least."""

import sys
from collections.abc import Callable, Sequence

import click

from memtui.cli import printing
from memtui.cli.opening import store_at
from memtui.store import slice_text
from memtui.store.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.records import record
from memtui.store.repository import Target
from memtui.store.search.tasks import for_task
from memtui.store.slices import read_slice, slice_of
from memtui.store.store import Store
from memtui.store.text import count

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
    store, target = store_at(path)
    entries_in: _EntriesIn = store.entries_in
    if at is None:
        found = read_slice(store, target)
    else:
        target, entries_in = _in_the_past(store, target, at)
        found = slice_of(target, entries_in)
    found, hits = for_task(store, found, prompt, task, budget)
    text = slice_text.render(found, budget)
    if why:
        from memtui.store.explaining import explained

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


def _in_the_past(store: Store, target: Target, at: str) -> tuple[Target, _EntriesIn]:
    from memtui.store import git, layout, past

    moment = past.find(store.repository, at)
    commit = moment.commit
    if not git.run(store.repository, "ls-tree", commit, layout.MEMORY):
        printing.message(f"There was no memory at {moment}.")
    target = past.as_it_was(store.repository, commit, target)
    return target, past.catalog(
        store.repository, commit, layout.ancestors(target.folder)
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
