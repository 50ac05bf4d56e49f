"""Commands that open the app."""

import sys

import click

from memtui.cli.opening import memory_at
from memtui.store.errors import Refusal


@click.command()
@click.argument("path", default=".", type=click.Path())
@click.option(
    "--at", metavar="REV", default="", help="Read-only, as it was at a revision or on a date."
)
def browse(path: str = ".", at: str = "") -> None:
    """Open the app at PATH (default: the current folder)."""
    memory, repo_path = memory_at(path)
    _need_terminal()
    from memtui.tui.app import run

    sys.exit(run(memory, repo_path, at))


@click.command()
def demo() -> None:
    """Open the app on a throwaway sample repository."""
    _need_terminal()
    import tempfile

    from memtui.tui.app import run
    from memtui.tui.demo import START, build

    with tempfile.TemporaryDirectory(prefix="memtui-demo-") as folder:
        sys.exit(run(build(folder), START))


def _need_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Refusal("the app needs a terminal; `memtui --help` lists the commands that do not")
