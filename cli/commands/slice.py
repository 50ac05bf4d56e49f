"""The `memtui slice` command. It is run most often, so it has its own module and loads little."""

import sys
from collections.abc import Sequence

import click

from memtui.cli import printing
from memtui.cli.opening import memory_at, memory_here
from memtui.store.api import Memory
from memtui.store.entries.entry import Entry
from memtui.store.entries.json_record import record
from memtui.store.errors import Refusal
from memtui.store.slices import slice_text
from memtui.store.slices.select import Audience, Slice
from memtui.store.text.plain import count


@click.command("slice")
@click.argument("path", default=".", type=click.Path())
@click.option("--prompt", default="", help="The task at hand: decides what a budget keeps.")
@click.option("--task", default="", help="Also spell out the entries for this kind of task.")
@click.option("--budget", metavar="BYTES", type=click.IntRange(min=0), help="Default: no limit.")
@click.option("--at", metavar="REV", help="As it was at a revision or on a date.")
@click.option(
    "--for", "host", metavar="HOST", default="", help="Only what this host's agents have."
)
@click.option("--why", is_flag=True, help="Say why each entry is in or out, in place of the slice.")
@click.option("--copy", is_flag=True, help="Also copy it, less my own entries, to the clipboard.")
@click.option("--with-mine", is_flag=True, help="With --copy, copy my own entries too.")
@printing.json_option
def print_slice(
    path: str,
    prompt: str,
    task: str,
    budget: int | None,
    at: str | None,
    host: str,
    why: bool,
    copy: bool,
    with_mine: bool,
    as_json: bool,
) -> None:
    """Print what applies to PATH, as Markdown. PATH need not exist yet."""
    memory, repo_path = memory_at(path)
    commit = None if at is None else _commit_at(memory, at)

    def slice_in(memory: Memory) -> Slice:
        return memory.context(
            repo_path,
            task=task,
            prompt=prompt,
            budget=budget,
            commit=commit,
            audience=Audience.of(host),
        )

    found = slice_in(memory)
    text = slice_text.render(found, budget)
    if why:
        _print_verdicts(memory, memory.reasons(found, commit), as_json)
    elif as_json:
        printing.array(
            record(memory.repository, entry._replace(body="") if found.is_offered(entry) else entry)
            for entry in found.entries
        )
    else:
        printing.result(text, newline=False)
    printing.withheld(found.withheld)
    if found.left_out and (as_json or not text):
        printing.message(f"{count(len(found.left_out), 'entry')} left out for size.")
    if copy:
        mine = sum(entry.is_mine for entry in (*found.entries, *found.left_out))
        if not with_mine and (mine or found.withheld):
            team = memory_here(memory.repository.root, mine=False)
            text = slice_text.render(slice_in(team), budget)
        if mine and not with_mine:
            printing.message(f"Not copied: {mine:,} of mine; --with-mine copies those too.")
        _copy(text)


def _commit_at(memory: Memory, at: str) -> str:
    revision = memory.git.revision(at)
    if not memory.git.had_memory(revision):
        printing.message(f"There was no .memory/ at {revision}.")
    return revision.commit


def _print_verdicts(
    memory: Memory, verdicts: Sequence[tuple[Entry, str, str]], as_json: bool
) -> None:
    if as_json:
        printing.array(
            record(memory.repository, entry) | {"outcome": outcome, "reason": reason}
            for entry, outcome, reason in verdicts
        )
    else:
        for entry, outcome, reason in verdicts:
            label = printing.whose(entry) + entry.label
            printing.result(f"{entry.id}  {outcome:9}  {label}\n{'':21}{reason}")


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
