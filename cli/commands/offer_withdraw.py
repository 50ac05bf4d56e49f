"""Commands that move an entry between a person's own and the team's."""

import click

from memtui.cli import completion, printing, secret_option
from memtui.cli.opening import memory_here
from memtui.store.entries.kinds import Status

_ids = click.argument(
    "ids", metavar="ID...", nargs=-1, required=True, shell_complete=completion.ids(Status.LIVE)
)


@click.command()
@_ids
@secret_option.keep
def offer(ids: tuple[str, ...], keep_secret: bool) -> None:
    """Move personal entries into the team's store, to be committed."""
    printing.outcome(memory_here().offer(*ids, keep_secret=keep_secret))


@click.command()
@_ids
def withdraw(ids: tuple[str, ...]) -> None:
    """Take entries out of the team's store, keep them as mine, and print their new ids."""
    printing.ids_and_outcome(memory_here().withdraw(*ids))
