"""The command that shares entries with the team, each on a branch of its own."""

import sys

import click

from memtui.cli import completion, printing, secret_option
from memtui.cli.opening import memory_here
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal, explain

_SHAREABLE = completion.ids(Status.LIVE, Status.PROPOSED, Status.ARCHIVED)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True, shell_complete=_SHAREABLE)
@click.option("--remote", metavar="NAME", default="", help="Default: origin, or the only one.")
@click.option("--message", "-m", metavar="TEXT", default="", help="The commit's message.")
@click.option("--with-quotes", is_flag=True, help="Push a proposal's quotes from sessions too.")
@click.option("--dry-run", is_flag=True, help="Only show what would be pushed, and where.")
@printing.yes_option
@secret_option.keep
def share(
    ids: tuple[str, ...],
    remote: str,
    message: str,
    with_quotes: bool,
    dry_run: bool,
    yes: bool,
    keep_secret: bool,
) -> None:
    """Push entries, changes or proposals to branches of their own, and print each one's link."""
    memory = memory_here()
    plans = memory.plan_share(
        *ids, remote=remote, with_quotes=with_quotes, keep_secret=keep_secret, dry_run=dry_run
    )
    asks = sys.stdin.isatty() and not yes
    has_failed = False
    for plan in plans:
        if dry_run or asks:
            lines = (*plan.diff(), "", message or plan.message, f"To {plan.destination}.")
            (printing.result if dry_run else printing.message)("\n".join([*lines, *plan.notes]))
        if dry_run or (asks and not click.confirm("Push it?", default=True, err=True)):
            continue
        try:
            shared = memory.share(plan, message=message)
        except Refusal as refusal:
            printing.message(f"memtui: {explain(refusal)}")
            has_failed = True
            continue
        printing.outcome(shared.outcome._replace(notes=plan.notes + shared.outcome.notes))
        printing.result(shared.link)
    if has_failed:
        sys.exit(1)
