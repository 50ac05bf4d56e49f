"""`memtui source`: adds, updates, removes and lists other repositories' entries."""

import os

import click

from memtui.cli import printing
from memtui.cli.opening import memory_here
from memtui.store.api import Memory
from memtui.store.team.sources import fetching
from memtui.store.team.sources.updating import Update
from memtui.store.text.plain import count

_ref = click.option(
    "--ref", metavar="REF", help="A branch or tag to follow, or a whole commit hash."
)
_dry_run = click.option("--dry-run", is_flag=True, help="Print the diff, and write nothing.")


@click.group(invoke_without_command=True, subcommand_metavar="[COMMAND]")
@click.pass_context
def source(ctx: click.Context) -> None:
    """Use another repository's entries, such as an organisation's conventions."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_sources)


@source.command()
@click.argument("name")
@click.argument("url")
@_ref
@_dry_run
@printing.yes_option
def add(name: str, url: str, ref: str | None, dry_run: bool, yes: bool) -> None:
    """Copy a repository's approved entries into .memory/sources/NAME/, pinned to a commit."""
    memory = memory_here()
    if url and fetching.is_path(url) and not os.path.isabs(url):
        url = os.path.relpath(url, fetching.start_of_paths(memory.repository)).replace(os.sep, "/")
    _review(memory, [memory.sources.preview_add(name, url, ref=ref or "")], dry_run, yes)


@source.command()
@click.argument("name", default="")
@_ref
@_dry_run
@printing.yes_option
def update(name: str, ref: str | None, dry_run: bool, yes: bool) -> None:
    """Fetch one source or all, print what they add, edit and retire, and write that."""
    memory = memory_here()
    _review(memory, memory.sources.preview(name, ref=ref), dry_run, yes)


@source.command()
@click.argument("name")
@click.option("-y", "--yes", is_flag=True, hidden=True, expose_value=False)  # It never asks.
def remove(name: str) -> None:
    """Remove a source and its entries."""
    printing.outcome(memory_here().sources.remove(name))


@source.command("list")
@printing.json_option
def list_sources(as_json: bool) -> None:
    """List the sources, with the commit that each is pinned to."""
    sources = memory_here().sources.all()
    if as_json:
        printing.array(own._asdict() for own in sources)
        return
    for name, url, ref, commit, entries, problem, withheld in sources:
        about = f"{commit[:7]}  {count(entries, 'entry')}  {url}  {ref}".rstrip()
        printing.result(f"{name}  {f'its pin cannot be used: {problem}' if problem else about}")
        if withheld:
            printing.result(
                f"  {count(withheld, 'entry')} withheld or missing, so neither delivered nor "
                "enforced; see `memtui check`"
            )
    if not sources:
        printing.message("No sources. Add one with: memtui source add NAME URL")


def _review(memory: Memory, updates: list[Update], dry_run: bool, yes: bool) -> None:
    for own in updates:
        printing.result("\n".join([*own.diff(), *own.notes]))
    if dry_run:
        return
    if not yes and any(own.is_needed for own in updates):
        printing.confirm("Agents will be given these changes. Write them?")
    printing.outcome(memory.sources.apply([own._replace(notes=[]) for own in updates]))
