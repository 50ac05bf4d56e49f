"""Commands that divide an entry and join several: cut and merge."""

import click

from memtui.cli import completion, printing
from memtui.cli.opening import memory_here
from memtui.store.curation import cutting
from memtui.store.entries.kinds import Status
from memtui.store.text import cuts
from memtui.store.text.plain import shorten

_complete = completion.ids(Status.LIVE, Status.PROPOSED)


@click.command()
@click.argument("id", shell_complete=_complete)
@click.option("--list", "listing", is_flag=True, help="Only number the cuts; * marks the default.")
@click.option("--at", metavar="N", type=int, multiple=True, help="A cut to make. Repeatable.")
def cut(id: str, listing: bool, at: tuple[int, ...]) -> None:
    """Divide an entry or proposal, and print the ids of its parts. Each keeps its lead-in.

    It is cut at its subheadings, or failing those at its top-level list items.
    """
    if listing and at:
        raise click.UsageError("Give --list or --at, not both.")
    memory = memory_here()
    if not listing:
        printing.ids_and_outcome(memory.cut(id, at=at))
        return
    found = cutting.possible(memory.get(id, Status.LIVE, Status.PROPOSED))
    usual = {place.line for place in cuts.usual(found)}
    for number, place in enumerate(found, 1):
        mark = "*" if place.line in usual else " "
        printing.result(f"{number:3} {mark} {'  ' * place.indent}{shorten(place.words, 90)}")


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=_complete)
def merge(ids: tuple[str, ...]) -> None:
    """Join entries, or proposals, into one, and print its id. Each keeps its headings.

    Pieces of one file are joined in that file's order, and others in the order given.
    """
    printing.ids_and_outcome(memory_here().merge(*ids))
