"""Prints results to stdout and messages to stderr, with hidden characters spelled out."""

import json
import sys
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Action, Status
from memtui.store.entries.naming import listed
from memtui.store.text.plain import shorten, visible
from memtui.store.text.titles import CRUMB, unmarked

if TYPE_CHECKING:
    from memtui.store.storage.outcome import Outcome

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON array.")
origin_option = click.option(
    "--origin",
    metavar="NAME",
    default="store",
    help="files, store, mine, a source's name or all. Default: store.",
)
mine_option = click.option("--mine", is_flag=True, help="Only for me; it is never committed.")
everywhere_option = click.option("--everywhere", is_flag=True, help="Mine, in every repository.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


def result(text: str, *, newline: bool = True) -> None:
    click.echo(visible(text), nl=newline)


def message(text: str) -> None:
    click.echo(visible(text), err=True)


def confirm(question: str) -> None:
    """Ask a yes-or-no question, and end the command on a no. Without a terminal, do not ask."""
    if sys.stdin.isatty():
        click.confirm(question, default=True, abort=True, err=True)


def array(items: Iterable[Any]) -> None:
    rows = ",\n".join(map(json.dumps, items))
    click.echo(f"[\n{rows}\n]" if rows else "[]")


def table(entries: Sequence[Entry], *, marked: bool = False) -> None:
    """Print a line for each entry. With `marked`, those that are not live show their status."""
    places = [str(entry.place) if entry.scope or entry.match else "." for entry in entries]
    width = min(max(map(len, places), default=0), 40)
    kinds = max([8, *(len(entry.type) for entry in entries)])
    for start in range(0, len(entries), 1000):
        rows = zip(entries[start : start + 1000], places[start : start + 1000], strict=True)
        result(
            "\n".join(
                f"{e.id}  {e.type:{kinds}}  {at:{width}}  {label(e, marked)}" for e, at in rows
            )
        )


def _brief(entry: Entry) -> str:
    """Return the entry's label with only its nearest heading, so that rows do not look alike."""
    heading = unmarked(entry.context.rpartition(CRUMB)[2])
    return f"{shorten(heading, 30)}{CRUMB}{listed(entry)}" if heading else listed(entry)


def whose(entry: Entry) -> str:
    """Return what goes before the label of a personal entry, or of a source's."""
    return entry.origin_label and f"[{entry.origin_label}] "


def label(entry: Entry, marked: bool = False) -> str:
    if entry.problem:
        return f"{entry.file}: {entry.problem}"
    label = whose(entry) + _brief(entry)
    if marked and entry.status != Status.LIVE:
        label = f"[{entry.status_label}] {label}"
    if entry.in_file:
        return f"{label} [{entry.path}{', uncommitted' * entry.is_uncommitted}]"
    if entry.action != Action.ADD:
        return f"[{entry.action} {entry.target}] {label}"
    if entry.retired and entry.is_proposal:
        return f"[for the archive] {label}"
    if entry.conflicts:
        return f"{label} [conflicts with {', '.join(entry.conflicts)}]"
    return label


def withheld(entries: Iterable[Entry]) -> None:
    for entry in entries:
        message(f"Withheld {entry.file}: {entry.problem}")


def outcome(done: "Outcome") -> None:
    message(f"{done.summary}. Undo: memtui undo" if done.undoable else f"{done.summary}.")
    for note in done.notes:
        message(note)


def ids_and_outcome(done: "Outcome") -> None:
    result("\n".join(entry.id for entry in done.entries))
    outcome(done)


class Progress:
    """A progress bar on stderr, shown only at a terminal and once the work has taken a while."""

    def __init__(self) -> None:
        self._next = time.monotonic() + 0.3 if sys.stderr.isatty() else float("inf")
        self._is_shown = False

    def __call__(self, done: int, total: int) -> None:
        if done == total and self._is_shown:
            self._is_shown = False
            click.echo("\r" + " " * 60 + "\r", nl=False, err=True)
        elif done < total and time.monotonic() > self._next:
            self._next, self._is_shown = time.monotonic() + 0.1, True
            bar = "█" * (30 * done // total)
            click.echo(f"\r{bar:░<30} {done:,}/{total:,}", nl=False, err=True)
